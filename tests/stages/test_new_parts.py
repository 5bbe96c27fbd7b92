"""A new part is added in one place, and then appears in recipes, commands and pages."""

import io
import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from streamlit.testing.v1 import AppTest

import fdcore
from fdcore.classifiers.estimator import Estimator
from fdcore.classifiers.table import CLASSIFIERS
from fdcore.core.settings import setting
from fdcore.decomposition.table import DECOMPOSITIONS, Method
from fdcore.ui.runtime import state
from fdcore.ui.runtime.workspace import Workspaces
from tests.pipeline.samples import RATE, computed, quick, tone, tones


@pytest.fixture(autouse=True)
def fresh_app(monkeypatch):
    # AppTest leaves its script as the main module, which processes spawned later would run.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    monkeypatch.setattr(state, "_workspaces", Workspaces(lambda _: True))


def smooth_and_rough(x, width: Annotated[int, setting("Width", "In samples.", ge=2)] = 4):
    smooth = sum(np.roll(x, shift, axis=-1) for shift in range(width)) / width
    return np.stack([smooth, x - smooth], axis=-2)


def recipe_page():
    from fdcore.ui.widgets.recipe_form import recipe_form

    recipe_form()


def widget(page, label):
    widgets = (*page.selectbox, *page.number_input, *page.text_input)
    return next(one for one in widgets if one.label == label)


def test_a_decomposition(monkeypatch):
    monkeypatch.setitem(DECOMPOSITIONS, "smooth", Method("Smooth and rough", smooth_and_rough))
    recipe = quick(decomposition={"method": "smooth", "width": 3})
    assert fdcore.Recipe.from_toml(recipe.to_toml()) == recipe
    assert fdcore.evaluate(tones(), recipe).accuracy == 1
    with pytest.raises(fdcore.InputError, match=r"decomposition\.width must be greater"):
        recipe.replace({"decomposition.width": 1})

    page = AppTest.from_function(recipe_page, default_timeout=60).run()
    assert "Smooth and rough" in widget(page, "Decomposition").options
    widget(page, "Decomposition").set_value("smooth").run()
    assert widget(page, "Width").value == 4


def test_a_decomposition_listed_in_the_source_may_return_an_array_and_is_cached(monkeypatch):
    entry = Method("Smooth and rough", smooth_and_rough)
    monkeypatch.setitem(DECOMPOSITIONS, "listed", entry)
    monkeypatch.setitem(DECOMPOSITIONS._built_in, "listed", entry)
    first, again = (fdcore.evaluate(tones(), quick(decomposition="listed")) for _ in range(2))
    assert (first.accuracy, computed(again)) == (1, set())


def test_a_changed_entry_never_returns_a_cached_result(monkeypatch, empty_cache):
    recipe = {"decomposition": "smooth"}
    for run, right in ((smooth_and_rough, True), (lambda x: 0 * x[..., None, :], False)):
        monkeypatch.setitem(DECOMPOSITIONS, "smooth", Method("Smooth", run))
        result = fdcore.evaluate(tones(), quick(**recipe), controls=False)
        assert (result.accuracy == 1, computed(result)) == (right, {"features", "classifier"})


def test_a_stock_classifier(monkeypatch):
    monkeypatch.setitem(CLASSIFIERS, "lda", Estimator("LDA", LinearDiscriminantAnalysis))
    recipe = quick(classifier={"name": "lda", "settings": {"solver": "lsqr", "shrinkage": 0.2}})
    assert fdcore.evaluate(tones(), recipe).accuracy > 0.9
    model = fdcore.load_model(io.BytesIO(fdcore.train(tones(), recipe).to_bytes()))
    assert model.classifier.shrinkage == 0.2
    assert model.diagnose(tone("middle", 5), sample_rate=RATE).label == "middle"

    page = AppTest.from_function(recipe_page, default_timeout=60).run()
    widget(page, "Classifier").set_value("lda").run()
    assert (widget(page, "Solver").value, widget(page, "Tol").value) == ("svd", 1e-4)


def test_a_classifier_of_raw_windows(monkeypatch):
    seen = []

    class StrongestLine(ClassifierMixin, BaseEstimator):
        def lines(self, X):
            return np.abs(np.fft.rfft(X[:, 0])).argmax(axis=1)

        def fit(self, X, y):
            seen.append((X.dtype, X.shape[1:]))
            self.classes_ = np.unique(y)
            self.lines_ = np.array([np.median(self.lines(X[y == c])) for c in self.classes_])
            return self

        def predict(self, X):
            return np.abs(self.lines(X)[:, None] - self.lines_).argmin(axis=1)

    entry = Estimator("Strongest line", StrongestLine, takes_windows=True)
    monkeypatch.setitem(CLASSIFIERS, "line", entry)
    assert fdcore.evaluate(tones(), quick(classifier="line", decomposition="none")).accuracy == 1
    assert seen == [(np.float32, (1, 256))]


NEW_FIELD = '    gain: float | None = fact("reading", "Gain (dB)", "Of the amplifier.", units={})\n'
LOOK_FOR_IT = """
import json, numpy, fdcore
from streamlit.testing.v1 import AppTest
from typer.testing import CliRunner
from fdcore.cli import commands
from fdcore.ui.storage.upload_table import UploadTable

def fields():
    from fdcore.ui.widgets.details import details
    details("key", placeholder="")

numpy.savetxt("a.csv", numpy.random.default_rng(0).random(99))
open("m.csv", "w").write("path,label,sample_rate,gain\\na.csv,ok,100,20\\n")
page = AppTest.from_function(fields, default_timeout=60).run()
files = [(name, open(name, "rb").read()) for name in ("a.csv", "m.csv")]
print(json.dumps([
    fdcore.load_dataset("m.csv")[0].load().metadata.describe("gain"),
    fdcore.read_recording("a.csv", gain=6).metadata.gain,
    "--gain" in CliRunner().invoke(commands, ["diagnose", "--help"]).stdout,
    "Gain (dB)" in [one.label for one in (*page.text_input, *page.number_input)],
    UploadTable().with_files(files).frame()["gain"].tolist(),
]))
"""


def test_a_field_of_the_metadata(tmp_path):
    package = shutil.copytree(Path(fdcore.__file__).parent, tmp_path / "fdcore")
    source = package / "data" / "metadata.py"
    text, anchor = source.read_text(encoding="utf-8"), "    asset: str | None"
    source.write_text(text.replace(anchor, NEW_FIELD + anchor), encoding="utf-8")
    (tmp_path / "look.py").write_text(LOOK_FOR_IT)
    ran = subprocess.run([sys.executable, "look.py"], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout) == ["20, from the manifest", 6, True, True, [20]]
