"""The lines of each fault over time, from the evidence that `check` answers from."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from fdcore.condition import policy
from fdcore.condition.evidence import measure_evidence
from fdcore.condition.reference import Reference, Slope
from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import InputError
from fdcore.core.progress import check_cancelled
from fdcore.data.recording import Recording
from fdcore.machinery.signatures import SIGNATURES
from fdcore.monitoring.baseline import Mask, decibels, margins
from fdcore.monitoring.history import History
from fdcore.monitoring.indicators import BANDS
from fdcore.monitoring.scores import Scores

# The evidence costs ten times what the indicators do, so it is measured only where it matters: in
# a machine's first recordings and its last, at intervals, and wherever something stands out.
FIRST_EXAMINED, QUIET_INTERVAL = 2, 50
# Once something has stood out for long, one recording in so many will do.
LASTING_INTERVAL = 4
# So many of a baseline's first recordings tell how high the lines of a healthy machine are.
HEALTHY_EXAMINED = 6


class Line(NamedTuple):
    """One comb of a fault in `SIGNATURES`."""

    fault: str
    place: str

    @property
    def title(self) -> str:
        return SIGNATURES[self.fault].title + (f", {self.place}" if self.place else "")

    @property
    def indicator(self) -> str:
        return f"{SIGNATURES[self.fault].title} line" + (f" ({self.place})" if self.place else "")

    @property
    def has_unit(self) -> bool:
        """A line in the envelope is measured by its depth of modulation."""
        return SIGNATURES[self.fault].shows_in == "spectrum"


class Sighting(NamedTuple):
    """A line in one recording. One that is `named` needs no baseline; one that is `seen` does."""

    amplitude: float
    seen: bool
    named: bool


@dataclass(frozen=True, eq=False)
class Faults:
    """The arrays are (recordings, channels, lines), with NaN where a line was not measured."""

    lines: list[Line]
    amplitudes: Floats
    excess: Floats
    """The dB by which a line is past its limit."""
    seen: Mask
    shown: Mask
    """Where a line names its fault."""
    scheduled: Mask
    """The recordings that were examined for a reason that later ones can neither give nor take."""
    quiet: Mask
    """The recordings in which nothing stood out, nor had of late."""

    def suspects(self, index: int, channel: int) -> list[Line]:
        """Return the lines that `check` would suspect in one recording."""
        lines = compress(self.lines, self.seen[index, channel])
        return [line for line in lines if not SIGNATURES[line.fault].in_healthy]


def follow_faults(history: History, scores: Scores) -> Faults:
    """Examine the recordings that matter, and tell in which a fault shows."""
    is_fresh = (history.rows >= 0) & ~np.isin(scores.flaws, ["flat", "copy"])
    usable = np.flatnonzero(is_fresh.any(axis=1) & ~scores.stopped & (history.fact("rpm") > 0))
    is_high = scores.joint >= 1
    is_odd = np.any(is_high | is_fresh & ~scores.trusted, axis=1)
    found: dict[int, list[dict[Line, Sighting]]] = {}

    def examine(index: int) -> bool:
        check_cancelled()
        if index not in found:
            found[index] = history.points[index].ask(("lines", list(SIGNATURES)), _sightings)
        return any(sighting.named for own in found[index] for sighting in own.values())

    scheduled, quiet = np.zeros((2, len(history.points)), bool)
    streak, last_named, n_seen = 0, -np.inf, Counter[int]()
    for position, index in enumerate(usable.tolist()):
        quiet[index] = not is_odd[index] and position - last_named > policy.SUSTAINED
        streak = 0 if quiet[index] else streak + 1
        n_seen[scores.baselines[index].max()] += 1
        is_first = n_seen[scores.baselines[index].max()] <= FIRST_EXAMINED
        interval = 1 if streak <= policy.SUSTAINED else LASTING_INTERVAL
        scheduled[index] = is_first or position % (interval if streak else QUIET_INTERVAL) == 0
        if (scheduled[index] or index == usable[-1]) and examine(index):
            last_named = position

    tracks = []
    for channel, baselines in enumerate(scores.baselines.T):
        for baseline in np.unique(baselines[is_high[:, channel]]):
            own = usable[(baselines[usable] == baseline) & ~scores.unlike[usable, channel]]
            healthy = own[scores.joined[own, channel]][:HEALTHY_EXAMINED]
            if len(healthy) == HEALTHY_EXAMINED:
                tracks.append((channel, healthy, own[own > healthy[-1]]))
                list(map(examine, healthy.tolist()))

    lines = list(dict.fromkeys(line for rows in found.values() for own in rows for line in own))
    table = np.full((3, *history.rows.shape, len(lines)), np.nan)
    for index, rows in found.items():
        for channel in np.flatnonzero(is_fresh[index]).tolist():
            for line, sighting in rows[history.rows[index, channel]].items():
                table[:, index, channel, lines.index(line)] = sighting
    amplitudes, seen, named = table[0], table[1] > 0, table[2] > 0
    has_unit = np.array([line.has_unit for line in lines], bool)
    amplitudes[..., has_unit] *= history.scales[..., None]
    excess = _excess(history, decibels(amplitudes), has_unit, tracks if lines else [])
    # A fault stirs the lines of others, so only the one that has risen most is named.
    may_name = seen & (is_high & scores.trusted & ~named.any(axis=2))[..., None]
    risen = np.where(may_name & (excess >= 0), excess, -1)
    shown = named | (risen >= 0) & (risen == risen.max(axis=2, keepdims=True, initial=0))
    return Faults(lines, amplitudes, excess, seen, shown, scheduled, quiet)


def _sightings(recording: Recording) -> list[dict[Line, Sighting]]:
    by_name: dict[str, dict[Line, Sighting]] = {name: {} for name in recording.channel_names}
    with suppress(InputError):  # A check that cannot be made names nothing.
        for name, channel in measure_evidence(recording).channels.items():
            for fault, families in channel.measured.items():
                is_candidate = SIGNATURES[fault].in_healthy and not channel.suspected
                for family in families:
                    strong = family.strength in ("moderate", "clear")
                    seen = strong and (is_candidate or fault == channel.suspected)
                    sighting = Sighting(family.amplitude, seen, strong and fault == channel.fault)
                    by_name[name][Line(fault, family.comb.place)] = sighting
    return [by_name[name] for name in recording.channel_names]


def _excess(
    history: History, levels: Floats, has_unit: Mask, tracks: list[tuple[int, Ints, Ints]]
) -> Floats:
    """Return the dB by which each line is past its limit, both in itself and against the bands.

    A load could raise either alone. A track is a channel, its healthy recordings, and later ones.
    """
    bands = np.ma.masked_invalid(decibels(history.values[..., -len(BANDS) :])).mean(axis=2)
    both = np.concatenate([levels, levels - has_unit * bands.filled(0)[..., None]], axis=2)
    speeds, excess = decibels(history.fact("rpm"))[:, None], np.full(levels.shape, np.nan)
    for channel, healthy, later in tracks:
        reference = Reference.fit(
            both[healthy, channel],
            speeds[healthy],
            slopes=[Slope(0, policy.SPEED_DOUBT)],
            typical_scatter=policy.TYPICAL_SCATTER_DB,
            winsorised=policy.WINSORISED,
        )
        past = both[later, channel] - reference.expected(speeds[later])
        past -= margins(reference, speeds[later], policy.HEALTHY_CHANCE / len(SIGNATURES))
        excess[later, channel] = np.minimum(*np.split(past, 2, axis=1))
    return excess
