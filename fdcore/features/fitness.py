"""How well a mode isolates something in its window. Lower is better."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, Ints, as_signal, check_positive
from fdcore.core.errors import InputError
from fdcore.core.jit import exact_kernel
from fdcore.core.stages import Stage, Table, own_name
from fdcore.features.entropy import permutation_entropy
from fdcore.features.family import Context, Need
from fdcore.features.modulation import FAULT_HARMONICS, SLIP, envelope_spectra
from fdcore.features.scaling import ratio, unit_scaled
from fdcore.features.spectra import normalized
from fdcore.features.statistics import kurtosis
from fdcore.features.strongest_line import PARTS
from fdcore.machinery.bearings import Bearing, as_bearing
from fdcore.machinery.envelope import envelope
from fdcore.optimizers.table import OLGTO_PAPER

# Useful modes score about 1. An empty mode must lose to them, though its entropy is 0.
WORST_PE_MI = 100.0


@dataclass(frozen=True)
class Fitness(Stage):
    """`run` scores (..., modes, samples) of (..., samples), and gives (..., modes).

    It gets `sample_rate` and `fault_hz` if it takes them, and is refused without what it `needs`.
    """

    needs: tuple[Need, ...] = ()

    def score(
        self, modes: ArrayLike, signal: ArrayLike, rate: float | None, fault_hz: Floats | None
    ) -> Floats:
        if self.needs and (rate is None or fault_hz is None):
            raise InputError(
                f"{self.title} needs the sample rate, the speed and the bearing of every "
                "recording. Give sample_rate, rpm and bearing, or choose another fitness."
            )
        scores = np.asarray(self.call(modes, signal, sample_rate=rate, fault_hz=fault_hz))
        shape = np.shape(modes)
        if scores.shape != shape[:-1] or scores.dtype.kind not in "biuf" or np.isnan(scores).any():
            raise InputError(
                f"{self.title} must return a number for each mode, and no NaN. For modes of shape "
                f"{shape} that is {shape[:-1]}, and it gave {scores.dtype} of shape {scores.shape}."
            )
        return scores.astype(np.float64)


def mode_fitness(
    name: str | Callable[..., Any],
    modes: ArrayLike,
    signal: ArrayLike,
    *,
    sample_rate: float | None = None,
    rpm: float | None = None,
    bearing: Bearing | str | None = None,
) -> Floats:
    """Score modes (..., modes, samples) of a signal (..., samples), giving (..., modes).

    Lower is better. Only "fault_lines" needs the rate, the speed and the bearing.

    Args:
        name: One of `FITNESS`, or your own function of the modes and the signal.
        modes: `(..., modes, samples)`.
        signal: What was decomposed, `(..., samples)`.
        sample_rate: In Hz.
        rpm: The shaft's speed.
        bearing: A `Bearing`, or a designation such as "6205".

    >>> mode_fitness("kurtosis", [[1, -1, 1, -1]], [1, -1, 1, -1]).tolist()
    [-1.0]
    """
    return FITNESS.find(name).score(modes, signal, sample_rate, steady_fault_hz(rpm, bearing))


def fault_hz_of(shaft_hz: ArrayLike | None, bearing: Bearing | None) -> Floats | None:
    """Return each window's fault frequencies, (windows, parts), if they are known."""
    if shaft_hz is None or bearing is None:
        return None
    return np.outer(np.asarray(shaft_hz, float), [bearing.orders[part] for part in PARTS])


def steady_fault_hz(rpm: float | None, bearing: Bearing | str | None) -> Floats | None:
    """Return one row of fault frequencies, which then serves every window."""
    if rpm is None or bearing is None:
        return None
    return fault_hz_of(check_positive("rpm", rpm) / 60, as_bearing(bearing))


