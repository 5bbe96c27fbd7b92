"""The SVMs and their objective, against scikit-learn's SVC."""

import pickle

import numpy as np
import pytest
from sklearn.datasets import make_circles
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_predict, cross_val_score
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC
from sklearn.utils import shuffle

from fdcore.classifiers import pairs
from fdcore.classifiers.folds import as_folds, even_sample
from fdcore.classifiers.svm import SVM, TunedSVM
from fdcore.classifiers.svm_objective import SvmObjective
from fdcore.core.errors import InputError
from tests.classifiers.blobs import blobs

POINTS = [(1, 1), (100, 0.1), (2, 3), (30, 20), (1000, 0.001)]


def oracle(penalty, gamma, **settings):
    return SVC(C=penalty, gamma=gamma, class_weight="balanced", break_ties=True, **settings)


@pytest.mark.parametrize("counts", [(50, 20), (40, 30, 20, 10)])
@pytest.mark.parametrize(("penalty", "gamma"), [(1, None), (30, 2.0)])
def test_the_svm_is_scikit_learns(counts, penalty, gamma):
    rows, codes = blobs(counts, spread=2)
    ours, scaled = SVM(C=penalty, gamma=gamma).fit(rows, codes), minmax_scale(rows)
    theirs = oracle(penalty, gamma or "scale").fit(scaled, codes)
    np.testing.assert_array_equal(ours.predict(rows), theirs.predict(scaled))
    if len(counts) > 2:
        np.testing.assert_allclose(
            ours.decision_function(rows), theirs.decision_function(scaled), atol=5e-3
        )


@pytest.mark.parametrize("point", POINTS)
def test_the_objective_is_cross_validation_with_libsvm(point):
    rows, codes = blobs((45, 30, 24, 15), spread=2)
    objective, scaled, folds = SvmObjective(rows, codes), minmax_scale(rows), as_folds(3, codes)
    machine = SVC(
        C=point[0], gamma=point[1], class_weight="balanced", decision_function_shape="ovo"
    )
    margins = [machine.fit(scaled[a], codes[a]).decision_function(scaled[b]) for a, b in folds]
    np.testing.assert_allclose(objective.margins(point).T, np.vstack(margins), atol=0.02)
    found = cross_val_predict(oracle(*point), scaled, codes, cv=folds)
    assert 0 < objective(point) - (1 - balanced_accuracy_score(codes, found)) < 0.5 / (4 * 45)
    assert pickle.loads(pickle.dumps(objective))(point) == objective(point)


@pytest.mark.parametrize("gamma", [1e-8, 2.5e-7, 1e-5, 1e-3, 0.1, 10, 100])
@pytest.mark.parametrize("penalty", [1e-3, 0.1, 10, 1000])
def test_the_objective_is_libsvms_over_the_whole_search_box(penalty, gamma):
    rows, codes = blobs((90, 90, 90), spread=2)
    folds = as_folds(3, codes)
    found = cross_val_predict(oracle(penalty, gamma), minmax_scale(rows), codes, cv=folds)
    error = 1 - balanced_accuracy_score(codes, found)
    assert SvmObjective(rows, codes)((penalty, gamma)) == pytest.approx(error, abs=0.015)


@pytest.mark.parametrize("point", [(1e-3, 1e-8), (1000, 2.5e-7), (0.1, 0.1), (1e-3, 10)])
def test_a_timid_machine_on_unequal_classes_is_what_tuning_scored(point):
    rows, codes = blobs((93, 48), spread=1)
    objective, signs = SvmObjective(rows, codes), 1.0 - 2 * codes
    rows, margins = minmax_scale(rows), []
    for train, test in as_folds(3, codes):
        costs = point[0] * pairs.class_weights(np.bincount(codes[train]))[codes[train]]
        found = pairs.fit_pair(rows[train], signs[train], costs, gamma=point[1], max_rows=200)
        support = rows[train][found.support]
        margins += [*pairs.kernel_sums(support, found.weights, rows[test], point[1]) + found.bias]
    np.testing.assert_allclose(objective.margins(point)[0], margins, atol=0.01 * np.ptp(margins))
    assert objective(point) < 0.2


