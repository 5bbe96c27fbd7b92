"""The command that looks for faults with no model."""

from pathlib import Path
from typing import Annotated, Any

import typer

from fdcore.cli.findings import Csv, Files, Report, check_outputs, hand_over
from fdcore.cli.shared import Json, Scheduler, working


def check(
    files: Files,
    reference: Annotated[
        list[Path] | None,
        typer.Option(help="A recording, folder or manifest of the machine when it was sound."),
    ] = None,
    group: Annotated[
        int | None, typer.Option(help="For ISO zones: 1 (over 300 kW) or 2 (15 to 300 kW).")
    ] = None,
    mounting: Annotated[str | None, typer.Option(help="For ISO zones: rigid or flexible.")] = None,
    csv: Csv = None,
    report: Report = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Find bearing, gear and rotor faults with no model. Exits with 1 if a file cannot be read."""
    from fdcore.condition import checking

    check_outputs(csv, report)
    with working(scheduler):
        batch = checking.check(
            files, reference=reference or None, group=group, mounting=mounting, **options
        )
    hand_over(batch, csv, report, as_json=as_json)
