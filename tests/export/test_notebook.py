import io
import json
import shutil
import zipfile

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from sklearn.svm import SVC

import fdcore
from fdcore.core.folders import home_folder
from fdcore.export.notebook import notebook_download
from tests.pipeline.samples import RATE, SMALL_SEARCH, TONES, quick, tone, tones


def test_a_notebook_of_an_upload_repeats_its_run_from_an_empty_cache(tmp_path, monkeypatch):
    upload = home_folder() / "uploads" / "one"
    for label in TONES:
        (upload / label).mkdir(parents=True)
        np.save(upload / label / "it's `x`.npy", tone(label, noise=4))
    recipe = fdcore.load_recipe("olgto-vmd-svm").replace(
        {"windows.length": 256, "classifier.settings.iterations": 2}, search=SMALL_SEARCH, seed=4
    )
    result = fdcore.evaluate(fdcore.load_dataset(upload, sample_rate=RATE), recipe)
    assert result.accuracy < 1

    name, content = notebook_download(result)
    assert name.endswith(".zip")
    zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path)
    assert fdcore.load_recipe(tmp_path / "recipe.toml") == recipe
    notebook = nbformat.read(tmp_path / "fdcore-run.ipynb", 4)
    assert "low/it's `x`.npy" in notebook.cells[1].source
    assert str(home_folder()) not in nbformat.writes(notebook)

    shutil.copytree(upload, tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("FDCORE_CACHE", str(tmp_path / "empty"))
    notebook.cells.append(nbformat.v4.new_code_cell("print(result.confusion.tolist())"))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert json.loads(notebook.cells[-1].outputs[0].text) == result.confusion.tolist()


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"decomposition.n_modes": 3, "search": SMALL_SEARCH},
        {"search.enabled": False, "windows.length": None, "name": 'mine"\n'},
    ],
)
def test_the_notebook_of_built_in_data_rebuilds_the_data_and_recipe(changes):
    recipe = fdcore.load_recipe("olgto-vmd-svm").replace(classifier="knn", search=SMALL_SEARCH)
    data = fdcore.simulate("bearing", seconds=1, rpm=1500)
    name, content = notebook_download(fdcore.evaluate(data, recipe.replace(changes)))
    assert name.endswith(".ipynb")
    notebook, names = nbformat.reads(content.decode(), 4), {}
    for cell in [cell for cell in notebook.cells if cell.cell_type == "code"][:2]:
        exec(cell.source, names)
    assert "simulated" in notebook.cells[0].source
    assert names["recipe"] == recipe.replace(changes)
    assert names["data"].digest == data.digest


def test_an_own_estimator_is_refused_by_name():
    with pytest.raises(fdcore.InputError, match="your own SVC"):
        notebook_download(fdcore.evaluate(tones(), quick(classifier=SVC())))
