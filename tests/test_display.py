"""How results look in Jupyter, and the habits that scikit-learn users bring."""

import json
import re
from html import escape

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from plotly.graph_objects import Figure
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import fdcore

RATE = 2000
MARKUP = "<b>worn</b> & $x$"
# A fact that each summary must state, and the number of rows in its table.
EXPECTED = {
    "recording": ("2,000 Hz", 1),
    "data set": ("healthy", 4),
    "decomposition": ("VMD", 2),
    "search": ("gwo", 4),
    "result": ("100.0%", 2),
    "diagnosis": ("100% of 8 windows", 8),
    "diagnoses": ("1 diagnosed, 1 failed", 2),
}
WITH_USERS_TEXT = ["recording", "data set", "result", "diagnosis", "diagnoses"]


def tone(hz, seed):
    noise = np.random.default_rng(seed).normal(scale=0.1, size=2048)
    return np.sin(2 * np.pi * hz * np.arange(2048) / RATE) + noise


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    signals = [tone(hz, seed) for seed, hz in enumerate([100, 100, 400, 400])]
    labels = ["healthy", "healthy", MARKUP, MARKUP]
    data = fdcore.Dataset.from_arrays(signals, labels, sample_rate=RATE, name=MARKUP)
    recipe = fdcore.Recipe(name=MARKUP, features=["frequency"]).replace(
        windows={"length": 256, "overlap": 0}, decomposition="none", classifier="knn"
    )
    model = fdcore.train(data, recipe)
    recording = fdcore.Recording(tone(400, 9)[None], (MARKUP,), RATE, MARKUP)
    folder = tmp_path_factory.mktemp("batch")
    np.save(folder / "new.npy", tone(400, 10))
    return {
        "recording": recording,
        "data set": data,
        "decomposition": fdcore.vmd(signals[0] + signals[2], 2, sample_rate=RATE),
        "search": fdcore.minimize(lambda x: x @ x, [(-1, 2)] * 2, method="gwo", iterations=3),
        "result": fdcore.evaluate(data, recipe),
        "diagnosis": model.diagnose(recording),
        "diagnoses": model.diagnose_all([folder, folder / "gone.npy"], sample_rate=RATE),
    }


@pytest.mark.parametrize("kind", EXPECTED)
def test_each_has_a_summary_a_table_and_a_plot(shown, kind):
    value, (fact, n_rows) = shown[kind], EXPECTED[kind]
    summary, _, table = value._repr_html_().partition("<table")
    assert fact in summary.replace("GWO", "gwo")
    assert table.count("<tr>") >= n_rows
    assert isinstance(value.table(), pd.DataFrame)
    assert len(value.table()) == n_rows
    figure = value.plot()
    assert isinstance(figure, Figure)
    assert figure.data


@pytest.mark.parametrize("kind", WITH_USERS_TEXT)
def test_markup_in_labels_stays_text(shown, kind):
    html = shown[kind]._repr_html_()
    assert escape(MARKUP) in html
    assert "<b>worn" not in html
    assert "mathjax_ignore" in html.partition(">")[0]
    drawn = json.dumps(json.loads(shown[kind].plot().to_json()))
    assert "&lt;b&gt;worn" in drawn
    assert "<b>worn" not in drawn
    assert "$x$" not in drawn


def test_a_long_table_is_cut_short():
    search = fdcore.minimize(lambda x: x @ x, [(-1, 2)] * 2, method="random", iterations=500)
    assert search._repr_html_().count("<tr>") < 30


def test_a_long_call_draws_a_bar_in_a_kernel_and_wipes_it(tmp_path):
    code = """
import time
import fdcore
from fdcore.core.progress import track

def slow(point):
    time.sleep(0.03)
    return point @ point

with track("Outer", 1) as outer:
    fdcore.minimize(slow, [(-1, 2)], method="random", population=5, iterations=5, name="Slow")
    outer.advance()
"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = notebook.cells[0].outputs
    assert {output.name for output in outputs} == {"stdout"}
    text = "".join(output.text for output in outputs)
    assert re.search(r"Slow +\d+%\|", text)
    assert "\n" not in text, "Jupyter would keep the lines that a nested bar leaves"
    *_, last_bar, wipe = filter(None, text.split("\r"))
    assert wipe.isspace()
    assert len(wipe) >= len(last_bar.rstrip())


# tests/features/test_transformers.py covers Pipeline and GridSearchCV.
@pytest.mark.parametrize("modes", [fdcore.VMDTransformer(2, 500), fdcore.EMDTransformer(2)])
def test_a_clone_is_unfitted_and_learns_the_same(modes):
    windows = np.vstack([tone(100, 0).reshape(8, -1), tone(400, 1).reshape(8, -1)])
    labels = np.repeat([0, 1], 8)
    features = fdcore.FeatureExtractor(["frequency", np.ptp], sample_rate=RATE)
    fitted = make_pipeline(modes, features, SVC()).fit(windows, labels)
    twin = clone(fitted)
    with pytest.raises(NotFittedError):
        twin.predict(windows)
    np.testing.assert_array_equal(
        twin.fit(windows, labels).decision_function(windows), fitted.decision_function(windows)
    )
