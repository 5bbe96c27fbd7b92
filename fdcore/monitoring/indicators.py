"""The numbers that are measured in every recording, and followed from one to the next."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from fdcore.core.checks import Floats
from fdcore.core.errors import InputError
from fdcore.data.quality import Kind, sensor_flaw
from fdcore.data.recording import Recording
from fdcore.data.units import UNITS
from fdcore.machinery.severity import Severity, measure_severity
from fdcore.pipeline.speeds import recording_rpm
from fdcore.signal.analytic import analytic_spectrum, band_envelope
from fdcore.signal.framing import split_blocks
from fdcore.signal.spectra import NOISE_BANDWIDTH, welch

FEWEST_SAMPLES = 256
# Each band is a triangle an octave wide, so that a tone moves smoothly from one into the next.
BAND_CORNERS = 1000 * 2.0 ** (np.arange(-12, 12) / 2)
FEWEST_BAND_BINS = 8
# The anti-alias filter shapes all above this share of the rate.
USABLE = 0.45
# Impacts ring above the shaft's and gears' tones: from this many Hz, or this share of the rate.
ENVELOPE_FROM, ENVELOPE_SHARE, ENVELOPE_UP_TO = 2000.0, 1 / 8, 1000.0
# Longer recordings are averaged over segments of this many seconds, or turns if that is more.
SEGMENT_SECONDS, SEGMENT_TURNS = 2.0, 32
WATERFALL_BINS = 200

RATIOS = ("crest factor", "kurtosis")
BANDS = tuple(f"band {float(f'{centre:.2g}'):g} Hz" for centre in BAND_CORNERS[1:-1])
INDICATORS = ("rms", "peak", *RATIOS, "velocity", "envelope", "envelope line", *BANDS)


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    """What is kept of a recording. That of a file which cannot be read has no channels."""

    channels: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    sample_rate: float = np.nan
    seconds: float = np.nan
    rpm: float | None = None
    has_geometry: bool = False
    condition: str | None = None
    values: NDArray[np.float32] = field(default_factory=lambda: np.empty((0, len(INDICATORS)), "f"))
    """Of shape (channels, indicators), and NaN where there is none."""
    spectrum: NDArray[np.float16] = field(default_factory=lambda: np.empty(0, np.float16))
    """Each channel's dB, in even steps from 0 to half the rate."""
    severities: tuple[Severity | None, ...] = ()
    flaws: tuple[Kind | None, ...] = ()


@dataclass(frozen=True, eq=False)
class PowerSpectra:
    """Squared amplitudes (channels, bins) of a signal and of its envelope, `step` Hz apart."""

    step: float
    signal: Floats
    envelope: Floats


def title(indicator: str) -> str:
    return {"rms": "RMS", "velocity": "velocity RMS"}.get(indicator, indicator)


