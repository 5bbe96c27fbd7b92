"""Input as pandas, MATLAB files and Keras layouts hand it over."""

import numpy as np
import pandas as pd
import pytest

import fdcore
from fdcore.classifiers.knn import NearestNeighbors

WINDOWS = np.random.default_rng(0).integers(-99, 99, size=(4, 300))


def test_a_data_frame_may_have_nullable_columns():
    frame = pd.DataFrame(WINDOWS).convert_dtypes()
    np.testing.assert_array_equal(fdcore.envelope_entropy(frame), fdcore.envelope_entropy(WINDOWS))
    frame.iloc[0, 0] = pd.NA
    with pytest.raises(fdcore.InputError, match="real numbers"):
        fdcore.envelope_entropy(frame)


@pytest.mark.parametrize(
    "function",
    [fdcore.envelope_entropy, fdcore.sample_entropy, fdcore.FeatureExtractor().fit_transform],
)
def test_a_column_is_not_taken_for_signals_of_one_sample(function):
    with pytest.raises(fdcore.InputError, match=r"\(4, 300, 1\); put time on the last axis"):
        function(WINDOWS[..., None])


@pytest.mark.parametrize("entropy", [fdcore.sample_entropy, fdcore.fuzzy_entropy])
def test_an_order_may_be_a_narrow_integer(entropy):
    assert entropy(WINDOWS[0], order=np.uint8(2)) == entropy(WINDOWS[0])


def test_a_blank_label_is_named():
    with pytest.raises(fdcore.InputError, match="blank"):
        NearestNeighbors().fit(WINDOWS, ["a", "b", None, "a"])


def test_a_table_s_empty_cell_is_a_speed_not_known():
    rpm = pd.Series([1500, None, 900, 900])
    data = fdcore.Dataset.from_arrays(WINDOWS, "a", sample_rate=100, rpm=rpm)
    assert [entry.machine.rpm for entry in data] == [1500, None, 900, 900]
