import numpy as np
import pytest
from scipy.linalg import eigh
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.covariance import ShrunkCovariance
from sklearn.utils.estimator_checks import parametrize_with_checks

from fdcore.classifiers.views import MOST_EXAMPLES, AveragedViews, _bands, _unfamiliarity
from fdcore.core.errors import InputError


def blobs(n_columns, *, each=30, seed=0, gap=3):
    labels = np.repeat([0, 1, 2], each)
    centres = gap * np.random.default_rng(99).normal(size=(3, n_columns))
    return centres[labels] + np.random.default_rng(seed).normal(size=(3 * each, n_columns)), labels


@parametrize_with_checks([AveragedViews()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("n_columns", [5, 200], ids=["tall", "wide"])
def test_one_view_measures_distance_on_fishers_discriminants(n_columns):
    rows, labels = blobs(n_columns, gap=0.5)
    new = blobs(n_columns, seed=1, gap=0.5)[0]
    deviation = rows.std(axis=0)
    standard = rows / deviation
    means = np.array([standard[labels == k].mean(axis=0) for k in range(3)])
    within = ShrunkCovariance(shrinkage=0.3).fit(standard - means[labels]).covariance_
    axes = eigh(np.cov(means.T), within)[1][:, -2:]
    known, points = standard @ axes, new / deviation @ axes
    squares = [np.sort(cdist(points, known[labels == k], "sqeuclidean"))[:, :3] for k in range(3)]
    expected = softmax(-3 * np.log(2 + np.mean(squares, axis=-1).T), axis=1)
    found = AveragedViews().fit(rows, labels).predict_proba(new)
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_a_view_carried_far_away_leaves_the_decision_to_the_other():
    rows, labels = blobs(8)
    new = blobs(8, seed=1)[0]
    new[:, :4] += 30 * (rows[0, :4] - rows[-1, :4])
    assert AveragedViews().fit(rows, labels).score(new, labels) < 0.4
    views = AveragedViews(feature_groups=list("aaaabbbb")).fit(rows, labels)
    assert views.score(new, labels) > 0.95


@pytest.mark.parametrize(("weight", "label"), [(3, 0), (1 / 3, 1)])
def test_the_weight_settles_a_disagreement(weight, label):
    rows = np.array([[0, 0], [1, 1], [8, 8], [9, 9]])
    views = AveragedViews(first_view_weight=weight, feature_groups=["z", "a"])
    assert views.fit(rows, [0, 0, 1, 1]).predict([[0, 9]]) == [label]


def test_units_and_constant_columns_change_nothing():
    rows, labels = blobs(4, gap=1)
    changed = np.column_stack([rows * [1e-6, 1, 1e3, 1e9] + [0, 5, 0, 0], np.ones(len(rows))])
    expected = AveragedViews().fit(rows, labels).predict_proba(rows)
    found = AveragedViews().fit(changed, labels).predict_proba(changed)
    np.testing.assert_allclose(found, expected, atol=1e-8)


def test_one_row_a_class_is_enough_and_no_information_gives_even_odds():
    rows, labels = blobs(6, each=1, gap=20)
    assert AveragedViews().fit(rows, labels).score(*blobs(6, seed=1, gap=20)) > 0.95
    blind = AveragedViews().fit(np.ones((3, 2)), labels)
    np.testing.assert_allclose(blind.predict_proba([[1, 5]]), 1 / 3)


def test_a_large_class_does_not_win_the_overlap():
    def draw(counts, seed):
        labels = np.repeat([0, 1], counts)
        return np.random.default_rng(seed).normal(1.5 * labels)[:, None], labels

    new, _ = draw([500, 500], seed=99)
    rare = [AveragedViews().fit(*draw([800, 15], seed)).predict(new).mean() for seed in range(10)]
    assert np.mean(rare) == pytest.approx(0.5, abs=0.1)


def test_the_model_does_not_grow_with_the_data():
    views = AveragedViews().fit(*blobs(4, each=2000))
    assert [len(own) for own in views.examples_[0]] == [MOST_EXAMPLES] * 3


@pytest.mark.parametrize(
    "setting",
    [{"shrinkage": 0}, {"shrinkage": 2}, {"first_view_weight": -1}, {"feature_groups": ["a"]}],
)
def test_bad_settings_are_refused(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        AveragedViews(**setting).fit(*blobs(4))


GROUPS = ["shape"] * 128 + ["strongest_line"] * 4
# The classes' strongest lines are none, the inner and the outer.
LINES = np.eye(4)[[3, 0, 1]]


def spectra(machine, labels, seed=0):
    """Levels in dB: the machine's own resonances, and a peak whose place depends on the class."""
    resonances = np.repeat(np.random.default_rng(machine).normal(0, 8, size=16), 8)
    peaks = 8 * np.repeat(np.eye(32), 4, axis=1)[8 * np.asarray(labels)]
    return resonances + peaks + np.random.default_rng(seed).normal(size=peaks.shape)


def with_lines(groups=GROUPS):
    labels = np.repeat([0, 1, 2], 20)
    rows = np.hstack([spectra(1, labels), *[LINES[labels]] * ((len(groups) - 128) // 4)])
    return AveragedViews(feature_groups=groups).fit(rows, labels)


def test_the_lines_decide_on_a_new_machine_and_the_views_on_a_known_one():
    views, at_odds = with_lines(), LINES[[1, 2, 0]]
    known, foreign = (np.hstack([spectra(machine, [0, 1, 2], 5), at_odds]) for machine in (1, 2))
    assert views.predict(known).tolist() == [0, 1, 2]
    assert views.predict(foreign).tolist() == [1, 2, 0]


def test_a_line_that_no_class_showed_favours_none_on_a_new_machine():
    ball = np.hstack([spectra(2, [0]), [[0, 0, 1, 0]]])
    assert with_lines().predict_proba(ball).max() < 0.5


def test_a_line_counts_on_whichever_channel_it_is():
    rows = np.hstack([spectra(2, [0, 0, 0]), LINES[[0, 1, 0]], LINES[[0, 0, 2]]])
    assert with_lines(GROUPS + GROUPS[-4:]).predict(rows).tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("contrast", "change", "expected"),
    [(20, 7, 7 / 3.5), (3, -3, 1 / 0.6), (0, 0.5, 0.5), (20, 0, 0)],
    ids=["peaked", "white noise", "flat", "the same"],
)
def test_unfamiliarity_has_known_values_off_the_discriminants(contrast, change, expected):
    wave = np.repeat([1, -1], 64)
    ripple = np.tile([1, -1], 64)  # It tells the classes apart, and cancels within a band.
    known = _bands(np.array([contrast * wave + ripple, contrast * wave - ripple]))
    found = _unfamiliarity(np.array([(contrast + change) * wave + ripple + 40]), known)
    np.testing.assert_allclose(found, [expected], atol=1e-6)


def test_the_lines_can_be_the_only_family():
    views = AveragedViews(feature_groups=GROUPS[-4:]).fit(LINES, [0, 1, 2])
    assert views.predict(LINES).tolist() == [0, 1, 2]
