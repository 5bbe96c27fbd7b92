"""The search and its map, on any decomposition's numeric settings."""

import numpy as np
import pytest

import fdcore
from fdcore.decomposition.table import DECOMPOSITIONS
from fdcore.pipeline.fields import all_settings, setting_named, settings_in_effect
from fdcore.pipeline.study import Study
from fdcore.pipeline.tuning import DecompositionSearch, searching
from tests.pipeline.samples import RATE, SMALL_SEARCH, quick, tones

SEARCH = SMALL_SEARCH | {"windows_per_class": 1}


@pytest.mark.parametrize("name", DECOMPOSITIONS)
def test_every_numeric_setting_has_a_usual_range_that_forms_offer(name):
    for setting in DECOMPOSITIONS[name].numeric:
        recipe = quick(decomposition=name, search={"enabled": True, "variables": [setting]})
        low, high, _ = recipe.searched[setting]
        acting, place = settings_in_effect(recipe), recipe.search.range_name(setting)
        ranges = [
            one for one in acting if one.startswith("search.") and acting[one].kind == "range"
        ]
        assert (ranges, acting[place].value) == ([place], (low, high))
        assert setting_named(place).label == acting[place].label
        assert f"decomposition.{setting}" not in acting
        assert fdcore.Recipe.from_toml(recipe.to_toml()) == recipe
        offered = all_settings(recipe)
        assert (
            recipe.replace({n: one.value for n, one in offered.items()}).searched == recipe.searched
        )


def test_a_search_ends_within_its_ranges_and_is_labelled():
    recipe = quick(decomposition="ewt", search=SEARCH | {"ranges": {"separation": (0.02, 0.03)}})
    fold = fdcore.evaluate(tones(), recipe, controls=False).folds[0]
    assert fold.chosen["n_modes"] in (2, 3, 4)
    assert 0.02 <= fold.chosen["separation"] <= 0.03
    found = fdcore.map_decomposition(Study(tones(), recipe), points=3)
    assert found.landscape.names == ("K", "Peak separation")
    assert found.landscape.y.tolist() == [0.02, 0.025, 0.03]
    assert found.searches["olgto"].x.tolist() == list(fold.chosen.values())


def test_one_setting_gives_a_curve_of_the_true_fitness():
    recipe = quick(decomposition="svmd", search=SEARCH | {"variables": ["max_alpha"]})
    study = Study(tones(), recipe)
    found = fdcore.map_decomposition(study, points=3)
    np.testing.assert_allclose(found.landscape.x, [1e3, 1e4, 1e5])
    windows, _ = study.pipeline.search_sample(study.training_side(0))
    modes = fdcore.decompose(windows, "svmd", n_modes=2, max_alpha=1e4).modes
    expected = fdcore.mode_fitness("pe_mi", modes, windows).min(axis=-1).mean()
    assert found.landscape.values[0, 1] == pytest.approx(expected)
    assert list(found.landscape.table()) == ["α", "Fitness"]
    assert found.summary()["Grid"] == "3"
    assert found.plot().layout.xaxis.type == "log"


def test_a_saved_recipe_with_emd_still_has_no_search():
    recipe = fdcore.Recipe.from_toml("[decomposition]\nmethod = 'emd'\n[search]\nenabled = true")
    assert not recipe.searches
    assert list(recipe.replace({"search.variables": ["n_modes"]}).searched) == ["n_modes"]
    assert DecompositionSearch.of(searching(recipe)).name == "K and most sifts"


def test_only_a_searched_setting_turns_the_search_off():
    recipe = quick(decomposition="eemd", search={"enabled": True, "variables": ["noise"]})
    assert recipe.replace({"decomposition.n_modes": 3}).searches
    assert not recipe.replace({"decomposition.noise": 0.1}).searches
    assert list(recipe.replace(decomposition="vmd").searched) == ["n_modes", "alpha"]


