import EntropyHub
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from scipy import stats

from fdcore.core.errors import InputError
from fdcore.features import entropy, multiscale
from fdcore.features.extract import extract
from fdcore.features.family import Context
from tests.features import entropy_hub

X = np.random.default_rng(0).normal(size=431) + np.sin(np.arange(431) / 9) + 5
FUNCTIONS = {name: getattr(multiscale, f"multiscale_{name}_entropy") for name in entropy_hub.NAMES}
OTHER_SETTINGS = {
    "permutation": {"order": 4, "delay": 2},
    "dispersion": {"order": 3, "classes": 3, "delay": 2},
    "sample": {"order": 1, "tolerance": 0.15},
    "fuzzy": {"order": 3, "tolerance": 0.3},
}
every_entropy = pytest.mark.parametrize("name", FUNCTIONS)
every_form = pytest.mark.parametrize("form", multiscale.FORMS)


def shifted_series(x, scale):
    means = sliding_window_view(x, scale).mean(axis=1)
    return [means[shift::scale][: len(means) // scale] for shift in range(scale)]


def six_classes(x):
    return np.floor(6 * stats.norm.cdf(stats.zscore(x)))


@pytest.mark.parametrize(("name", "form"), entropy_hub.SHARED_FORMS)
def test_the_values_are_entropy_hubs(name, form):
    for x, settings in ((X, {}), (X[:200], OTHER_SETTINGS[name])):
        expected = entropy_hub.multiscale(name, x, scales=4, form=form, **settings)
        found = FUNCTIONS[name](x, scales=4, form=form, **settings)
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


def test_dispersion_entropy_is_entropy_hubs():
    for x in (X, X.round()):
        expected = EntropyHub.DispEn(x, m=3, tau=2, c=5)[0]
        found = entropy.dispersion_entropy(x, order=3, delay=2, classes=5, normalize=False)
        assert found == pytest.approx(expected, abs=1e-12)


def test_refined_fuzzy_entropy_pools_entropy_hubs_similarities():
    options = {"r": (float(0.04 * X.var()), 2.0)}
    sums = [EntropyHub.FuzzEn(series, **options) for series in shifted_series(X, 5)]
    expected = np.log(sum(one[1][1] for one in sums) / sum(one[2][1] for one in sums))
    assert FUNCTIONS["fuzzy"](X, scales=5, form="refined")[-1] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("name", "patterns_of", "possible"),
    [
        ("permutation", lambda x: sliding_window_view(x, 3).argsort(), 6),
        (
            "dispersion",
            lambda x: sliding_window_view(six_classes(x), 2),
            36,
        ),
    ],
)
def test_the_refined_form_pools_the_patterns(name, patterns_of, possible):
    patterns = np.vstack([patterns_of(series) for series in shifted_series(X, 7)])
    expected = stats.entropy(np.unique(patterns, axis=0, return_counts=True)[1], base=possible)
    assert FUNCTIONS[name](X, scales=7, form="refined")[-1] == pytest.approx(expected)


def test_with_fixed_classes_white_noise_falls_as_its_variance_does():
    noise = 7 + 3 * np.random.default_rng(1).normal(size=100_000)
    edges = stats.norm.ppf(np.linspace(0, 1, 7))
    expected = [stats.entropy(np.diff(stats.norm.cdf(edges * s**0.5)), base=6) for s in range(1, 9)]
    found = FUNCTIONS["dispersion"]([noise, 0 * noise], scales=8, fixed_classes=True)
    np.testing.assert_allclose(found, [expected, np.zeros(8)], atol=0.01)


@every_entropy
@every_form
def test_scale_one_is_the_entropy_itself_in_any_batch_and_unit(name, form):
    batch = X[:420].reshape(2, 2, 105)
    found = FUNCTIONS[name](batch, scales=3, form=form)
    np.testing.assert_allclose(found[..., 0], getattr(entropy, f"{name}_entropy")(batch))
    for unit in (1, 1e-200, 1e307):
        alone = FUNCTIONS[name](unit * batch[1, 0], scales=3, form=form)
        np.testing.assert_allclose(alone, found[1, 0], atol=1e-9)
    assert FUNCTIONS[name](batch[:0], scales=3, form=form).shape == (0, 2, 3)


@pytest.mark.filterwarnings("error")
@given(st.sampled_from([*FUNCTIONS]), st.sampled_from([*multiscale.FORMS]), st.integers(17, 70))
def test_silence_and_short_windows_are_finite(name, form, length):
    rows = [np.zeros(length), np.full(length, 0.1), np.eye(length)[1], X[:length]]
    found = FUNCTIONS[name](rows, scales=3, form=form)
    assert np.isfinite(found).all()
    assert not found[:2].any()


@every_entropy
def test_a_signal_too_short_for_its_scales_is_refused(name):
    with pytest.raises(InputError, match=r"20 scales needs at least \d+ samples; got 18"):
        FUNCTIONS[name](X[:18])


def test_a_family_names_its_form_and_scales():
    family, settings = "multiscale_fuzzy_entropy", {"scales": 2, "form": "refined"}
    table = extract([[X]], [family], Context(1), part_names=[""], settings={family: settings})
    assert table.names == tuple(f"refined composite fuzzy entropy at scale {i}" for i in (1, 2))
    np.testing.assert_array_equal(table.values[0], FUNCTIONS["fuzzy"](X, **settings))


@every_entropy
@pytest.mark.parametrize("bad", [{"scales": 0}, {"form": "coarse"}, {"order": 9}])
def test_a_bad_setting_is_named(name, bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        FUNCTIONS[name](X, **bad)
