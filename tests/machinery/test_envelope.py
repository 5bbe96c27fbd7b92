import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import hilbert

import fdcore
from fdcore import InputError
from fdcore.machinery.demodulation import demodulate
from fdcore.machinery.envelope import envelope, envelope_spectrum, prewhiten
from fdcore.machinery.kurtogram import kurtogram
from tests.machinery.impacts import impacts, noise

RATE = 12_000
SECONDS = np.arange(RATE) / RATE


def wave(frequency):
    return np.cos(2 * np.pi * frequency * SECONDS)


@given(st.integers(1, 200))
def test_envelope_agrees_with_scipy(length):
    x = np.random.default_rng(length).normal(size=(2, length))
    np.testing.assert_allclose(envelope(x), np.abs(hilbert(x)), atol=1e-12)


def test_a_band_gives_the_modulation_of_its_own_carrier():
    x = 2 * (1 + 0.3 * wave(107)) * wave(3000) + (1 + 0.5 * wave(40)) * wave(800) + 9
    hertz, amplitudes = envelope_spectrum([x, 2 * x], sample_rate=RATE, band=(2000, 4000))
    assert hertz[107] == pytest.approx(107)
    np.testing.assert_allclose(amplitudes[:, [107, 40]], [[0.6, 0], [1.2, 0]], atol=1e-9)


@pytest.mark.parametrize("band", [(4000, 2000), (100, 7000), (-1, 10), (100, 100.1), (1,), 5])
def test_bad_bands_are_refused(band):
    with pytest.raises(InputError, match="band"):
        envelope_spectrum(wave(100), sample_rate=RATE, band=band)


@given(st.integers(8, 200))
def test_prewhitening_flattens_magnitudes_and_keeps_phases(length):
    x = np.random.default_rng(length).normal(size=length).cumsum()
    x.flags.writeable = False
    before, after = np.fft.rfft(x)[1:], np.fft.rfft(prewhiten(x), norm="ortho")[1:]
    np.testing.assert_allclose(after, before / np.abs(before), atol=1e-9)


def test_prewhitening_leaves_silence_silent():
    assert not prewhiten(np.zeros((2, 64))).any()


@pytest.mark.parametrize("ring", [0.12, 0.27, 0.43])
def test_kurtogram_finds_the_resonance_beside_a_loud_tone(ring):
    x = impacts(23, seconds=1, ring=ring)
    low, high = kurtogram(x + noise(x) + 30 * wave(333.3), sample_rate=RATE).band
    assert 333 < low <= ring * RATE <= high


def test_spectral_kurtosis_is_zero_for_noise_and_minus_one_for_a_tone():
    of_noise = kurtogram(noise(np.empty(10 * RATE)), sample_rate=RATE, narrowest=1000)
    assert [level.size for level in of_noise.levels] == [1, 2, 3, 4, 6]
    assert np.abs(np.concatenate(of_noise.levels)).max() < 0.08
    assert kurtogram(wave(700.3), sample_rate=RATE).levels[0] == pytest.approx(-1, abs=0.01)


def test_kurtogram_outlines_its_band():
    x = impacts(23, seconds=1)
    found = kurtogram(x + noise(x), sample_rate=RATE)
    outline = found.plot().layout.shapes[0]
    assert (outline.x0, outline.x1) == found.band == tuple(found.table().iloc[0, :2])


@pytest.mark.parametrize("how", [{"band": "kurtogram"}, {"whiten": True}, {"band": (2500, 4000)}])
def test_each_way_to_demodulate_marks_the_fault(how):
    x = impacts(107.5, seconds=1, slip=0.01)
    x = x + noise(x) + 5 * wave(300) + 5 * wave(345)
    spectrum = demodulate(x, sample_rate=RATE, rpm=1800, bearing="6205", **how)
    table = spectrum.table()
    assert table["Source"][table[spectrum.unit].idxmax()] == "outer race"
    comb = next(trace for trace in spectrum.plot().data if trace.name.startswith("outer race"))
    np.testing.assert_allclose(np.unique(comb.x), 107.544 * np.arange(1, 5), rtol=1e-4)


def test_a_vmd_mode_can_be_demodulated():
    x = (1 + 0.5 * wave(107)) * wave(3000) + 4 * wave(200)
    mode = fdcore.vmd(x, 2, alpha=200).modes[-1]
    assert demodulate(mode, sample_rate=RATE).summary()["Highest line"] == "107.0 Hz"
