"""The shaft speed of a recording and of its windows."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fdcore.core.checks import Floats, Ints
from fdcore.data.dataset import Entry
from fdcore.data.recording import Recording
from fdcore.machinery.speed import shaft_speeds

if TYPE_CHECKING:
    from fdcore.pipeline.windows import WindowPlan


def recording_rpm(recording: Recording) -> float | None:
    """Return the mean speed by the tachometer if there is one, else the nominal or tracked one."""
    if recording.tachometer is None:
        speed = recording.speed if recording.machine.rpm_range else None
        return speed.mean if speed else recording.machine.rpm
    mean = _speeds(recording, np.array([0]), recording.signals.shape[-1])
    return None if mean is None else 60 * float(mean[0])


class WindowSpeeds(NamedTuple):
    hertz: Floats | None
    """The shaft's mean speed during each window, if it is known."""
    turns: Floats | None = None
    """The shaft's angle at every sample, where a changing speed was tracked in the vibration."""


def window_speeds(recording: Recording, prepared: Floats, plan: WindowPlan) -> WindowSpeeds:
    starts = plan.starts(prepared.shape[-1])
    if recording.tachometer is None:
        # From the prepared signal, so that noise added for a test hinders this step too.
        heard = replace(
            recording,
            signals=prepared,
            metadata=replace(recording.metadata, sample_rate=plan.sample_rate),
        )
        if not (heard.machine.rpm_range and heard.speed):
            return WindowSpeeds(_speeds(heard, starts, plan.length))
        turns = heard.speed.turns(prepared.shape[-1], plan.sample_rate)
        hertz = (turns[starts + plan.length - 1] - turns[starts]) * plan.sample_rate
        return WindowSpeeds(hertz / (plan.length - 1), None if heard.speed.is_steady else turns)
    scale = recording.signals.shape[-1] / prepared.shape[-1]
    starts = (starts * scale).astype(np.int64)
    return WindowSpeeds(_speeds(recording, starts, int(plan.length * scale)))


def _speeds(recording: Recording, starts: Ints, length: int) -> Floats | None:
    assert recording.sample_rate is not None
    return shaft_speeds(
        recording.signals[0],
        sample_rate=recording.sample_rate,
        machine=recording.machine,
        tachometer=recording.tachometer,
        starts=starts,
        length=length,
    )


def entry_rpm(entry: Entry) -> float:
    """Return the speed of an entry that `has_speed`."""
    rpm = entry.machine.rpm or recording_rpm(entry.load())
    assert rpm is not None
    return rpm
