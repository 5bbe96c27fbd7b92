"""Tables with a window in each row."""

import numpy as np
import pandas as pd
import pytest

from fdcore import InputError, evaluate, load_dataset, read_recording, train
from tests.data.files import noise
from tests.pipeline.samples import quick


def windows(hop, count=12, length=128):
    """Cut three recordings of each of two classes, and shuffle the rows."""
    signals = noise(0, (6, hop * (count - 1) + length)).round(5)
    rows = [one[hop * n : hop * n + length] for one in signals for n in range(count)]
    table = pd.DataFrame(rows).assign(label=np.repeat(["good", "worn"], 3 * count))
    return signals, table.sample(frac=1, random_state=0).reset_index(drop=True).rename_axis("id")


@pytest.mark.parametrize("name", ["w.csv", "w.txt", "w.parquet", "w.xlsx"])
def test_a_table_of_windows_is_a_data_set_and_no_recording(tmp_path, name):
    table, path = windows(128, count=2)[1], tmp_path / name
    if name == "w.txt":
        table.to_csv(path, sep=";", decimal=",")
    else:
        getattr(table.rename(columns=str), "to_" + path.suffix[1:].replace("xlsx", "excel"))(path)
    with pytest.raises(InputError, match="ready-cut windows"):
        read_recording(path)
    data = load_dataset(path, sample_rate=1000)
    assert [entry.label for entry in data] == table.label.tolist()
    np.testing.assert_array_equal([one.load().signals[0] for one in data], table.iloc[:, :-1])
    assert load_dataset(data.source).digest == data.digest


@pytest.mark.parametrize("n_rows", [12, 90])
@pytest.mark.parametrize("labels", [["good", "worn"], [0, 1]])
@pytest.mark.parametrize("index", [True, False])
def test_windows_may_outnumber_their_samples_and_an_index_is_none(tmp_path, n_rows, labels, index):
    samples = noise(0, (n_rows, 70)).round(4)
    table = pd.DataFrame(samples).assign(label=np.resize(labels, n_rows))
    table.to_csv(tmp_path / "w.csv", index=index)
    data = load_dataset(tmp_path / "w.csv", sample_rate=1000)
    np.testing.assert_array_equal([entry.load().signals[0] for entry in data], samples)


@pytest.mark.parametrize("hop", [1, 64, 120])
def test_overlapping_rows_become_the_recordings_that_they_were_cut_from(tmp_path, hop):
    signals, table = windows(hop)
    pd.concat([table, table[:3]]).to_csv(tmp_path / "w.csv")
    data = load_dataset(tmp_path / "w.csv", sample_rate=1000)
    assert sorted(one.load().signals[0].tolist() for one in data) == sorted(signals.tolist())


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [("label", "bent", "overlap"), ("label", None, "row 5 lacks"), (7, None, "row 5 lacks")],
)
def test_a_flawed_row_is_named(tmp_path, column, cell, cause):
    table = windows(64)[1]
    table.loc[3, column] = cell
    table.to_csv(tmp_path / "w.csv")
    with pytest.raises(InputError, match=cause):
        load_dataset(tmp_path / "w.csv", sample_rate=1000)


def test_the_score_keeps_the_length_and_says_what_is_unknown(tmp_path):
    windows(64)[1].rename(columns={"label": "y"}).to_csv(tmp_path / "w.csv")
    data = load_dataset(tmp_path / "w.csv", sample_rate=1000, label_column="y")
    recipe = quick().replace({"windows.length": None})
    result = evaluate(data, recipe, controls=False)
    assert (result.split, result.plan.length) == ("recording", 128)
    assert train(data, recipe).card.plan.length == 128
    assert "nothing is known of their order or overlap" in result.notes[0]
