"""A recording in brief, and how it differs from those that a model was trained on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fdcore.condition import policy
from fdcore.condition.evidence import Evidence
from fdcore.condition.reference import likeness
from fdcore.condition.verdict import Reason
from fdcore.core.checks import Floats
from fdcore.data.recording import Recording
from fdcore.pipeline.windows import WindowPlan
from fdcore.signal.resampling import BAND_LIMIT, TRANSITION
from fdcore.signal.spectra import power_spectrum

N_BANDS = 24
MAX_WINDOWS = 64


@dataclass(frozen=True)
class Profile:
    """Each channel's level, and its bands about their mean, in dB.

    The errors say how far each may be off through averaging only so many windows. `floors` are
    like `shapes`, but tones barely raise them. `features` are the means of the recipe's, and
    `shaft_lines` each channel's line at the shaft's speed against its RMS, if it was measured. A
    training recording also has its `label` and `condition`, and the `fault` that its lines
    pointed to, which is "" for none and None if they were not checked.
    """

    levels: tuple[float, ...]
    shapes: tuple[tuple[float, ...], ...]
    floors: tuple[tuple[float, ...], ...]
    level_error: float
    shape_error: float
    rpm: float | None = None
    features: tuple[float, ...] = ()
    shaft_lines: tuple[float, ...] = ()
    label: str = ""
    condition: str | None = None
    fault: str | None = None

    @property
    def is_featureless(self) -> bool:
        """Whether the spectrum lacks the resonances and tones of anything that is shaken."""
        return bool(_rms(_resonances(np.array([self.shapes]))) <= policy.SHAPE_MARGIN_DB)


def profile(signals: Floats, plan: WindowPlan) -> Profile:
    """Sum up the signals that the plan has prepared."""
    starts = plan.starts(signals.shape[-1])
    starts = starts[:: -(-len(starts) // MAX_WINDOWS)]
    windows = plan.cut(signals, starts)
    power = power_spectrum(windows, taper="symmetric")
    bins_a_band = max(1, int(plan.length * (BAND_LIMIT - TRANSITION / 2)) // N_BANDS)
    bands = power[..., 1 : 1 + N_BANDS * bins_a_band].reshape(*windows.shape[:2], N_BANDS, -1)
    levels = _decibels(windows.var(axis=-1))
    shapes = _decibels(bands.mean(axis=-1))
    shapes -= shapes.mean(axis=-1, keepdims=True)
    floors = _decibels(bands).mean(axis=(0, -1))
    floors -= floors.mean(axis=-1, keepdims=True)
    independent = min(len(starts), signals.shape[-1] // plan.length)
    # Even steady noise scatters by this much, which a single window cannot show.
    least_scatter = 10 / np.log(10) * np.sqrt(2 / bins_a_band)
    shape_scatter = max(np.sqrt(shapes.var(axis=0).mean()), least_scatter)
    return Profile(
        levels=tuple(levels.mean(axis=0).tolist()),
        shapes=tuple(map(tuple, shapes.mean(axis=0).tolist())),
        floors=tuple(map(tuple, floors.tolist())),
        level_error=float(levels.std(axis=0).max() / np.sqrt(independent)),
        shape_error=float(shape_scatter / np.sqrt(independent)),
    )


def shaft_lines(evidence: Evidence, recording: Recording) -> tuple[float, ...]:
    families = [channel.measured.get("unbalance") for channel in evidence.channels.values()]
    amplitudes = np.array([lines[0].amplitude for lines in families if lines])
    if len(amplitudes) < len(recording.signals):
        return ()
    return tuple(_decibels(amplitudes**2 / recording.signals.var(axis=1)).tolist())


def is_same_machine(new: Profile, known: Sequence[Profile]) -> bool:
    """Load, speed and damage tilt a spectrum and move its tones, but its resonances stay."""
    if _distances(new, known).min() <= policy.SHAPE_MARGIN_DB / 2:
        return True
    for kind in ("shapes", "floors"):
        spectra = np.array([getattr(profile, kind) for profile in (new, *known)])
        resonances = _resonances(spectra)
        alike = likeness(resonances[:1], resonances[1:])[0]
        if np.any(_rms(spectra[1:] - spectra[0]) <= policy.MOVED_DB * np.maximum(alike, 0) ** 2):
            return True
    return False


def level_gap(new: Profile, known: Sequence[Profile]) -> float:
    """Return the most dB by which a channel lies above the loudest or below the quietest."""
    levels = np.array([other.levels for other in known])
    beyond = np.array(new.levels) - np.clip(new.levels, levels.min(axis=0), levels.max(axis=0))
    return float(beyond[np.abs(beyond).argmax()])


def speed_gap(new: Profile, known: Sequence[Profile]) -> float:
    """Return the share by which the speed lies outside the known ones, or 0 if any is unknown."""
    speeds = [other.rpm for other in known if other.rpm]
    if not (new.rpm and speeds):
        return 0.0
    return max(0.0, 1 - new.rpm / min(speeds), new.rpm / max(speeds) - 1)


def differences(new: Profile, known: Sequence[Profile]) -> dict[str, str]:
    """Return a sentence for each of level, noise, spectrum and speed that is unlike `known`."""
    reasons, gap, distances = {}, level_gap(new, known), _distances(new, known)
    if abs(gap) > policy.SAME_LEVEL_DB / 2 + 2 * new.level_error:
        reasons["level"] = Reason("louder" if gap > 0 else "quieter", gap=abs(gap))
    if distances.min() > policy.SHAPE_MARGIN_DB:
        nearest = known[int(distances.argmin())]
        if np.std(new.shapes) < np.std(nearest.shapes) - policy.SHAPE_MARGIN_DB / 2:
            reasons["noise"] = Reason("flatter spectrum", gap=distances.min())
        else:
            reasons["spectrum"] = Reason("other spectrum", gap=distances.min())
    if speed_gap(new, known) > policy.SAME_SPEED:
        speeds = [other.rpm for other in known if other.rpm]
        reasons["speed"] = Reason("new speed", rpm=new.rpm, low=min(speeds), high=max(speeds))
    return {kind: str(reason) for kind, reason in reasons.items()}


def _distances(new: Profile, known: Sequence[Profile]) -> Floats:
    """Return the dB RMS between the shapes on the worst channel, less what chance explains."""
    gaps = np.array([other.shapes for other in known]) - new.shapes
    errors = np.hypot(new.shape_error, [other.shape_error for other in known])
    return np.sqrt(np.mean(gaps**2, axis=-1)).max(axis=-1) - errors


def _resonances(spectra: Floats) -> Floats:
    """Take away the slope against log frequency, which leaves noise of any colour flat."""
    slope = np.log(np.arange(N_BANDS) + 0.5)
    slope = (slope - slope.mean()) / slope.std()
    flat = spectra - slope * np.mean(spectra * slope, axis=-1, keepdims=True)
    return flat.reshape(len(spectra), -1)


def _rms(rows: Floats) -> Floats:
    return np.sqrt(np.mean(rows.reshape(len(rows), -1) ** 2, axis=1))


def _decibels(power: Floats) -> Floats:
    return 10 * np.log10(power + np.finfo(np.float64).tiny)
