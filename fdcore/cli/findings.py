"""The options and the output of the commands that judge a batch of files."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import fdcore
from fdcore.cli.shared import check_output, print_facts, print_json

if TYPE_CHECKING:
    from fdcore.condition.checking import Checks
    from fdcore.models.diagnosis import Diagnoses

Files = Annotated[
    list[Path], typer.Argument(help="Recordings, folders, or manifests, which need no labels.")
]
Csv = Annotated[Path | None, typer.Option(help="Write a row a file here.")]
Report = Annotated[Path | None, typer.Option(help="Write an HTML report here.")]


def check_outputs(csv: Path | None, report: Path | None) -> None:
    """Only earlier findings are written over: any other CSV file may well be a recording."""
    from fdcore.data.batch import holds_findings
    from fdcore.data.files import File

    if report:
        check_output(report, "report", ".html", ".htm")
    if csv:
        check_output(csv, "table")
        if (
            csv.is_file()
            and csv.stat().st_size
            and not holds_findings(File(csv.name, csv).read(100))
        ):
            raise fdcore.InputError(
                f"--csv would write over {csv}, which holds no earlier findings. Give a new name."
            )


def hand_over(
    batch: Checks | Diagnoses,
    csv: Path | None,
    report: Path | None,
    *,
    as_json: bool,
    model: fdcore.Model | None = None,
) -> None:
    # The files come first, so that a closed pipe or terminal cannot cost them.
    if csv:
        fdcore.write_csv(batch, csv)
    if report:
        fdcore.write_report(batch, report, model=model)
    if as_json:
        print_json([outcome.to_dict() for outcome in batch.outcomes])
    else:
        for outcome in batch.outcomes:
            print_facts(outcome.summary())
            print()
        if len(batch.outcomes) > 1:
            print(*batch.headlines(), sep="\n")
    if batch.failures:
        raise typer.Exit(1)
