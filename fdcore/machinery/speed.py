"""The speed of the input shaft, from a tachometer or refined from a nominal value."""

import numpy as np

from fdcore.core.checks import Floats, Ints, as_signal, check_positive
from fdcore.core.errors import InputError
from fdcore.machinery.machine import Machine, Tachometer


def shaft_speeds(
    signal: Floats,
    *,
    sample_rate: float,
    machine: Machine,
    tachometer: Tachometer | None,
    starts: Ints,
    length: int,
) -> Floats | None:
    """Return the mean speed in Hz of each window [start, start + length) of a 1-D signal."""
    if tachometer is not None:
        turns = shaft_turns(tachometer)
        last = np.minimum(starts + length, len(turns)) - 1
        return (turns[last] - turns[starts]) / (last - starts) * sample_rate
    if machine.rpm is None:
        return None
    return np.full(len(starts), machine.rpm / 60)


def shaft_turns(tachometer: Tachometer) -> Floats:
    """Return the shaft's angle in turns at every sample."""
    pulses_per_turn = check_positive("pulses_per_turn", tachometer.pulses_per_turn)
    x = as_signal(tachometer.signal, name="The tachometer")
    middle = (x.min() + x.max()) / 2
    edges = np.flatnonzero((x[:-1] < middle) & (x[1:] >= middle))
    if len(edges) < 2:
        raise InputError("The tachometer has fewer than two pulses. Check tacho_channel.")
    samples = np.arange(len(x))
    pulses = np.interp(samples, edges, np.arange(len(edges)))
    pulses += np.minimum(samples - edges[0], 0) / (edges[1] - edges[0])
    pulses += np.maximum(samples - edges[-1], 0) / (edges[-1] - edges[-2])
    return pulses / pulses_per_turn
