import re

import numpy as np
import pandas as pd
import pytest

import fdcore
from fdcore.papers import published
from fdcore.papers.experiments import EXPERIMENTS, is_reproduced
from fdcore.papers.modes import QUICK_SEARCH
from fdcore.papers.olgto import BEARING_FRAMING, METHOD, printed_choice
from fdcore.papers.origin import data_origin
from fdcore.papers.reproduction import AS_PUBLISHED, PUBLISHED, WITHOUT_LEAKS
from fdcore.papers.scoring import score_as_published
from fdcore.papers.windows import Framing, lay_windows
from tests.pipeline.samples import RATE, tone

LABELS = ["<b>low</b>", "=high"]


@pytest.fixture(scope="module")
def data():
    """Two short recordings of two channels, which is unlike any of the papers' data."""
    signals = [[tone(label, n_samples=2000)] * 2 for label in ("low", "high")]
    return fdcore.Dataset.from_arrays(signals, LABELS, sample_rate=RATE)


def run(name, data):
    return fdcore.reproduce(name, data if EXPERIMENTS[name].data_kind else None, quick=True)


def numbers(names, kind):
    heads = [re.match(rf"{kind}s? (\d+)(?: and (\d+))?", name) for name in names]
    return {int(number) for head in heads if head for number in head.groups() if number}


@pytest.mark.parametrize(
    ("paper", "tables", "figures"),
    [
        ("OLGTO", set(range(1, 9)), {2, 4, *range(6, 13)}),
        ("IDBO", set(range(1, 6)), {1, 3, *range(5, 13)}),
    ],
)
def test_every_results_table_and_figure_is_made(data, paper, tables, figures):
    found = [run(e.name, data) for e in EXPERIMENTS.values() if e.paper == paper]
    assert numbers([name for one in found for name in one.tables], "Table") == tables
    assert numbers([name for one in found for name in one.figure_names], "Figure") == figures
    for one in found:
        for name in {drawing.kind: name for name, drawing in one.drawings.items()}.values():
            figure = one.plot(name)
            assert figure.data
            assert "quick" in figure.layout.title.text
            assert LABELS[0] not in str(figure.to_dict())


@pytest.mark.parametrize("name", ["olgto-bearing", "olgto-motor", "idbo-gearbox"])
def test_accuracy_comes_three_ways_on_any_data(data, name):
    found = run(name, data)
    table = found.table()
    assert list(table) == ["method", PUBLISHED, AS_PUBLISHED, WITHOUT_LEAKS]
    assert table[WITHOUT_LEAKS].tolist() == [100 * found.runs[m].accuracy for m in table["method"]]
    assert table[WITHOUT_LEAKS].max() > 80
    assert found.data_origin == "your own"
    assert "the paper has" in found.summary()["Notes"]
    assert "first channel" in found.summary()["Notes"]
    assert found.summary()["Budget"].startswith("quick")


def test_without_leaks_the_settings_are_shared_and_the_sides_apart(data):
    result = run("olgto-bearing", data).runs["OLGTO-VMD-OLGTO-SVM"]
    assert result.folds[0].chosen.keys() == {"n_modes", "alpha", "C", "gamma"}
    [fold] = result.folds
    assert all(a.stop <= b.start for a, b in zip(fold.train, fold.test, strict=True))


def test_the_published_protocol_tells_copies_of_one_record_apart():
    copies = fdcore.Dataset.from_arrays([tone("low")] * 2, ["a", "b"], sample_rate=RATE)
    windows = lay_windows(copies, Framing(256, 125, 30, 2 / 3))

    def percent(*choices):
        features = METHOD.describe_each_class(windows, list(choices))
        return score_as_published(windows, features, "svm", {}, 0).percent

    assert percent(METHOD.vmd(3, 200, (0,)), METHOD.vmd(3, 200, (0,))) == 50
    assert percent(METHOD.vmd(3, 200, (0,)), METHOD.vmd(6, 2000, (2,))) > 90


