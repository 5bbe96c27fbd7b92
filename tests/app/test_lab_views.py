"""The Tune, Features, Optimizers and Papers pages without a browser."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

import fdcore
from fdcore.optimizers.comparison import compare_optimizers
from fdcore.optimizers.functions import TEST_FUNCTIONS
from fdcore.optimizers.race import Race
from fdcore.optimizers.suites import compare_on_suite
from fdcore.papers.experiments import reproduce
from fdcore.papers.leaks import LeakScore, leak_study
from fdcore.pipeline.exploring import explore_features
from fdcore.pipeline.study import Study
from fdcore.plots.search import plot_finals
from tests.app.samples import QUICK, tone_data

SMALL_SEARCH = {"population": 4, "iterations": 1, "windows_per_class": 1, "n_modes": (2, 3)}


@pytest.fixture
def page(app):
    app.kept.data, app.kept.recipe = tone_data(takes=3), QUICK
    return app


def race(*finals):
    values = np.array(finals, dtype=float)
    names = tuple("abcdef"[: len(values)])
    return Race(names, values[..., None], np.array([0]), "iteration", np.ones(values.shape))


@pytest.mark.parametrize(
    ("method", "variables", "axes"),
    [
        ("ewt", None, ["K", "Peak separation"]),
        ("emd", None, ["K", "Most sifts"]),
        ("wavelet_packet", None, ["K"]),
        ("lmd", ["envelope_tolerance", "max_sifts"], ["Envelope tolerance", "Most sifts"]),
    ],
)
def test_tune_maps_any_method_and_the_recipe_takes_its_best(page, method, variables, axes):
    page.kept.recipe = QUICK.replace(search=SMALL_SEARCH, decomposition="ewt")
    page.go("Tune", tune_detail=13, tune_rivals=["pso"]).set("Decomposition", method)
    if variables:
        page.set("Settings to search", variables)
    names = page.finished().widgets()["Settings to search"].value
    assert page.tables[0].columns[1 : 1 + len(axes)].tolist() == axes
    best = page.kept.results["map-modes"].value.landscape.best_point
    page.click("Adopt the map's best").finished()
    held = page.kept.recipe.decomposition
    assert (held.method, [held.method_settings[n] for n in names]) == (method, best.tolist())
    assert list(page.click("Let the recipe search").kept.recipe.searched) == names


def test_tune_puts_the_svm_maps_best_into_the_recipe(page):
    page.go("Tune", tune_view="SVM", tune_detail=13, tune_rivals=[]).finished()
    assert "The recipe has no SVM" in page.text
    penalty, gamma = page.kept.results["map-svm"].value.landscape.best_point
    page.click("Adopt the map's best")
    assert page.kept.recipe.classifier.settings == {"C": penalty, "gamma": gamma}
    assert "The recipe searches C and γ" in page.click("Let the recipe search").text


@pytest.mark.parametrize("split", ["condition", "time"])
def test_the_download_of_features_has_every_window_with_its_fold(page, split):
    page.kept.recipe = recipe = QUICK.replace(split=split)
    every = page.go("Features", features_view="Table").finished().kept.results["every-window"].value
    result, place = fdcore.evaluate(page.kept.data, recipe), ["recording", "start (s)", "fold"]
    tested = every.dropna(subset="fold")[place]
    assert sorted(tested.itertuples(False)) == sorted(result.windows()[place].itertuples(False))
    training = every[every["side"] == "training"].drop(columns=["fold", "side"])
    own = explore_features(Study(page.kept.data, recipe)).table()
    assert sorted(training.itertuples(False)) == sorted(own.itertuples(False))
    assert len(every) == len(own) + len(result.folds[0].predicted)


def test_lle_takes_enough_neighbours_for_a_map_or_says_why_there_is_none(real_data):
    space = explore_features(Study(real_data / "cwru-loads.csv", "robust"))

    def n_places(points):
        return len(np.unique((100 * points / np.ptp(points, axis=0)).round(), axis=0))

    collapsed, usable = space.embed("lle", n_neighbors=12), space.embed("lle")
    assert n_places(collapsed.points) < 20 < 100 < n_places(usable.points)
    assert "shrinks each group to a point" in collapsed.note
    assert "shrinks" not in usable.note


def test_the_features_page_says_why_lle_shrinks_classes_to_points(page):
    page.go("Features", features_view="t-SNE, PCA and LLE", features_neighbours=5).finished()
    assert "fall into 2 groups" in page.text
    assert "fall into" not in page.set("Neighbours of LLE", 0).finished().text


@pytest.mark.parametrize(
    ("finals", "verdict"),
    [
        ([[0] * 10, [0] * 10, range(1, 11)], "a and b tie for the best rank."),
        ([np.arange(5) + 10.0**power for power in range(6)], "5 trials are too few"),
        ([np.arange(10) + 10.0**power for power in range(1, 7)], "a leads."),
        ([range(10), np.arange(10) + 0.5], "a leads, but cannot be told from b."),
    ],
)
def test_a_races_verdict(finals, verdict):
    assert verdict in race(*finals).verdict


def test_plain_and_shifted_have_axes_of_their_own_and_zeros_are_named():
    figure = plot_finals({"Plain": race([0, 1e-90], [1e-70, 1]), "Shifted": race([2, 3], [4, 5])})
    assert (figure.layout.xaxis.matches, figure.layout.xaxis2.matches) == (None, None)
    assert [trace.name for trace in figure.data] == ["a (1 at 0)", "b", "a", "b"]


def test_a_race_with_a_shifted_optimum_and_an_improvement_off(app):
    app.go("Optimizers", race_iterations=10, race_trials=3, race_methods=["idbo"])
    improvements = app.widgets()["Improvements of IDBO"]
    app.set(improvements.label, [one for one in improvements.value if one != "levy_flight"])
    assert "Sphere, shifted, 30 variables" in app.set("Shift the optimum", True).finished().text
    sphere = TEST_FUNCTIONS["sphere"].shifted()
    methods = {"IDBO": ("idbo", {}), "IDBO without Lévy flight": ("idbo", {"levy_flight": False})}
    expected = compare_optimizers(
        sphere, sphere.bounds(30), methods=methods, trials=3, population=30, iterations=10
    )
    shown = app.tables[0].set_index("Method")["Mean"]
    assert_allclose(shown[list(methods)], expected.values.mean(axis=1))
    for view in ("Swarm", "Plain and shifted", "Improvements"):
        (figure,) = app.set("View", view).finished().figures
    assert "OLGTO without osprey move" in [trace["name"] for trace in figure["data"]]


def test_pso_and_ga_race_over_a_whole_suite(app):
    small = {"race_trials": 3, "race_iterations": 5, "race_variables": 4}
    app.go("Optimizers", race_view="Whole suite", race_suite="idbo-likely", **small)
    app.set("Optimizers", ["pso", "ga", "random"]).finished()
    expected = compare_on_suite(
        "idbo-likely", methods=["random", "pso", "ga"], n_variables=4, shifted=False, trials=3,
        iterations=5,
    )  # fmt: skip
    _, ranks, errors = (table[table.columns[1:]] for table in app.tables)
    assert ranks.columns.tolist() == ["Random", "PSO", "GA"]
    assert_allclose(ranks, expected.ranks)
    assert_allclose(errors, expected.means)
    assert "Test function" not in app.widgets()


@pytest.mark.parametrize(("right", "effect"), [(80, "raises"), (59, "unclear"), (30, "lowers")])
def test_a_leaks_effect_is_worded_by_its_size(right, effect):
    def score(count):
        return LeakScore((), ("a", "b"), np.array([[count, 100 - count], [100 - count, count]]), "")

    assert score(right).effect_over(score(60)) == effect


def test_leaks_open_on_one_that_shows_and_keep_one_baseline(app):
    app.go("Papers", papers_view="Leaks").finished()
    study = leak_study(same_record=True, quick=True)
    leaky = study.score(per_class_settings=True).accuracy
    assert [one.value for one in app.test.metric] == ["25.0%", f"{leaky:.1%}", "25.0%"]
    assert "These leaks raise the score" in app.text
    assert app.widgets()["Joint t-SNE"].disabled

    app.set("Settings per class", False).set("Shuffled windows", True).finished()
    assert app.widgets()["Same recording on both sides"].value
    assert "make no clear difference" in app.text
    row = app.tables[0].set_index("leak").loc["Shuffled windows, same recording"]
    assert [one.value for one in app.test.metric[:2]] == [f"{one:.1f}%" for one in row.iloc[:2]]
    assert app.tables[0]["all leaks off (%)"].nunique() == 1


def test_the_leaks_words_match_a_switch_that_cannot_be_turned_off(app):
    app.kept.data = tone_data(takes=1)
    app.go("Papers", papers_view="Leaks", leaks_same=False)
    app.kept.inputs["leak-per_class_settings"] = False
    assert app.finished().widgets()["Same recording on both sides"].value
    assert "is on in both scores" in app.text
    assert "No other leak is on" in app.text
    assert app.test.metric[0].label == "Other leaks off"
    assert "other leaks off (%)" in app.tables[0]


def test_papers_show_three_columns_and_wait_before_a_full_run(page):
    expected = reproduce("olgto-bearing", page.kept.data, quick=True).table()
    page.go("Papers").finished()
    assert_allclose(page.tables[0].iloc[:, 1:4], expected.iloc[:, 1:4])
    assert "these data may be of another machine" in page.text
    assert "A full run takes" in page.set("Budget", "Full").text
    assert not page.kept.jobs


def test_a_gearbox_experiment_leaves_bearing_data_alone_unless_told(app, monkeypatch):
    used = []
    module = "fdcore.ui.views.papers.reproductions"
    monkeypatch.setattr(f"{module}.reproduce", lambda name, data, **_: used.append(data))
    app.go("Papers", papers_experiment="idbo-gearbox").finished()
    assert "runs on a simulated one, not on the data above" in app.text
    assert "these data are of a bearing" in app.set("Run it on", True).finished().text
    assert [data and data.source.location for data in used] == [None, "simulated-bearing"]


def test_tables_show_no_internal_names(page):
    features = ("permutation_entropy", "band_kurtosis")
    page.kept.recipe = QUICK.replace(
        features=features, decomposition="svmd", search=SMALL_SEARCH | {"enabled": True}
    )
    views = [
        *(("Pipeline", {"result_view": view}) for view in ("Convergence", "Stages", "Tables")),
        ("Features", {"features_view": "Table"}),
        ("Decompose", {"decompose_view": "Table"}),
    ]
    for title, inputs in views:
        tables = page.go(title, **inputs).finished().tables
        assert tables
        assert not re.findall(r"\w+_\w+", "".join(table.to_csv() for table in tables))


def test_the_leaks_view_says_when_the_recordings_are_too_short(app):
    signals = np.random.default_rng(0).normal(size=(2, 200))
    app.kept.data = fdcore.Dataset.from_arrays(signals, ["a", "b"], sample_rate=1000)
    assert "Use longer recordings" in app.go("Papers", papers_view="Leaks").finished().text
    assert "Make all classes identical" in app.widgets()
