"""The velocity of a rotor's lines: whether they have risen, and which fault they point to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fdcore.condition import policy
from fdcore.condition.reference import Reference
from fdcore.condition.verdict import Reason, Verdict
from fdcore.condition.wording import TELLING_APART
from fdcore.core.checks import Floats
from fdcore.data.spectrum import converted
from fdcore.machinery.lines import MAINS
from fdcore.machinery.signatures import SIGNATURES

if TYPE_CHECKING:
    from fdcore.condition.evidence import Evidence


class RotorLines(NamedTuple):
    """The rotor's lines: each one's fault and order, and its RMS velocity on each channel."""

    faults: NDArray[np.str_]
    orders: Floats
    velocities: Floats


def lines_of(evidence: Evidence, *, noise_too: bool = False) -> RotorLines | None:
    """A line that does not stand out is 0, unless the noise in its place is wanted."""
    channels = list(evidence.channels.values())
    measured = [channel for channel in channels if channel.order_spectrum]
    if not measured or measured[0].speed.source == "doubt":
        return None
    faults, orders = [], []
    rotor_faults = [fault for fault in measured[0].measured if SIGNATURES[fault].lead]
    for fault in rotor_faults:
        for family in measured[0].measured[fault]:
            faults += [fault] * len(family.heights)
            orders += [family.comb.order * tooth for tooth in SIGNATURES[fault].teeth]
    velocities = np.zeros((len(channels), len(orders)))
    for row, channel, unit in zip(velocities, channels, evidence.units, strict=True):
        if channel.order_spectrum:
            families = [family for fault in rotor_faults for family in channel.measured[fault]]
            heights = np.concatenate([family.heights for family in families]) / np.sqrt(2)
            heights *= np.concatenate([family.seen for family in families]) | noise_too
            row[:], _ = converted(
                heights, np.multiply(orders, channel.speed.hertz), unit, "velocity"
            )
    return RotorLines(np.array(faults), np.array(orders), velocities)


def sound_levels(evidence: Evidence) -> Floats | None:
    """Return what `judge_rise` needs of a sound recording: velocities as (channels, lines)."""
    lines = lines_of(evidence, noise_too=True)
    return lines.velocities if lines else None


def judge_rise(evidence: Evidence, sound: Sequence[ArrayLike]) -> Verdict | None:
    """Judge the lines that have risen above the `sound_levels` of the same machine and speed."""
    lines = lines_of(evidence)
    known = np.array(
        [levels for levels in sound if lines and np.shape(levels) == lines.velocities.shape]
    )
    if lines is None or not known.size:
        return None
    # A line that the reference lacks rises from its noise, not from nothing.
    floor = np.median(known, axis=(0, 2))[:, None] + np.finfo(float).tiny
    levels = 20 * np.log10(np.maximum([*known, lines.velocities], floor))
    *usual, now = levels.reshape(len(levels), -1)
    reference = Reference.fit(usual, least_scatter=policy.RISEN_DB / 3)
    risen = lines.velocities * (reference.deviations(now) >= 3).reshape(lines.velocities.shape)
    before = np.linalg.norm(known, axis=2).mean(axis=0)
    risen[(np.linalg.norm(risen, axis=1) < policy.LEAST_RISE * before) | (before == 0)] = 0
    if not risen.any():
        return None
    channel, line = divmod(int(risen.argmax()), risen.shape[1])
    total = np.linalg.norm(risen, axis=1).max()
    verdict = judge_lines(lines._replace(velocities=risen), total, evidence, Reason("has risen"))
    # A change of load also moves single lines, so without a cause all of them must have risen.
    overall = 20 * np.log10(np.linalg.norm(lines.velocities[channel]) / before[channel])
    if not verdict.label and overall < policy.RISEN_DB:
        return None
    rise, name = (now - reference.centre)[risen.argmax()], evidence.channel_names[channel]
    reason = Reason("over reference", order=lines.orders[line], rise=rise, channel=name)
    return replace(verdict, reasons=(reason, *verdict.reasons))


def judge_lines(
    lines: RotorLines, total: float, evidence: Evidence, unexplained: Reason
) -> Verdict:
    """Name the fault whose lines lead on the worst channel, and any other that they also fit."""
    faults, orders = lines.faults, lines.orders
    heights = lines.velocities[np.linalg.norm(lines.velocities, axis=1).argmax()].copy()
    if evidence.machine.blades:
        heights[(orders % evidence.machine.blades == 0) & (faults != "blades")] = 0
    # A resonance or unlisted blades raise one or two high harmonics, and looseness a row of them.
    row = np.flatnonzero((faults == "looseness") & (orders % 1 == 0))
    heights[row[np.argsort(heights[row])[-2:]]] = 0
    merits = {
        str(fault): float(np.linalg.norm(heights[faults == fault])) / SIGNATURES[fault].lead
        for fault in dict.fromkeys(faults)
    }
    first = max(merits, key=merits.__getitem__)
    if np.linalg.norm(heights) < policy.EXPLAINED * total:
        return Verdict("abnormal", unexplained, (Reason("no rotor cause"),))
    order = orders[(heights * (faults == first)).argmax()]
    causes = [fault for fault in merits if merits[fault] > policy.SECOND_CAUSE * merits[first]]

    axial = _axial_share(lines, evidence.directions) if order in (1, 2) else None
    is_axial = axial is not None and axial > policy.AXIAL_SHARE
    if first == "unbalance" and is_axial:
        first = "misalignment"
    elif first == "unbalance" and axial is None:
        causes.append("misalignment")
    elif first == "misalignment" and not is_axial:
        # A two-pole motor's electrical line lies too close to the second harmonic to be told apart.
        hertz = evidence.channels[evidence.channel].speed.hertz
        is_two_pole = any(0 <= 1 - hertz / mains < policy.MOTOR_SLIP for mains in MAINS)
        causes.append("electrical" if is_two_pole else "looseness")

    title, advice = SIGNATURES[first].title, SIGNATURES[first].advice
    others = [fault for fault in dict.fromkeys(causes) if fault != first]
    if others:
        advice = f"{advice} {TELLING_APART.get(first, '')}"
    reasons = [Reason("rotor lines", part=title, order=order, advice=advice)]
    if axial is not None:
        reasons.append(Reason("axial", share=axial))
    titles = [SIGNATURES[fault].title for fault in others]
    for fault, other in zip(others, titles, strict=True):
        reasons.append(Reason("fits too", part=other, advice=TELLING_APART.get(fault, "")))
    return Verdict("fault", Reason("causes", names=[title, *titles]), tuple(reasons), first)


def _axial_share(lines: RotorLines, directions: Sequence[str]) -> float | None:
    """Return the first two harmonics along the shaft against across it, if both were measured."""
    sizes = np.linalg.norm(lines.velocities[:, np.isin(lines.orders, (1, 2))], axis=1)
    is_axial = np.equal(directions, "axial")
    is_radial = np.not_equal(directions, "") & ~is_axial
    if not is_axial.any():
        return None
    return float(sizes[is_axial].max() / max(sizes[is_radial].max(initial=0), sizes.max() / 10))
