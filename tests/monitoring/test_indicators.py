import numpy as np
import pytest
from scipy import stats

from fdcore import Metadata, Recording
from fdcore.monitoring.growth import fit_growth
from fdcore.monitoring.indicators import BANDS, INDICATORS, measure

RATE = 12_800


def measured(x, **facts):
    reading = measure(Recording(x, ["x"], RATE, metadata=Metadata.of("file", **facts)))
    return dict(zip(INDICATORS, reading.values[0].tolist(), strict=True))


def sine(hertz, seconds=1.0, phase=1.0):
    return np.sqrt(2) * np.sin(2 * np.pi * hertz * np.arange(int(seconds * RATE)) / RATE + phase)


@pytest.mark.parametrize(
    ("hertz", "seconds"), [(12.4, 1), (24.67, 0.5), (50, 0.1), (159.15, 1.003), (990, 7)]
)
def test_the_velocity_of_a_sine_is_right_from_any_unit(hertz, seconds):
    omega = 2 * np.pi * hertz
    sizes = {"g": omega / 9806.65, "m/s2": omega / 1000, "mm/s": 1, "in/s": 1 / 25.4}
    for unit, size in (sizes | {"um": 1000 / omega}).items():
        x = 4.5 * size * sine(hertz, seconds) + 1
        assert measured(x, unit=unit)["velocity"] == pytest.approx(4.5, rel=0.01)


def test_velocity_keeps_to_its_band_and_needs_a_unit():
    x = sine(5, 4) + sine(100, 4) + sine(2000, 4)
    assert measured(x, unit="mm/s")["velocity"] == pytest.approx(1, rel=0.01)
    assert measured(x, unit="mm/s", rpm=300)["velocity"] == pytest.approx(2**0.5, rel=0.01)
    assert np.isnan([measured(x)["velocity"], measured(x, unit="V")["velocity"]]).all()


@pytest.mark.parametrize("scale", [1e-25, 1, 1e25])
def test_the_statistics_match_scipy(scale):
    x = scale * np.random.default_rng(0).laplace(3, size=5000)
    found, peak = measured(x), np.abs(x - x.mean()).max()
    expected = [x.std(), peak, peak / x.std(), stats.kurtosis(x, fisher=False)]
    names = ["rms", "peak", "crest factor", "kurtosis"]
    assert [found[name] for name in names] == pytest.approx(expected, rel=1e-4, abs=0)


def test_the_bands_share_a_tones_power():
    tone = measured(sine(1300))
    assert np.nansum([tone[name] ** 2 for name in BANDS]) == pytest.approx(1, rel=0.01)
    assert max(BANDS, key=lambda name: np.nan_to_num(tone[name])) == "band 1400 Hz"


def test_growth_is_given_only_while_the_level_grows():
    hours, scatter = np.arange(60.0), np.random.default_rng(0).lognormal(sigma=0.05, size=60)
    assert fit_growth(hours, scatter * 2 ** (hours / 20)).doubling == pytest.approx(20, rel=0.1)
    assert fit_growth(hours, scatter * np.minimum(1 + hours, 20)) is None
    assert fit_growth(hours[:4], 2 ** hours[:4]) is None
