"""A user's function serves as decomposition, fitness or optimizer wherever a name does."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest
from distributed import Client, LocalCluster
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import fdcore
from fdcore.features.transformers import DecompositionTransformer
from fdcore.pipeline.study import Study
from fdcore.pipeline.tuning_maps import map_svm
from tests.pipeline.samples import RATE, SMALL_SEARCH, quick, tone, tones

SEARCH = SMALL_SEARCH | {"windows_per_class": 1}
TUNED = {"name": "tuned-svm", "settings": {"population": 3, "iterations": 1}}


def split(x, width=4):
    smooth = sum(np.roll(x, shift, axis=-1) for shift in range(width)) / width
    return np.stack([smooth, x - smooth], axis=-2)


def roughness(modes, signal):
    return np.diff(modes).std(axis=-1) / signal.std(axis=-1)[..., None]


def stay(search, *, share=0.0):
    """Score one point, so far along each range."""
    members = search.space.spread(np.full(search.shape, share))
    for _ in search.iterate(members):
        search.evaluate(members)


def everything_own():
    return fdcore.Recipe(
        features="frequency",
        windows={"length": 256},
        decomposition={"method": partial(split, width=3), "keep": "fitness", "n_kept": 1},
        search=SEARCH
        | {
            "ranges": {"width": (2, 5)},
            "optimizer": partial(stay, share=1.0),
            "fitness": lambda modes, signal: -roughness(modes, signal),
        },
        classifier={"name": "tuned-svm", "settings": {"optimizer": partial(stay, share=0.7)}},
    )


def evaluate(recipe):
    return fdcore.evaluate(tones(), recipe, controls=False)


def test_all_parts_at_once_evaluate_train_and_refuse_to_be_saved():
    recipe = everything_own()
    result, model = evaluate(recipe), fdcore.train(tones(), recipe)
    assert result.folds[0].chosen["width"] == 5
    assert result.folds[0].chosen["C"] == pytest.approx(10**1.2)
    assert model.diagnose(tone("high", 7), sample_rate=RATE).label == "high"
    assert fdcore.load_run(fdcore.save_run(result).id).result.scores == result.scores
    for save in (recipe.to_toml, model.to_bytes):
        with pytest.raises(fdcore.InputError, match="your own split, stay, lambda"):
            save()


def test_a_cluster_gives_the_same_result():
    recipe = everything_own()
    options = {"processes": False, "n_workers": 1, "dashboard_address": None}
    with (
        LocalCluster(protocol="tcp", host="127.0.0.1", **options) as cluster,
        Client(cluster, set_as_default=False),
        fdcore.cluster(cluster.scheduler_address),
    ):
        there = evaluate(recipe)
        assert cluster.scheduler.n_tasks
    assert there.folds == evaluate(recipe).folds


def test_maps_race_own_optimizers_by_name():
    study, rivals = Study(tones(), everything_own()), [stay, partial(stay, share=1.0), "random"]
    modes = fdcore.map_decomposition(study, optimizers=rivals)
    assert modes.landscape.x.tolist() == [2, 3, 4, 5]
    assert [modes.searches[name].x[0] for name in ("stay", "stay 2")] == [2, 5]
    assert set(map_svm(study, optimizers=rivals, points=2).table()["Optimizer"]) == {
        *modes.searches
    }


@pytest.mark.parametrize(
    "make", [lambda f: fdcore.Recipe(decomposition=f), lambda f: quick(decomposition=f)]
)
def test_a_function_keeps_its_own_defaults(make):
    @dataclass
    class Unhashable:
        def __call__(self, x, n_modes=3, method="ewt"):
            return fdcore.decompose(x, method, n_modes=n_modes)

    def weighted(x, weights):
        return x[..., None, :] * weights[:, None]

    functions = partial(fdcore.vmd, n_modes=3), Unhashable(), partial(weighted, weights=np.ones(3))
    for function in functions:
        recipe = make(function).replace(seed=1)
        assert recipe.decomposer.modes(np.ones((1, 1, 64))).shape[-2] == 3
        assert recipe.replace(decomposition="vmd").decomposition.method == "vmd"


def test_functions_may_write_to_their_arguments():
    def spoiling(function):
        def spoil(first, *others):
            found = function(first, *others)
            for given in (first, *others):
                given[:] = 0
            return found

        return spoil

    windows = np.random.default_rng(0).normal(size=(3, 64))
    given, keeping = windows.copy(), {"keep": "fitness", "count": 1}
    rude = DecompositionTransformer(spoiling(split), fitness=spoiling(roughness), **keeping)
    np.testing.assert_array_equal(clone(rude).fit_transform(windows), split(given)[:, :1])
    np.testing.assert_array_equal(windows, given)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"decomposition": lambda x: x}, r"lambda must turn \(\.\.\., samples\)"),
        ({"decomposition": lambda x: np.stack([x, x])}, "axis=-2"),
        ({"decomposition": lambda x: split(x)[..., :0, :]}, "must turn"),
        ({"decomposition": lambda x: fdcore.emd(x[0], 2)}, "must turn"),
        ({"decomposition": lambda x: None}, "What lambda returned"),
        ({"decomposition": lambda x: split(x) * np.nan}, "returned holds nan"),
        ({"decomposition": lambda x, width: x}, "have a default"),
        ({"decomposition": lambda x: split(x)[..., : 1 + (x.flat[0] > 0), :]}, "same number"),
        ({"search": SEARCH | {"fitness": lambda modes: 0}}, "must take modes and their signal"),
        ({"search": SEARCH | {"fitness": lambda modes, _: 0.0}}, "a number for each mode"),
        ({"search": SEARCH | {"fitness": lambda modes, _: "good"}}, "a number for each mode"),
        ({"search": SEARCH | {"optimizer": lambda f, bounds: 0}}, "must take a Search"),
        ({"search": SEARCH | {"optimizer": lambda search: 0}}, "must score its points"),
        ({"decomposition": split, "search.variables": ["width"]}, "search.ranges.width"),
    ],
)
def test_a_function_that_cannot_do_its_job_is_told_why(changes, message):
    with pytest.raises(fdcore.InputError, match=message):
        evaluate(quick(changes))


EDITS = {
    "decomposition": ("lambda x, sign={}: split(x, 3 + sign)", {}),
    "search.fitness": ("lambda m, s, sign={}: sign * roughness(m, s)", {"search": SEARCH}),
    "search.optimizer": ("lambda s, sign={}: stay(s, share=0.5 + sign / 2)", {"search": SEARCH}),
    "classifier.settings.optimizer": (
        "lambda s, sign={}: stay(s, share=0.5 + sign / 4)",
        {"classifier": TUNED},
    ),
}


@pytest.mark.parametrize("place", EDITS)
def test_a_function_edited_in_place_never_returns_a_cached_result(place):
    source, sections = EDITS[place]
    function, edited = eval(source.format(1)), eval(source.format(-1))

    def outcomes():
        recipe = quick(**sections).replace({place: function})
        result, study = evaluate(recipe), Study(tones(), recipe)
        train = study.training_side(0)
        features = study.pipeline.training_table(train, study.pipeline.settle(train)[0]).values
        return result.folds[0].curves, result.folds[0].chosen, features.tobytes()

    before = outcomes()
    function.__defaults__ = edited.__defaults__  # As a notebook's autoreload does.
    after, function = outcomes(), edited
    assert before != after == outcomes()


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_a_reducer_may_give_flags_or_a_sparse_table(form):
    flags = make_pipeline(StandardScaler(), FunctionTransformer(lambda rows: form(rows > 0)))
    assert evaluate(quick(reduction=flags)).accuracy > 0.9