def test_no_recipe_can_ask_for_settings_per_class(data):
    """A model decomposes every class alike, so a window's label cannot shape its features."""
    recipe = fdcore.load_recipe("olgto-vmd-svm").replace(
        {"windows.length": 512}, search=QUICK_SEARCH, classifier="svm"
    )
    model = fdcore.train(data, recipe)
    relabelled = [data[0].with_facts(label=label) for label in data.classes]
    first, *others = (model.diagnose(entry).window_probabilities for entry in relabelled)
    assert others
    assert all((first == other).all() for other in others)


def test_the_second_run_comes_from_the_cache(data, monkeypatch):
    first = run("olgto-bearing", data)
    assert is_reproduced("olgto-bearing", data, quick=True)
    assert not is_reproduced("olgto-bearing", data, quick=True, seed=1)
    assert not is_reproduced("olgto-bearing", data)
    monkeypatch.setattr("fdcore.papers.olgto.bearing", None)
    pd.testing.assert_frame_equal(
        run("olgto-bearing", data).table("Table 2"), first.table("Table 2")
    )


def test_it_can_be_cancelled(empty_cache):
    with fdcore.Monitor() as monitor:
        monitor.cancel()
        with pytest.raises(fdcore.Cancelled):
            fdcore.reproduce("idbo-functions")
    assert not is_reproduced("idbo-functions")


def test_idbo_s_lead_depends_on_an_optimum_at_the_origin():
    table = run("idbo-functions", None).table().set_index(["run", "function"])
    assert table.loc[("likely functions", "F1 Sphere"), "IDBO"] < 1e-30
    assert table.loc[("likely functions, shifted", "F1 Sphere"), "IDBO"] > 100


def test_the_chaotic_maps_crowd_the_edges():
    arcsine_law = 100 * 4 / np.pi * np.arcsin(0.1**0.5)
    shares = run("chaotic-maps", None).table()["in the outer tenths (%)"]
    assert shares.tolist() == pytest.approx([36, arcsine_law, 20], abs=3)


def test_mistakes_are_named(data):
    with pytest.raises(fdcore.InputError, match="olgto-bearing"):
        fdcore.reproduce("bearing")
    with pytest.raises(fdcore.InputError, match="uses no recordings"):
        fdcore.reproduce("idbo-iris", data)
    with pytest.raises(fdcore.InputError, match="two classes"):
        fdcore.reproduce("olgto-bearing", data.where(label=LABELS[0]))
    with pytest.raises(fdcore.InputError, match="Figure 1: coverage"):
        run("chaotic-maps", None).table("Table 9")


def test_lle_maps_iris_without_collapsing():
    iris = run("idbo-iris", None)
    silhouettes = iris.table().set_index("reducer")["silhouette"]
    assert silhouettes["LLE"] == pytest.approx(0.46, abs=0.02)
    assert "close to PCA" in iris.summary()["Notes"]
    assert silhouettes["PCA"] - silhouettes["LLE"] < 0.05
    assert f"t-SNE {silhouettes['t-SNE']:.2f}, PCA 0.50, LLE 0.4" in iris.summary()["Notes"]


def test_origins(real_data):
    bearings = fdcore.load_dataset(real_data / "cwru-0hp.csv")
    assert data_origin(bearings, "bearing") == "the paper's own"
    assert data_origin(bearings, "motor") == "a public stand-in"
    assert data_origin(fdcore.load_dataset(real_data / "motor.csv"), "motor") == "a public stand-in"
    assert data_origin(fdcore.simulate("bearing", seconds=0.1), "bearing") == "simulated"


def test_the_fitness_values_of_table_2(real_data):
    windows = lay_windows(fdcore.load_dataset(real_data / "cwru-0hp.csv"), BEARING_FRAMING)
    for window, printed in zip(windows.firsts, published.BEARING_OPTIMA.values(), strict=True):
        fitness = printed_choice(METHOD, printed).mode_fitness(window)
        assert fitness.min() == pytest.approx(printed.fitness, abs=1e-4)
