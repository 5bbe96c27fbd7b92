"""Any piece of a recording, prepared as the pipeline prepares a window, and its modes."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from fdcore.core.checks import Floats, check_count
from fdcore.data.dataset import Entry
from fdcore.decomposition.result import Decomposition
from fdcore.decomposition.table import DECOMPOSITIONS
from fdcore.features.decomposer import Decomposer
from fdcore.features.fitness import FITNESS, steady_fault_hz
from fdcore.features.scaling import ratio
from fdcore.machinery.signatures import marked_orders
from fdcore.pipeline.speeds import recording_rpm
from fdcore.signal.resampling import FILTER_REACH, band_limit, resampled_length


@dataclass(frozen=True, eq=False)
class Excerpt:
    """One channel's samples, with the machine's own frequencies in Hz and its `parts`, if known."""

    signal: Floats
    sample_rate: float
    marks: dict[str, float]
    parts: dict[str, Floats] = field(default_factory=dict)
    fault_hz: Floats | None = None


def cut_excerpt(
    entry: Entry, *, sample_rate: float | None, start: int, length: int, channel: int = 0
) -> Excerpt:
    """Resample, band-limit and centre `length` samples. Both it and `start` count at that rate.

    Without a rate, the samples are only centred.
    """
    rate = sample_rate or entry.sample_rate
    total = resampled_length(entry.n_samples, entry.sample_rate, rate)
    check_count("length", length, most=total)
    check_count("start", start, least=0, most=total - length)
    check_count("channel", channel, least=0, most=len(entry.channel_names) - 1)
    recording, scale = entry.load(), entry.n_samples / total
    if sample_rate is None:
        signal = recording.signals[channel, start : start + length]
    else:
        lead = min(start, FILTER_REACH)
        piece = slice(int((start - lead) * scale), round((start + length + FILTER_REACH) * scale))
        prepared = band_limit(recording.signals[channel, piece], entry.sample_rate, rate)
        signal = prepared[min(lead, len(prepared) - length) :][:length]
    signal = signal - signal.mean()

    marks, machine = {}, entry.machine
    if rpm := machine.rpm or recording_rpm(recording):
        marks = {name: order * rpm / 60 for name, order in marked_orders(machine).items()}
    return Excerpt(signal, rate, marks, fault_hz=steady_fault_hz(rpm, machine.bearing))


def decomposer_title(decomposer: Decomposer) -> str:
    """Name a method with its main settings, as in "VMD, K = 6, α = 2000"."""
    method = DECOMPOSITIONS.find(decomposer.method)
    main = [
        f"{method.label_of(name)} = {value:g}"
        for name, value in decomposer.settings.items()
        if name in ("n_modes", *method.searched)
    ]
    return ", ".join([method.title, *main])


def mode_table(
    decomposition: Decomposition, *, fitness: str, fault_hz: Floats | None = None
) -> pd.DataFrame:
    """Return the decomposition's table with each mode's fitness, which is low for a good one."""
    table = decomposition.table()
    scores = FITNESS.find(fitness).score(
        decomposition.modes, decomposition.signal, decomposition.sample_rate, fault_hz
    )
    table.insert(3, "Fitness", scores)
    return table


def match_parts(decomposition: Decomposition, parts: dict[str, Floats]) -> pd.DataFrame:
    """Return each known part's nearest mode, and their difference's RMS over the part's."""
    known = np.array(list(parts.values()))[:, None]
    errors = np.linalg.norm(decomposition.modes - known, axis=-1) / np.linalg.norm(known, axis=-1)
    nearest = {"Nearest mode": errors.argmin(axis=1) + 1, "Error": errors.min(axis=1)}
    return pd.DataFrame({"Part": list(parts), **nearest})


def residual_share(decomposition: Decomposition) -> float:
    """Return the residual's energy as a share of the signal's."""
    peak = np.abs(decomposition.signal).max() or 1.0  # Squares of the raw samples may overflow.
    residual, signal = decomposition.residual / peak, decomposition.signal / peak
    return float(ratio((residual**2).sum(), (signal**2).sum()))


def rebuild(decomposition: Decomposition, numbers: list[int]) -> Floats:
    """Add up the modes with these numbers, which count from 1."""
    return decomposition.modes[[number - 1 for number in numbers]].sum(axis=0)


def waveform_table(decomposition: Decomposition, *, start: float = 0.0) -> pd.DataFrame:
    """Return a row a sample: its time from `start`, the signal, each mode and the residual."""
    times = start + np.arange(decomposition.signal.size) / (decomposition.sample_rate or 1.0)
    modes = {f"mode {number}": mode for number, mode in enumerate(decomposition.modes, start=1)}
    waveforms = {"signal": decomposition.signal, **modes, "residual": decomposition.residual}
    return pd.DataFrame({"time (s)": times, **waveforms})
