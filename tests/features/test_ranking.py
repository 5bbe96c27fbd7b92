import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fdcore.core.errors import InputError
from fdcore.features.ranking import rank_features

CODES = np.repeat([0, 1, 2], [10, 20, 30])
LABELS = np.array(["inner", "outer", "ball"])[CODES]
VALUES = (np.random.default_rng(0).normal(size=(60, 3)) + np.outer(CODES, [0, 3, 1])).round(1)


@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_scores_match_scipy(scale):
    ranking = rank_features(pd.DataFrame(VALUES * scale, columns=list("abc")), LABELS)
    assert ranking["feature"].tolist() == ["b", "c", "a"]
    groups = [VALUES[code == CODES][:, [1, 2, 0]] for code in range(3)]
    np.testing.assert_allclose(ranking["anova_f"], stats.f_oneway(*groups).statistic)
    np.testing.assert_allclose(ranking["separation"], stats.kruskal(*groups).statistic / 59)


def test_one_outlier_does_not_hide_a_good_feature():
    values = VALUES.copy()
    values[0, 1] = -1e6
    ranking = rank_features(values, LABELS)
    assert ranking["feature"][0] == "feature 2"
    assert ranking["anova_f"][0] < ranking["anova_f"][1]


def test_constant_and_perfect_features_are_finite():
    ranking = rank_features(np.c_[np.full(60, 0.1), CODES], LABELS)
    assert ranking["separation"].tolist() == pytest.approx([1, 0])
    assert np.isfinite(ranking["anova_f"]).all()


@pytest.mark.parametrize(
    ("labels", "message"),
    [(["a"] * 60, "two classes"), (LABELS[1:], "each window"), ([None, *LABELS[1:]], "no label")],
)
def test_bad_labels(labels, message):
    with pytest.raises(InputError, match=message):
        rank_features(VALUES, labels)