def measure(recording: Recording) -> Reading:
    """Compute every indicator that the recording's facts allow, in its own units."""
    rate, rpm = recording.sample_rate or 0, None
    if recording.n_samples < FEWEST_SAMPLES:
        raise InputError(f"It has {recording.n_samples} samples, and needs {FEWEST_SAMPLES}.")
    with suppress(InputError):  # A machine that stands gives no pulses, and no lines.
        rpm = recording_rpm(recording)
    centred = recording.signals - recording.signals.mean(axis=1, keepdims=True)
    highest, lowest = centred.max(axis=1), centred.min(axis=1)
    is_flat = highest == lowest
    peak = np.where(is_flat, 1, np.maximum(highest, -lowest))
    # Scaled to its peak, any signal fits single precision, which is twice as fast.
    scaled = np.multiply(centred, 1 / peak[:, None], out=centred).astype(np.float32)
    squares = scaled * scaled
    variance = np.where(is_flat, 1, squares.mean(axis=1))
    spectra = spectra_of(scaled, rate, rpm)
    envelope = spectra.envelope[:, 2 : max(3, int(ENVELOPE_UP_TO / spectra.step))]
    severities = [
        _severity(power, spectra.step, name, rpm)
        for power, name in zip(spectra.signal * peak[:, None] ** 2, recording.units, strict=True)
    ]
    columns = {
        "rms": peak * np.sqrt(variance),
        "peak": peak,
        "crest factor": variance**-0.5,
        "kurtosis": (squares * squares).mean(axis=1) / variance**2,
        "velocity": [severity.velocity if severity else np.nan for severity in severities],
        "envelope": peak * np.sqrt(envelope.sum(axis=1) / (2 * NOISE_BANDWIDTH)),
        "envelope line": peak * np.sqrt(envelope.max(axis=1)),
    } | dict(zip(BANDS, peak * _band_levels(spectra, rate).T, strict=True))
    values = np.array([columns[name] for name in INDICATORS], np.float32).T
    values[is_flat] = np.nan
    edges = np.linspace(0, spectra.signal.shape[1], WATERFALL_BINS, endpoint=False).astype(int)
    coarse = np.maximum.reduceat(spectra.signal, edges, axis=1) + 1e-20
    return Reading(
        channels=recording.channel_names,
        units=recording.units,
        sample_rate=rate,
        seconds=recording.n_samples / rate,
        rpm=rpm,
        has_geometry=bool(recording.machine.bearing or recording.machine.gears),
        condition=recording.metadata.condition,
        values=values,
        spectrum=(10 * np.log10(coarse) + 20 * np.log10(peak)[:, None]).astype(np.float16),
        severities=tuple(severities),
        flaws=tuple(flaw and flaw[0] for flaw in map(sensor_flaw, recording.signals)),
    )


def spectra_of(centred: NDArray[Any], rate: float, rpm: float | None) -> PowerSpectra:
    seconds = max(SEGMENT_SECONDS, 60 * SEGMENT_TURNS / rpm if rpm else 0)
    blocks = split_blocks(centred, wanted=seconds * rate)
    length = fft.prev_fast_len(blocks[0].shape[-1], real=True)
    segment = min(length, fft.next_fast_len(max(FEWEST_SAMPLES, int(seconds * rate)), real=True))
    first = int(min(ENVELOPE_FROM / rate, ENVELOPE_SHARE) * length)
    envelope = np.zeros(())
    for block in blocks:
        ringing = analytic_spectrum(block[:, :length])[:, first : int(USABLE * length)]
        # The band is under half as wide as the rate, so half as many instants hold its envelope.
        heights = band_envelope(ringing, length // 2)
        envelope = envelope + welch(heights - heights.mean(axis=1, keepdims=True), segment // 2)
    return PowerSpectra(rate / segment, welch(centred, segment), envelope / len(blocks))


def _severity(power: Floats, step: float, unit: str, rpm: float | None) -> Severity | None:
    if not unit:
        return None
    quantity, size, _ = UNITS[unit]
    return measure_severity(power, step, quantity=quantity, size=size, rpm=rpm)


def _band_levels(spectra: PowerSpectra, rate: float) -> Floats:
    """Return the RMS in each of `BANDS`, or NaN where the recording does not resolve it."""
    first, edges, rising = _bands(spectra.step, rate)
    power = spectra.signal[:, : rising.size]
    lower = np.add.reduceat(power * rising, edges, axis=1)
    upper = np.add.reduceat(power, edges, axis=1) - lower
    levels = np.full((len(power), len(BANDS)), np.nan)
    levels[:, first : first + len(edges) - 1] = np.maximum(lower[:, :-1] + upper[:, 1:], 0)
    return np.sqrt(levels / (2 * NOISE_BANDWIDTH))


@lru_cache(maxsize=8)
def _bands(step: float, rate: float) -> tuple[int, NDArray[Any], Floats]:
    """Return the first band's place, the bins at the corners, and each bin's weight in the next."""
    first = int(np.searchsorted(BAND_CORNERS, step * FEWEST_BAND_BINS))
    corners = BAND_CORNERS[first : np.searchsorted(BAND_CORNERS, rate / 2, side="right")]
    if corners.size < 3:
        raise InputError("Its sample rate is too low for vibration. Check the rate.")
    places = np.interp(np.arange(int(corners[-1] / step)), corners / step, np.arange(corners.size))
    return first, np.ceil(corners[:-1] / step).astype(int), places % 1
