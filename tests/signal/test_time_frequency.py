import numpy as np
import pytest
import pywt
from scipy.signal import ShortTimeFFT, chirp, get_window

import fdcore
from fdcore.signal.time_frequency import TRANSFORMS, hilbert_spectrum

RATE = 2000
TIME = np.arange(2001) / RATE
NOISE = np.random.default_rng(0).normal(size=(2, 3, len(TIME)))
every_method = pytest.mark.parametrize("method", TRANSFORMS)


@every_method
@pytest.mark.parametrize(("row", "span"), [(10, None), (40, None), (58, None), (1, (240, 290))])
def test_a_sine_reads_its_amplitude_at_its_frequency(method, row, span):
    options = {"sample_rate": RATE, "frequency_range": span}
    hertz = fdcore.time_frequency(TIME, method, **options).frequencies[row]
    image = fdcore.time_frequency(7 + 3 * np.sin(2 * np.pi * hertz * TIME), method, **options)
    middle = image.values[:, (image.times > 0.3) & (image.times < 0.7)]
    assert (middle.argmax(axis=0) == row).all()
    np.testing.assert_allclose(middle[row], 3, rtol=0.01)


def test_the_wavelet_transform_is_a_convolution_with_morlets_wavelet():
    x = NOISE[0, 0] - NOISE[0, 0].mean()
    image = fdcore.time_frequency(x, "cwt", sample_rate=RATE, frequency_range=(10, 550))
    for hertz, found in zip(image.frequencies, image.values, strict=True):
        deviation = 6 * RATE / (2 * np.pi * hertz)
        t = np.arange(-round(5 * deviation), round(5 * deviation) + 1) / deviation
        wavelet = np.exp(6j * t - t**2 / 2) * 2 / (deviation * np.sqrt(2 * np.pi))
        expected = np.abs(np.convolve(np.pad(x, len(t) // 2, "reflect"), wavelet, "valid"))
        np.testing.assert_allclose(found, expected, atol=0.003 * expected.max())


def test_the_wavelet_transform_agrees_with_pywavelets():
    image = fdcore.time_frequency(NOISE[0, 0], sample_rate=1, frequency_range=(0.01, 0.05))
    scales = 6 / (2 * np.pi * image.frequencies)
    theirs = pywt.cwt(NOISE[0, 0], scales, f"cmor2.0-{3 / np.pi}", precision=16)[0]
    expected = 2 * np.abs(theirs) / np.sqrt(scales[:, None])
    np.testing.assert_allclose(image.values[:, 400:-400], expected[:, 400:-400], atol=0.015)


def test_the_stft_agrees_with_scipy():
    x = NOISE[0, 0] - NOISE[0, 0].mean()
    image = fdcore.time_frequency(x, "stft", sample_rate=RATE, n_frequencies=16, n_times=len(x))
    theirs = ShortTimeFFT(get_window("hann", 32), 1, RATE, scale_to="magnitude")
    expected = 2 * np.abs(theirs.stft(x, p0=0, p1=len(x), padding="even"))
    np.testing.assert_allclose(image.frequencies, theirs.f[1:])
    np.testing.assert_allclose(image.values[:-1], expected[1:-1], atol=1e-5)


def test_synchrosqueezing_and_the_hilbert_spectrum_follow_a_chirp_sharply():
    x, hertz = chirp(TIME, 100, 1, 500), 100 + 400 * TIME
    blurred, squeezed = (fdcore.time_frequency(x, m, sample_rate=RATE) for m in ("cwt", "sst"))
    hilbert = hilbert_spectrum(x[None], blurred, sample_rate=RATE)
    near = np.abs(np.log(blurred.frequencies[:, None] / hertz)) < 0.06

    def share(image):
        energy = image.values[:, 200:-200] ** 2
        return energy[near[:, 200:-200]].sum() / energy.sum()

    assert share(blurred) < 0.5
    assert min(share(squeezed), share(hilbert)) > 0.99
    assert np.median(hilbert.values.max(axis=0)) == pytest.approx(1, abs=0.01)


@every_method
@pytest.mark.parametrize("n_times", [1, 7, 100])
def test_fewer_columns_hold_the_rms_of_their_stretches(method, n_times):
    full, few = (
        fdcore.time_frequency(NOISE[0, 0], method, sample_rate=RATE, n_times=n)
        for n in (len(TIME), n_times)
    )
    stretches = np.split(full.values, np.arange(1, n_times) * len(TIME) // n_times, axis=1)
    expected = np.transpose([np.sqrt(np.mean(part**2, axis=1)) for part in stretches])
    assert np.linalg.norm(few.values - expected) < 0.1 * np.linalg.norm(expected)
    np.testing.assert_allclose(few.times, (np.arange(n_times) + 0.5) / n_times, atol=1e-3)


@every_method
@pytest.mark.filterwarnings("error")
def test_a_batch_equals_its_rows_in_any_unit_and_silence_is_blank(method):
    units = np.array([1e-25, 1e25, 0])[:, None]
    together = fdcore.time_frequency(NOISE * units, method, sample_rate=RATE, n_times=20).values
    alone = fdcore.time_frequency(NOISE[1, 0], method, sample_rate=RATE, n_times=20)
    assert together.shape == (2, 3, 64, 20)
    np.testing.assert_allclose(together[1, 0] * 1e25, alone.values, atol=0.01)
    assert np.isfinite(together).all()
    assert not together[:, 2].any()
    assert alone.plot().data[0].z.shape == (64, 20)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "wvd"}, "one of stft, cwt, sst"),
        ({"frequency_range": (10, 5000)}, "to 1000 Hz"),
        ({"frequency_range": (0, 100)}, "within 0.9995"),
        ({"method": "stft", "frequency_range": (1, 2)}, "No row"),
        ({"n_times": 5000}, "from 1 to 2001"),
        ({"x": np.zeros(200_000), "n_frequencies": 4000}, "Lower n_times"),
        ({"x": np.zeros(30_000), "method": "sst", "n_frequencies": 4000}, "at most 25,000"),
    ],
)
def test_bad_input_is_explained(arguments, message):
    with pytest.raises(fdcore.InputError, match=message):
        fdcore.time_frequency(**{"x": TIME, "sample_rate": RATE} | arguments)
