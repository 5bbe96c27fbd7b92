"""One machine's findings as rows: of the fleet, of its recordings, and of JSON."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from fdcore.data.times import time_text
from fdcore.machinery.signatures import SIGNATURES
from fdcore.monitoring.findings import Findings

if TYPE_CHECKING:
    import pandas as pd

UNNAMED = "The rest"


def fleet_row(findings: Findings) -> dict[str, Any]:
    history = findings.history
    return {
        "asset": history.asset,
        "state": findings.state,
        "reason": findings.reason,
        "fault": findings.fault,
        "zone": findings.zone and str(findings.zone),
        "change": findings.change(),
        "indicator": findings.indicator,
        "channel": history.channels[findings.channel] if history.channels else None,
        "date": history.times[history.readable[-1]] if history.channels else None,
    }


def fleet_text(findings: Findings) -> dict[str, str]:
    row = fleet_row(findings)
    return {
        "Machine": row["asset"] or UNNAMED,
        "State": row["state"],
        "Fault": SIGNATURES[row["fault"]].title if row["fault"] else "",
        "Zone": row["zone"] or "",
        "Change": "" if row["change"] is None else f"{row['change']:+.1f} dB",
        "Last reading": time_text(row["date"]),
        "Why": row["reason"],
    }


def as_dict(findings: Findings) -> dict[str, Any]:
    history, growth, velocity = findings.history, findings.growth(), findings.velocity()
    return fleet_row(findings) | {
        "reasons": [reason.kind for reason in findings.reasons],
        "recordings": len(history.names),
        "last_recording": history.names[-1],
        "stopped": np.array(history.names)[findings.scores.stopped].tolist(),
        "velocity": velocity and velocity[0],
        "past_limit": findings.past_limit(),
        "growth": growth and asdict(growth) | {"time_unit": history.elapsed()[1]},
        "advice": findings.advice,
        "notes": findings.notes,
    }


def recordings_table(findings: Findings) -> pd.DataFrame:
    import pandas as pd

    history, scores = findings.history, findings.scores
    at = index, channel = np.nonzero(history.rows >= 0)
    cases = {
        "stopped": scores.stopped[:, None],
        "alarm": findings.watch.in_alarm,
        "high": (findings.watch.steps > 0).any(axis=2),
        "baseline": scores.joined,
        "not judged": np.isnan(scores.joint),
    }
    statuses = np.select(list(cases.values()), list(cases), "normal")
    columns = {
        "asset": history.asset,
        "time": [history.times[position] for position in index.tolist()],
        "recording": np.array(history.names)[index],
        "channel": np.array(history.channels)[channel],
        "status": np.where(scores.trusted, statuses, scores.flaws)[at],
        "stopped": scores.stopped[index],
        "score": scores.joint[at],
        "condition": [history.points[position].reading.condition for position in index.tolist()],
        "rpm": history.fact("rpm")[index],
        "unit": np.array(history.units)[channel],
    }
    if findings.plan.machine_class:
        columns["zone"] = [zone and str(zone) for zone in findings.zones[at]]
    return pd.DataFrame(columns | {name: own[at] for name, own in findings.levels.items()})
