"""A machine's state and the reasons for it, from three questions.

Is it bad now? Has it changed? Can its data be trusted? It is normal only if all three are clear.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, get_args

import numpy as np

from fdcore.condition import policy
from fdcore.condition.verdict import Reason, State
from fdcore.machinery.signatures import SIGNATURES
from fdcore.monitoring.baseline import decibels, least_noticed
from fdcore.monitoring.indicators import INDICATORS, title

if TYPE_CHECKING:
    from fdcore.monitoring.findings import Findings

STATES: tuple[State, ...] = get_args(State)


def decide(findings: Findings) -> tuple[State, list[Reason]]:
    scores, latest = findings.scores, findings.latest
    signs = [*_bad_now(findings), *_changes(findings), *_unrepaired(findings)]
    lately = [alarm.channel for alarm in findings.standing]
    lately += [channel for channel, _ in findings.showing]
    if lately and not signs:
        signs = [Reason("was high", channel=lately[0])]
    is_stopped = findings.plan.periods[-1].span and scores.stopped[-1]
    stopped = [Reason("now stopped")] if is_stopped else []
    if findings.standing:
        return "alarm", [*signs, *findings.doubts, *stopped]
    if findings.doubts:
        return "unreliable", [*findings.doubts, *signs]
    if signs:
        return "watch", [*signs, Reason("no alarm yet"), *stopped]
    if stopped:
        return "stopped", stopped
    if not latest or np.isnan([scores.joint[at] for at in latest.values()]).any():
        return "learning", [Reason("learning", fewest=policy.UNJUDGED + 1)]
    for channel, at in latest.items():
        if (margin := float(least_noticed(scores.margin[at]))) > policy.GRAVE_DB:
            return "learning", [Reason("limits too wide", channel=channel, margin=margin)]
    return "normal", [Reason("all clear")]


def _bad_now(findings: Findings) -> Iterator[Reason]:
    plan, zone = findings.plan, findings.zone
    if past := findings.past_limit():
        yield Reason("past limit", indicator=title(plan.limit_on), channels=past)
    if highest := findings.highest("velocity"):
        channel, velocity = highest
        is_high = findings.severities[findings.latest[channel]].in_scope
        is_high &= velocity > policy.VELOCITY_LIMIT
        if zone and zone.letter in "CD":
            yield Reason(f"zone {zone.letter}", zone=zone, velocity=velocity, channel=channel)
        elif is_high and not (plan.machine_class or plan.limit):
            yield Reason("high velocity", velocity=velocity, channel=channel)
    rotor = findings.faults.last and findings.faults.last.rotor.verdict
    for channel, line in findings.faults_shown().items():
        advice = SIGNATURES[line.fault].advice
        yield Reason("lines show", part=line.title, channel=channel, advice=advice)
        if rotor and rotor.label == line.fault:
            yield from (reason for reason in rotor.reasons if reason.kind == "fits too")


def _changes(findings: Findings) -> Iterator[Reason]:
    """Give the highest rise of each channel with an alarm, or else of each that is high."""
    scores, sources = findings.scores, [alarm.channel for alarm in findings.standing]
    high = [name for name, at in findings.latest.items() if scores.joint[at] >= 1]
    for name in [name for name in high if name in sources] or high:
        at = findings.latest[name]
        rises = scores.rise[at]
        column = np.nanargmax(np.where(rises >= scores.margin[at], rises, np.nan))
        kind = "risen alike" if scores.rose_alike(at) else "risen"
        kind = "risen too" if findings.faults_shown() else kind
        yield Reason(kind, rise=rises[column], channel=name, indicator=title(INDICATORS[column]))
    if not (high or sources) and scores.creep.max(initial=0) >= policy.LARGE_CHANGE_DB:
        channel, column = np.unravel_index(scores.creep.argmax(), scores.creep.shape)
        name, indicator = findings.history.channels[channel], title(INDICATORS[column])
        yield Reason("crept up", rise=scores.creep.max(), channel=name, indicator=indicator)


def _unrepaired(findings: Findings) -> Iterator[Reason]:
    """A new baseline must not take in the very rise that the repair was for.

    A rise of all bands alike is let go, since a new sensor or load explains it.
    """
    history, scores, period = findings.history, findings.scores, findings.plan.periods[-1]
    for alarm in findings.alarms:
        if period.chosen or not (alarm.repaired and alarm.rises):
            continue
        channel, indicator = history.channels.index(alarm.channel), next(iter(alarm.rises))
        last = history.names.index(alarm.cleared_recording or "")
        rises = scores.rise[: last + 1, channel, INDICATORS.index(indicator)]
        before = int(np.flatnonzero(rises >= policy.LEAST_RISE_DB).max(initial=0))
        levels = decibels(findings.levels[indicator][:, channel])
        since = levels[period.span][scores.joined[period.span, channel]]
        if since.size and not scores.rose_alike((before, channel)):
            fall = levels[before] - np.median(since)
            if fall < min(policy.LEAST_RISE_DB, rises[before] / 2):
                yield Reason("unrepaired", indicator=title(indicator), channel=alarm.channel)
                return


def caveats(findings: Findings) -> Iterator[Reason]:
    """Yield what limits the findings, without changing the state."""
    history, scores, latest = findings.history, findings.scores, findings.latest
    if history.times[0] is None:
        yield Reason("no times")
    for kind, marked in (("some untrusted", ~scores.trusted), ("some unlike", scores.unlike)):
        if marked.any():
            yield Reason(kind, count=int(marked.any(axis=1).sum()))
    if findings.plan.machine_class and latest and not (findings.zone or findings.doubts):
        yield Reason("no zone")
    if findings.state in ("normal", "learning") and latest and np.isnan(history.fact("rpm")[-1]):
        yield Reason("no speed")
    if latest and not findings.fault and (last := findings.faults.last) and last.suspected:
        yield Reason("lines suspected", parts=SIGNATURES[last.suspected].title)
    if findings.standing and not findings.fault:
        reading = history.readings[findings.last_running(findings.channel)]
        given = {"the speed": reading.rpm, "the bearing or teeth": reading.has_geometry}
        lacking = [name for name, fact in given.items() if not fact]
        yield Reason("unnamed for lack" if lacking else "unnamed", facts=lacking)
