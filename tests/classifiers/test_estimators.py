"""What holds for every classifier of the papers."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.utils.estimator_checks import check_estimator

from fdcore.classifiers.table import CLASSIFIERS
from fdcore.core.errors import Cancelled, InputError
from fdcore.core.progress import Monitor
from fdcore.core.workers import threads
from tests.classifiers.blobs import blobs

QUICK = {
    "svm": {},
    "tuned-svm": {"iterations": 1},
    "knn": {},
    "forest": {},
    "elm": {},
    "bp": {"epochs": 15},
    "cnn-bilstm": {"epochs": 12, "batch_size": 64},
}
NAMES = np.array(["worn", "healthy", "cracked"])
ROWS, CODES = blobs([150, 60, 30], spread=0.5)
every_classifier = pytest.mark.parametrize("name", QUICK)


def build(name, **settings):
    return CLASSIFIERS[name].estimator(**QUICK[name] | settings)


def scores(model, rows):
    return (getattr(model, "predict_proba", None) or model.decision_function)(rows)


@every_classifier
def test_scikit_learns_estimator_checks(name):
    check_estimator(build(name), on_skip=None)


@every_classifier
def test_unequal_named_classes_in_any_units(name):
    units = np.array([1e-6, 1, 1e6, 1])
    rows = ROWS * units + [0, 0, 0, 1000]
    given = rows.copy()
    model = build(name).fit(rows, NAMES[CODES])
    unseen, codes = blobs([40, 40, 40], spread=0.4, seed=1)
    assert model.score(unseen * units + [0, 0, 0, 1000], NAMES[codes]) > 0.9
    np.testing.assert_array_equal(rows, given)


@every_classifier
def test_fits_repeat_in_threads_and_leave_global_random_state_alone(name):
    def fitted_scores(seed=0):
        model = build(name)
        if "random_state" in model.get_params():
            model.set_params(random_state=seed)
        return scores(model.fit(ROWS, CODES), ROWS)

    before = np.random.get_state()  # noqa: NPY002
    with threads(1):
        alone = fitted_scores()
    with ThreadPoolExecutor(2) as pool:
        same, other = pool.map(fitted_scores, [0, 1])
    np.testing.assert_array_equal(same, alone)
    assert np.array_equal(other, alone) == (name in ("svm", "knn"))
    np.testing.assert_equal(np.random.get_state(), before)  # noqa: NPY002


@pytest.mark.parametrize("name", [name for name in QUICK if name != "knn"])
def test_a_fit_can_be_cancelled_once_it_is_under_way(name):
    class CancelOnFirstTask(list):
        def append(self, task):
            super().append(task)
            monitor.cancel()

    with Monitor() as monitor:
        monitor.tasks = CancelOnFirstTask()
        with pytest.raises(Cancelled):
            build(name).fit(ROWS, CODES)


@every_classifier
def test_bad_data_is_explained(name):
    with pytest.raises(InputError, match="one class"):
        build(name).fit(ROWS, ["worn"] * len(ROWS))
    with pytest.raises(InputError, match="NaN"):
        build(name).fit(np.where(ROWS > 3, np.nan, ROWS), CODES)


@every_classifier
def test_every_bad_setting_is_named(name):
    for setting in build(name).get_params():
        with pytest.raises(InputError, match=setting):
            build(
                name, **{setting: -1} | ({"n_channels": 2} if setting == "max_steps" else {})
            ).fit(ROWS, CODES)


def test_the_table_loads_without_torch():
    script = "import sys, fdcore.classifiers.table; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_pipeline_runs_a_plain_estimator(name):
    assert is_classifier(clone(CLASSIFIERS[name].build({})))
