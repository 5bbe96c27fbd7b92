"""Naming the fault behind an alarm, with as few of the slow physical checks as will do."""

from collections import Counter, deque
from contextlib import suppress
from functools import partial

import numpy as np

from fdcore.condition.checking import check_bearing, check_gears
from fdcore.core.errors import InputError
from fdcore.data.recording import Recording
from fdcore.machinery.bearings import FAULT_TITLES
from fdcore.monitoring.history import History
from fdcore.monitoring.indicators import bearing_line, shaft_impacts
from fdcore.monitoring.scores import Scores

# A clear finding is one vote, and a suspicion half of one. Among so many checks in a row, a fault
# needs so many votes.
CHECKS_COUNTED, VOTES_NEEDED = 4, 2
# While the checks find nothing, each waits this share longer than all before it.
BACKING_OFF = 0.25
# A line that was as high in the baseline is not what changed.
RISEN_SHARE = 0.75


def name_fault(
    history: History, scores: Scores, channel: int, span: range
) -> tuple[str | None, int | None]:
    """Return the first fault that several recordings agree on, and where they first do."""
    lines = [name for name in history.indicators if _is_fault_line(name)]
    columns = [history.indicators.index(name) for name in lines]
    has_risen = (
        scores.rise[:, channel, columns] / scores.margin[:, channel, columns]
    ) >= RISEN_SHARE
    recent, due = deque[Counter[str]](maxlen=CHECKS_COUNTED), 0.0
    for count, index in enumerate(index for index in span if has_risen[index].any()):
        if count < due:
            continue
        point, row = history.points[index], int(history.rows[index, channel])
        findings = []
        with suppress(InputError):  # A check that cannot be made names nothing.
            findings = point.ask(("faults", row), partial(_findings, row, point.reading.rpm or 0))
        risen = [lines[one] for one in np.flatnonzero(has_risen[index])]
        recent.append(Counter({fault: vote for line, fault, vote in findings if line in risen}))
        for fault, votes in sum(recent, Counter()).most_common(1):
            if votes >= VOTES_NEEDED:
                return fault, index
        due = 0 if recent[-1] else int((1 + BACKING_OFF) * count) + 1
    return None, None


def _is_fault_line(indicator: str) -> bool:
    return indicator in map(bearing_line, FAULT_TITLES) or indicator.endswith(" impacts")


def _findings(row: int, rpm: float, recording: Recording) -> list[tuple[str, str, float]]:
    """Return each fault that the checks see, with the indicator that follows it and its vote."""
    x, machine, found = recording.signals[row], recording.machine, []
    run = {"sample_rate": recording.sample_rate, "rpm": rpm, "tachometer": recording.tachometer}
    if machine.bearing:
        bearing = check_bearing(x, bearing=machine.bearing, gears=machine.gears, **run)  # type: ignore[arg-type]
        if fault := bearing.fault or bearing.suspected:
            found.append((bearing_line(fault), fault, 1.0 if bearing.fault else 0.5))
    if machine.gears:
        gears = check_gears(x, gears=machine.gears, **run)  # type: ignore[arg-type]
        if (shaft := gears.shaft) is not None:
            found.append((shaft_impacts(shaft), f"gear on the {gears.shafts[shaft].name}", 1.0))
    return found