def pe_mi(modes: ArrayLike, signal: ArrayLike) -> Floats:
    """Return each mode's `permutation_entropy` over its `mutual_information` with the signal.

    This is the OLGTO paper's fitness: low for an orderly mode that says much about its window.
    Modes (..., modes, samples) of a signal (..., samples) give (..., modes). A mode that says
    nothing, such as a constant, scores `WORST_PE_MI`.

    >>> ramp = np.arange(8.0)
    >>> pe_mi([ramp, 0 * ramp], ramp).tolist()
    [0.0, 100.0]
    """
    information = mutual_information(modes, signal)
    entropy = permutation_entropy(modes)
    return np.where(entropy < WORST_PE_MI * information, ratio(entropy, information), WORST_PE_MI)


def mutual_information(modes: ArrayLike, signal: ArrayLike) -> Floats:
    """Return I(mode; signal)/√(H(mode) H(signal)), from 0 to 1, and 0 if either is constant.

    The normalisation is that of Strehl and Ghosh (2002), JMLR 3, 583. As in the OLGTO paper,
    each range is cut into as many equal bins as there are samples. Modes (..., modes, samples)
    of a signal (..., samples) give (..., modes).

    >>> mutual_information([[0, 0, 5, 5], [0, 5, 0, 5]], [1, 1, 2, 2]).tolist()
    [1.0, 0.0]
    """
    modes, signal = as_signal(modes, name="modes"), as_signal(signal, name="signal")
    n_samples = signal.shape[-1]
    if modes.ndim < 2 or (*modes.shape[:-2], modes.shape[-1]) != signal.shape:
        raise InputError(
            "modes must be (..., modes, samples) for a signal of (..., samples); "
            f"got {modes.shape} and {signal.shape}."
        )
    information = np.empty(modes.shape[:-1])
    for index in np.ndindex(signal.shape[:-1]):
        bins = _bins(np.vstack([signal[index], modes[index]]))
        marginal, joint = np.empty((2, len(bins)))
        workspace = np.empty((3, n_samples), np.int64)
        _count_logs(bins, np.argsort(bins[0]), _log_steps(n_samples), workspace, marginal, joint)
        marginal, joint = math.log(n_samples) - np.array([marginal, joint]) / n_samples
        # One sample outside a single bin already gives an entropy above 1/n.
        marginal[marginal < 0.5 / n_samples] = 0
        information[index] = ratio(
            marginal[0] + marginal[1:] - joint[1:], np.sqrt(marginal[0] * marginal[1:])
        )
    return np.clip(information, 0, 1)


def envelope_entropy(x: ArrayLike) -> Floats:
    """Return −Σ q ln q, q being the Hilbert envelope scaled to sum to 1.

    This is the IDBO paper's fitness: low for sparse impacts, and ln(samples) for a steady tone
    or silence. The result is (...) for x of (..., samples).

    The paper gives no base for the logarithm, and none fits its 4.2092 for 1,024 samples: base 10
    cannot exceed 3.01, and base e gives over 6 on CWRU modes.

    Args:
        x: Signals, `(..., samples)`.

    >>> np.exp(envelope_entropy([1, 0, -1, 0])).round(6).item()
    4.0
    """
    # The floor makes silence flat and keeps every logarithm finite.
    heights = np.maximum(envelope(unit_scaled(as_signal(x, min_samples=2))[0]), 1e-30)
    total = heights.sum(axis=-1)
    return np.log(total) - (heights * np.log(heights)).sum(axis=-1) / total