@pytest.mark.parametrize(
    ("search", "message"),
    [
        ({"variables": ["alpha"]}, "EEMD has no numeric setting 'alpha'.*trials"),
        ({"variables": "noise"}, "search.variables"),
        ({"ranges": {"nosie": (0, 1)}}, "no numeric setting 'nosie'"),
        ({"ranges": {"noise": (0, 5)}}, "noise must be less than or equal to 2"),
        ({"ranges": {"trials": (1.5, 5)}}, "trials must be a valid integer"),
        ({"ranges": {"noise": (1, 0)}}, "lower end first"),
    ],
)
def test_a_bad_search_is_refused(search, message):
    with pytest.raises(fdcore.InputError, match=message):
        quick(decomposition="eemd", search=search)


def test_three_settings_are_searched_but_not_mapped():
    recipe = quick(search=SEARCH | {"variables": ["n_modes", "alpha", "tau"]})
    assert len(fdcore.evaluate(tones(), recipe, controls=False).folds[0].chosen) == 3
    with pytest.raises(fdcore.InputError, match="one or two settings"):
        fdcore.map_decomposition(Study(tones(), recipe))


def knocking_rigs(**facts):
    """Each rig has a loud tone, and a faint band that its outer race strikes at its own speed."""
    t, random = np.arange(24_000) / RATE, np.random.default_rng(0)
    signals = []
    for rpm in (1200, 1800):
        phase = 3.5848 * rpm / 60 * t % 1
        knocks = np.exp(-6 * phase) * np.sin(2 * np.pi * 1200 * t)
        signals.append(3 * np.sin(2 * np.pi * 200 * t) + knocks + 0.05 * random.normal(size=len(t)))
    return fdcore.Dataset.from_arrays(signals, ["slow", "fast"], sample_rate=RATE, **facts)


BY_LINES = {"search.fitness": "fault_lines", "windows.length": 2048, "decomposition.alpha": 50}
KEEPING = BY_LINES | {"decomposition.keep": "fitness", "decomposition.n_kept": 1}


def test_fault_lines_follow_each_recording_s_speed_in_a_search():
    def best(rpm):
        recipe = quick(BY_LINES, search=SEARCH | {"alpha": (20, 100), "n_modes": (2, 2)})
        study = Study(knocking_rigs(rpm=rpm, bearing="6205"), recipe)
        return fdcore.map_decomposition(study, points=2).searches["olgto"].fun

    assert best([1200, 1800]) < best([1200, 1550]) - 5


def test_fault_lines_keep_the_mode_that_knocks():
    data, recipe = knocking_rigs(rpm=[1200, 1800], bearing="6205"), quick(KEEPING, features="level")
    study = Study(data, recipe)
    train = study.training_side(0)
    table = study.pipeline.training_table(train, study.pipeline.settle(train)[0])
    assert (table.values < 0).all()  # The tone's log RMS is 0.3.
    with pytest.raises(fdcore.InputError, match="speed"):
        fdcore.train(data, recipe).diagnose(data[0].load().signals[0], sample_rate=RATE)


@pytest.mark.parametrize("changes", [KEEPING, BY_LINES | {"search.enabled": True}])
@pytest.mark.parametrize("facts", [{"rpm": 1500}, {"bearing": "6205"}])
def test_fault_lines_are_refused_without_speed_or_bearing(changes, facts):
    with pytest.raises(fdcore.InputError, match="Fault-line strength needs"):
        fdcore.evaluate(knocking_rigs(**facts), quick(changes))


@pytest.mark.parametrize("name", DECOMPOSITIONS)
def test_every_decomposition_is_mapped_by_its_own_settings(name):
    brief = {"trials": 2} if "trials" in DECOMPOSITIONS[name].defaults else {}
    recipe = quick(decomposition={"method": name, **brief}, search=SEARCH | {"enabled": False})
    ground = fdcore.map_decomposition(Study(tones(), recipe), optimizers=[], points=2).landscape
    assert searching(recipe).decomposition.method == name
    assert (ground.names[0], ground.x.tolist()) == ("K", [2, 3, 4])
    assert np.isfinite(ground.values).all()
