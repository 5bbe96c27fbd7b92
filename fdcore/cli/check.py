"""The command that looks for faults with no model."""

from typing import Any

from fdcore.cli.findings import Csv, Files, Report, check_outputs, hand_over
from fdcore.cli.shared import Json, Scheduler, working


def check(
    files: Files,
    csv: Csv = None,
    report: Report = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Find bearing and gear faults with no model. Exits with 1 if any file could not be read."""
    from fdcore.condition import checking

    check_outputs(csv, report)
    with working(scheduler):
        batch = checking.check(files, **options)
    hand_over(batch, csv, report, as_json=as_json)
