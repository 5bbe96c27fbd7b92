import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from sklearn.manifold import TSNE
from sklearn.svm import SVC

import fdcore
from fdcore.pipeline.recipe import BUILT_IN_RECIPES


@pytest.mark.parametrize("name", BUILT_IN_RECIPES)
def test_a_saved_recipe_opens_unchanged(name, tmp_path):
    recipe = fdcore.load_recipe(name)
    recipe.save(tmp_path / "recipe.toml")
    assert fdcore.load_recipe(tmp_path / "recipe.toml") == recipe
    assert recipe.name == name


@given(
    name=st.text(max_size=20),
    snr=st.none() | st.floats(-20, 20),
    length=st.none() | st.floats(0.1, 1e5),
    gamma=st.floats(1e-6, 1e3),
)
def test_any_settings_survive_toml(name, snr, length, gamma):
    recipe = fdcore.Recipe(name=name).replace(
        {"noise.test_snr_db": snr, "windows.length": length, "classifier.settings.gamma": gamma}
    )
    assert fdcore.Recipe.from_toml(recipe.to_toml()) == recipe


def test_a_recipe_saved_by_notepad_opens(tmp_path):
    (tmp_path / "r.toml").write_bytes(b"\xef\xbb\xbfseed = 3\r\n[windows]\r\nlength = 512\r\n")
    recipe = fdcore.load_recipe(tmp_path / "r.toml")
    assert (recipe.seed, recipe.windows.length) == (3, 512)


def test_replace_changes_only_what_is_named():
    recipe = fdcore.load_recipe("olgto-vmd-svm")
    changed = recipe.replace({"windows.overlap": 0.25}, classifier="knn", search={"iterations": 3})
    assert (recipe.title, changed.title) == ("olgto-vmd-svm", "olgto-vmd-svm, changed")
    assert recipe.differences(changed) == {
        "windows.overlap": (0.5, 0.25),
        "search.iterations": (20, 3),
        "classifier.name": ("tuned-svm", "knn"),
    }


def test_a_bare_name_stands_for_its_section():
    short = fdcore.Recipe(classifier="knn", features="level")
    assert short == fdcore.Recipe(classifier={"name": "knn"}, features=["level"])


def test_a_given_mode_count_is_not_overruled_by_the_search():
    recipe = fdcore.load_recipe("olgto-vmd-svm")
    assert not recipe.replace({"decomposition.n_modes": 4}).searches
    assert recipe.replace({"decomposition.n_modes": 4, "search.enabled": True}).searches


@pytest.mark.parametrize("classifier", ["wdcnn", "cnn2d", fdcore.Network(print)])
def test_a_classifier_of_windows_gets_raw_windows_unless_modes_are_asked_for(classifier):
    raw = fdcore.Recipe(classifier=classifier)
    swapped = fdcore.Recipe().replace(seed=1).replace(classifier=classifier)
    assert raw.decomposition.method == swapped.decomposition.method == "none"
    assert raw.replace(classifier="svm") == fdcore.Recipe(decomposition="none")
    with_modes = [
        fdcore.Recipe(classifier=classifier, search=True),
        fdcore.Recipe().replace({"decomposition.n_modes": 3}, classifier=classifier),
        fdcore.Recipe(decomposition="vmd").replace(classifier=classifier),
        fdcore.load_recipe("olgto-vmd-svm").replace(classifier=classifier),
    ]
    assert {recipe.decomposition.method for recipe in with_modes} == {"vmd"}


def test_a_saved_network_keeps_its_decomposition():
    assert fdcore.Recipe.from_toml("[classifier]\nname = 'wdcnn'").decomposition.method == "vmd"
    raw = fdcore.Recipe(classifier="wdcnn")
    assert fdcore.Recipe.from_toml(raw.to_toml()) == raw


def test_settings_go_with_their_classifier():
    recipe = fdcore.Recipe(classifier={"name": "svm", "settings": {"C": 3}})
    assert recipe.replace(classifier="svm").classifier.settings == {"C": 3.0}
    assert recipe.replace(classifier="knn").classifier.settings == {}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"windows.lenght": 3}, "windows.lenght: there is no such setting"),
        ({"windows.overlap": 1}, "windows.overlap.*less than"),
        ({"decomposition.alpha": float("nan")}, "decomposition.alpha"),
        ({"search.n_modes": (8, 3)}, "lower end first"),
        ({"search.optimizer": "bees"}, "one of .*olgto"),
        ({"classifier": "xgboost"}, "one of .*knn"),
        ({"classifier.settings.depth": 3}, "classifier.settings.depth: there is no such setting"),
        ({"classifier.settings.C": "large"}, "settings.C must be .*number"),
        ({"features": ["time", "colour"]}, "one of .*frequency"),
        ({"decomposition.keep": "kurtosis", "decomposition.n_modes": 2}, "cannot be kept"),
        ({"seed.value": 1}, "no setting"),
    ],
)
def test_a_bad_setting_is_named(changes, message):
    with pytest.raises(fdcore.InputError, match=message):
        fdcore.Recipe().replace(changes)


@pytest.mark.parametrize(
    ("text", "message"), [("format = 2", "newer fdcore"), ("seed = ", "not TOML")]
)
def test_an_unreadable_recipe_says_why(text, message):
    with pytest.raises(fdcore.InputError, match=message):
        fdcore.Recipe.from_toml(text)


def test_own_parts_are_refused_by_name_when_saved(tmp_path):
    def zero_crossings(window):
        return (window[1:] * window[:-1] < 0).sum()

    recipe = fdcore.Recipe(features=[zero_crossings]).replace(classifier=SVC())
    with pytest.raises(fdcore.InputError, match="zero_crossings, SVC"):
        recipe.save(tmp_path / "recipe.toml")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ({"classifier": Ridge()}, "Ridge cannot name classes"),
        ({"classifier": Ridge}, "not its class"),
        ({"reduction": TSNE()}, "TSNE cannot transform new windows"),
    ],
)
def test_a_user_s_part_that_cannot_do_its_job_is_refused(part, message):
    with pytest.raises(fdcore.InputError, match=message):
        fdcore.Recipe().replace(**part)


def test_an_empty_file_is_no_recipe():
    with pytest.raises(fdcore.InputError, match="empty"):
        fdcore.Recipe.from_toml("# Nothing here.\n")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_saving_over_a_file_keeps_its_mode(tmp_path):
    path = tmp_path / "private.toml"
    path.touch(0o600)
    fdcore.Recipe().save(path)
    assert path.stat().st_mode & 0o777 == 0o600


def test_checking_a_recipe_writes_nothing(empty_cache):
    fdcore.Recipe(classifier={"name": "svm", "settings": {"C": 2}})
    assert not empty_cache.exists()
