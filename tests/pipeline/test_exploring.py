"""The maps, feature tables and excerpts behind the Decompose, Tune and Features pages."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import minmax_scale

import fdcore
from fdcore.pipeline import exploring
from fdcore.pipeline.excerpts import cut_excerpt, rebuild, residual_share, waveform_table
from fdcore.pipeline.exploring import explore_features
from fdcore.pipeline.study import Study
from fdcore.pipeline.tuning_maps import map_decomposition, map_svm
from fdcore.plots import decomposition as mode_plots
from fdcore.plots import features as feature_plots
from tests.pipeline.samples import RATE, SMALL_SEARCH, TONES, quick, tone, tones

TUNED = {"name": "tuned-svm", "settings": {"population": 5, "iterations": 2}}
SEARCHING = quick(search=SMALL_SEARCH, classifier=TUNED)


def noisy_tones(per_class=1):
    labels = per_class * list(TONES)
    signals = [tone(label, seed, noise=3) for seed, label in enumerate(labels)]
    return fdcore.Dataset.from_arrays(signals, labels, sample_rate=RATE)


@pytest.fixture(scope="module")
def space():
    recipe = quick({"noise.training_copies": 1}, decomposition="none")
    return explore_features(Study(tones(per_class=2), recipe), fold=1)


def test_features_keep_their_settings_beside_a_classifier_of_windows():
    changes = {"feature_settings.permutation_entropy.order": 4, "features": "permutation_entropy"}
    beside_svm, beside_network = (
        explore_features(Study(tones(), quick(changes, classifier=name))).windows.values
        for name in ("svm", "wdcnn")
    )
    assert_array_equal(beside_network, beside_svm)


def test_each_row_is_one_clean_training_window(space):
    table, fold = space.table(), space.study.split.folds[1]
    assert len(table) == sum(map(space.study.plan.count, fold.train))
    assert set(table["recording"]) == {segment.entry.name for segment in fold.train}
    for row in (0, 70, len(table) - 1):
        window = space.window(row).signals[0]
        assert table["RMS"][row] == pytest.approx(np.sqrt(np.mean(window**2)))
        strongest = np.abs(np.fft.rfft(window)).argmax() * RATE / len(window)
        assert strongest == pytest.approx(TONES[table["class"][row]], abs=RATE / len(window))


def test_frequency_features_rank_first_on_tones(space):
    best = space.ranking.iloc[0]
    assert space.windows.families[space.windows.names.index(best["feature"])] == "frequency"
    assert best["separation"] == pytest.approx(1 - 1 / 3**2, abs=1e-3)
    assert space.partner("RMS") not in ("RMS", "variance")


def test_a_map_is_the_reducers_own_whatever_the_recipe_reduces_by():
    recipe = quick(
        features=["frequency"], reduction={"name": "tsne", "settings": {"perplexity": 5}}
    )
    space = explore_features(Study(tones(), recipe))
    found, expected = space.embed("pca"), PCA(2).fit_transform(minmax_scale(space.windows.values))
    assert_allclose(np.abs(found.points), np.abs(expected), atol=1e-9)
    assert found.silhouette == pytest.approx(silhouette_score(expected, space.labels))


def test_points_of_a_sample_lead_back_to_their_windows(monkeypatch):
    monkeypatch.setattr(exploring, "MAX_DRAWN_WINDOWS", 30)
    space = explore_features(Study(tones(), quick()))
    labels, found = space.labels[space.drawn], space.embed("pca")
    assert np.unique(labels, return_counts=True)[1].tolist() == [10, 10, 10]
    *classes, ring = feature_plots.plot_embeddings([found], labels, selected=17).data
    for trace in classes:
        assert set(labels[list(trace.customdata)]) == {trace.name}
    assert (ring.x[0], ring.y[0]) == tuple(found.points[17])


def test_the_maps_show_the_searches_that_evaluation_runs():
    data = noisy_tones(per_class=2)
    chosen = fdcore.evaluate(data, SEARCHING, controls=False).folds[1].chosen
    study = Study(data, SEARCHING)
    modes = map_decomposition(study, fold=1, points=3).searches["olgto"]
    svm = map_svm(study, fold=1, points=3).searches["olgto"]
    assert [*modes.x, *svm.x] == [chosen[name] for name in ("n_modes", "alpha", "C", "gamma")]
    assert not any(stage.computed for stage in study.pipeline.log.stages.values())


@pytest.mark.parametrize(("explore", "points"), [(map_decomposition, 49), (map_svm, 21)])
def test_a_map_has_the_values_that_a_search_meets(explore, points):
    budget = {"population": 4, "iterations": 0}
    ranges = {"c_min": 0.1, "c_max": 10, "gamma_min": 0.01, "gamma_max": 1}
    recipe = quick(
        search={"n_modes": (2, 3), "alpha": (100, 148), "population": 4, "iterations": 1},
        classifier={"name": "tuned-svm", "settings": budget | ranges},
    )
    found = explore(Study(noisy_tones(), recipe), optimizers=["grid", "random"], points=points)
    grid, ground = found.searches["grid"], found.landscape
    column, row = np.abs(ground.x - grid.x[0]).argmin(), np.abs(ground.y - grid.x[1]).argmin()
    assert ground.values[row, column] == pytest.approx(grid.fun)
    assert np.ptp(ground.values) > 0
    gaps = found.table().set_index("Optimizer")["Gap to the map's best"]
    assert gaps["random"] == found.searches["random"].fun - ground.values.min()


def test_the_test_side_changes_nothing_that_is_shown(empty_cache):
    def shown(tail):
        signals = [np.r_[tone(label, n_samples=7000, noise=3), tail] for label in TONES]
        study = Study(fdcore.Dataset.from_arrays(signals, list(TONES), sample_rate=RATE), SEARCHING)
        maps = (explore(study, points=3) for explore in (map_decomposition, map_svm))
        return [explore_features(study).windows.values, *(one.landscape.values for one in maps)]

    loud = 50 * tone("low")[:3000]
    for first, second in zip(shown(tone("high")[:3000]), shown(loud), strict=True):
        assert_array_equal(first, second)


def test_a_recipe_without_vmd_or_svm_still_has_both_maps():
    recipe = fdcore.load_recipe("robust").replace(search=SMALL_SEARCH | {"enabled": False})
    study = Study(tones(), recipe)
    assert map_decomposition(study, optimizers=[], points=2).landscape.values.shape == (2, 3)
    assert map_svm(study, optimizers=[], points=5).landscape.best_value < 1 / 3  # Chance: 2/3.
    with pytest.raises(fdcore.InputError, match="fold must be a whole number from 0 to 0"):
        map_svm(study, fold=1)


def test_an_excerpt_is_the_window_that_the_pipeline_cuts(space):
    for row in (0, 30, 60):
        segment, seconds = space.place(row)
        cut = cut_excerpt(segment.entry, sample_rate=RATE, start=round(seconds * RATE), length=256)
        assert_allclose(cut.signal, space.window(row).signals[0], atol=1e-3)


@pytest.mark.parametrize("start", [0, 1234, 3001 - 500])
def test_an_excerpt_at_a_lower_rate_keeps_its_length_and_pitch(start):
    signals = [tone("low", n_samples=4002, noise=0)]
    data = fdcore.Dataset.from_arrays(signals, ["low"], sample_rate=RATE, rpm=1800, bearing="6205")
    cut = cut_excerpt(data.entries[0], sample_rate=3000, start=start, length=500)
    assert len(cut.signal) == 500
    assert np.abs(np.fft.rfft(cut.signal)).argmax() * 3000 / 500 == TONES["low"]
    assert cut.marks["shaft"] == 30
    assert cut.marks["outer race"] == pytest.approx(3.585 * 30, rel=1e-3)
    with pytest.raises(fdcore.InputError, match="start must be"):
        cut_excerpt(data.entries[0], sample_rate=3000, start=2502, length=500)


def test_modes_add_up_and_are_drawn_in_a_range():
    low, high = tone("low", noise=0), tone("high", noise=0) / 2
    found = fdcore.vmd(low + high, 2, sample_rate=RATE)
    assert_allclose(rebuild(found, [2])[500:-500], high[500:-500], atol=0.01)
    assert not rebuild(found, []).any()
    assert residual_share(fdcore.vmd(low + high, 1, 1e6, initial_centers=[0.075])) == pytest.approx(
        1 / 5, abs=0.01
    )
    table = waveform_table(found, start=2)
    assert table["time (s)"][RATE] == 3
    assert_allclose(table.iloc[:, 2:].sum(axis=1), table["signal"], atol=1e-12)
    line = mode_plots.plot_mode_spectra(found, frequency_range=(1000, 1400)).data[2]
    assert (line.x0, line.x0 + line.dx * line.y.argmax()) == (1000, TONES["high"])
    assert line.y.max() == pytest.approx(20 * np.log10(0.5), abs=0.1)