def test_shuffled_rows_and_folds_score_as_in_libsvm():
    rows, codes = shuffle(*blobs((45, 30, 24), spread=2), random_state=0)
    folds = list(StratifiedShuffleSplit(4, test_size=0.3, random_state=0).split(rows, codes))
    errors = 1 - cross_val_score(
        oracle(10, 1), minmax_scale(rows), codes, cv=folds, scoring="balanced_accuracy"
    )
    assert SvmObjective(rows, codes, cv=folds)((10, 1)) == pytest.approx(errors.mean(), abs=0.005)


def test_equal_accuracy_goes_to_the_wider_margin():
    objective = SvmObjective(*blobs((30, 30, 30), spread=0.2))
    wide, narrow, timid = objective((10, 1)), objective((10, 30)), objective((0.01, 1))
    assert wide < min(narrow, timid) <= max(narrow, timid) < 1 / 180


@pytest.mark.parametrize("settings", [{}, {"scale": "linear"}, {"optimizer": "grid"}])
def test_tuning_finds_what_the_default_svm_misses(settings):
    def stripes(seed):
        x = np.random.default_rng(seed).random((240, 1))
        return x, (x[:, 0] * 10).astype(int) % 2

    tuned = TunedSVM(iterations=8, **settings).fit(*stripes(0))
    assert tuned.score(*stripes(1)) > 0.9 > 0.75 > SVM().fit(*stripes(0)).score(*stripes(1))
    assert tuned.search_.fun == SvmObjective(*stripes(0))(list(tuned.best_params_.values()))


def test_a_number_of_folds_means_blocks_within_each_class():
    codes = np.array([0, 1, 0, 1, 0, 1, 0, 0, 0])
    assert [test.tolist() for _, test in as_folds(3, codes)] == [[0, 1, 2], [3, 4, 6], [5, 7, 8]]


def test_given_folds_are_kept_through_sampling():
    rows, codes = blobs((200, 200), spread=0.2)
    later = np.arange(400) % 200 >= 100
    folds = [(np.flatnonzero(~later), np.flatnonzero(later))]
    objective = SvmObjective(rows, codes ^ later, cv=folds, tuning_rows=60)
    assert objective.distances.shape == (60, 60)
    assert objective((10, 1)) >= 1


def test_a_sample_keeps_rare_classes_whole():
    codes = np.repeat([0, 1, 2], [1000, 5, 300])
    assert np.bincount(codes[even_sample(codes, 105, np.random.default_rng(0))]).tolist() == [
        50,
        5,
        50,
    ]


def test_a_class_with_one_row_does_not_stop_tuning():
    rows, codes = blobs((20, 1, 20), spread=0.2)
    tuned = TunedSVM(iterations=3).fit(rows, codes)
    assert tuned.search_.fun < 0.01
    assert tuned.score(rows, codes) == 1


@pytest.mark.parametrize(
    ("counts", "settings", "message"),
    [
        ((1, 1), {}, "too few rows"),
        ((5, 5), {"cv": [([0, 1, 5], [1, 6])]}, "rows that it trains on"),
        ((5, 5), {"cv": [([0, 5], [99])]}, "indices into the 10 rows"),
        ((5, 5), {"c_min": 1e4}, "c_min must not be above"),
        ((3,) * 101, {}, "at most 100 classes"),
    ],
)
def test_what_cannot_be_tuned_is_explained(counts, settings, message):
    with pytest.raises(InputError, match=message):
        TunedSVM(**settings).fit(*blobs(counts))


@pytest.mark.parametrize(("noise", "is_exact"), [(0.1, True), (0.4, False)])
def test_a_large_pair_is_narrowed_before_it_reaches_libsvm(monkeypatch, noise, is_exact):
    class Counting(SVC):
        def fit(self, rows, *others, **settings):
            sizes.append(len(rows))
            return super().fit(rows, *others, **settings)

    sizes = []
    monkeypatch.setattr("fdcore.classifiers.pairs.SVC", Counting)
    rows, codes = make_circles((2400, 600), noise=noise, factor=0.5, random_state=0)
    penalties = 10 * pairs.class_weights(np.bincount(codes))[codes]
    machine = pairs.fit_pair(rows, 2.0 * codes - 1, penalties, gamma=1, max_rows=800)
    ours = pairs.kernel_sums(rows[machine.support], machine.weights, rows, 1) + machine.bias
    theirs = oracle(10, 1).fit(rows, codes).decision_function(rows)
    assert max(sizes) <= 800
    assert (np.abs(ours - theirs).max() < 0.01) == is_exact
    assert np.mean((ours > 0) == (theirs > 0)) > 0.93