def fault_lines(modes: ArrayLike, _: ArrayLike, *, sample_rate: float, fault_hz: Floats) -> Floats:
    """Return minus how far a bearing's strongest fault stands out in each mode, in dB.

    A fault's strength is the mean over three harmonics of 10·log₁₀(1 + peak/background), in the
    mode's envelope spectrum. The strongest of the inner race, the outer race and the ball counts,
    so no label is needed. An empty mode scores 0. `fault_hz` has a row for each window.
    """
    modes = as_signal(modes, name="modes", min_samples=4)
    context = Context(check_positive("sample_rate", sample_rate))
    rows = normalized(modes.reshape(-1, modes.shape[-1]), context)
    lines = fault_hz[..., None] * np.arange(1, FAULT_HARMONICS + 1)
    lines = lines.repeat(len(rows) // len(lines), axis=0)
    spectra = envelope_spectra(rows, context)
    heights = spectra.prominences(lines.reshape(len(rows), -1), tolerance=SLIP)
    strengths = heights.reshape(lines.shape).mean(axis=-1).max(axis=-1)
    return np.where(rows.any(axis=-1), -strengths, 0.0).reshape(modes.shape[:-1])


def _own(function: Callable[..., Any]) -> Fitness:
    fitness = Fitness(own_name(function), function)
    known = fitness.accepted({"sample_rate": None, "fault_hz": None})
    example = "my_fitness(modes, signal)"
    fitness.check_signature("modes and their signal", example, None, None, **known)
    return replace(fitness, needs=_MACHINE) if "fault_hz" in known else fitness


_MACHINE: tuple[Need, ...] = ("rate", "speed", "bearing")
FITNESS: Table[Fitness] = Table(
    "fitness",
    {
        "pe_mi": Fitness(
            "Permutation entropy over mutual information", pe_mi, citation=OLGTO_PAPER
        ),
        "envelope_entropy": Fitness("Envelope entropy", lambda modes, _: envelope_entropy(modes)),
        "kurtosis": Fitness("Kurtosis, negated", lambda modes, _: -kurtosis(modes)),
        "fault_lines": Fitness("Fault-line strength", fault_lines, _MACHINE),
    },
    wrap=_own,
)


def _bins(rows: Floats) -> np.ndarray:
    unit = unit_scaled(rows)[0]
    bins = np.empty(rows.shape, np.int32)
    _fill_bins(unit, unit.min(axis=-1), unit.max(axis=-1), bins)
    return bins


@functools.lru_cache(maxsize=4)
def _log_steps(n_samples: int) -> Floats:
    """Return how much c ln c grows when a count c grows by one."""
    counts = np.arange(n_samples + 1)
    return np.diff(counts * np.log(np.maximum(counts, 1)))


@exact_kernel
def _fill_bins(rows: Floats, lowest: Floats, highest: Floats, bins: np.ndarray) -> None:
    """Compare with edges rounded as in the paper's code: digitised samples often lie on one."""
    n_bins = rows.shape[1]
    for row in range(len(rows)):
        low = lowest[row]
        width = (highest[row] - low) / n_bins
        bins_a_unit = 1 / width if width > 0 else 0.0
        for i in range(n_bins):
            edge = np.rint((rows[row, i] - low) * bins_a_unit)
            cell = edge - 1 if rows[row, i] < low + width * edge else edge
            bins[row, i] = np.int32(cell if cell < n_bins else n_bins - 1)


@exact_kernel
def _count_logs(
    bins: np.ndarray,
    by_signal: Ints,
    steps: Floats,
    workspace: Ints,
    marginal: Floats,
    joint: Floats,
) -> None:
    """Sum c ln c over each row's histogram, and over its joint histogram with row 0.

    Samples are visited in the order of row 0's bins, so one line of the joint histogram is
    enough, where the whole would have samples² cells.
    """
    counts, line, line_of = workspace[0], workspace[1], workspace[2]
    for row in range(len(bins)):
        for i in range(len(counts)):
            counts[i] = line[i] = line_of[i] = 0
        own_sum = joint_sum = 0.0
        for sample in by_signal:
            cell, current = np.uint32(bins[row, sample]), bins[0, sample]
            own_sum += steps[counts[cell]]
            counts[cell] += 1
            seen = line[cell] * (line_of[cell] == current)
            joint_sum += steps[seen]
            line[cell], line_of[cell] = seen + 1, current
        marginal[row], joint[row] = own_sum, joint_sum
