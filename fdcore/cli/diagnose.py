"""The command that applies a saved model."""

from pathlib import Path
from typing import Annotated

import typer

import fdcore
from fdcore.cli.shared import (
    Channel,
    Json,
    SampleRate,
    Scheduler,
    print_facts,
    print_json,
    working,
)


def diagnose(
    model: Annotated[Path, typer.Argument(help="A model saved by 'fdcore train'.")],
    files: Annotated[list[Path], typer.Argument(help="Recordings, or folders of them.")],
    sample_rate: SampleRate = None,
    channel: Channel = None,
    rpm: Annotated[float | None, typer.Option(help="The nominal shaft speed.")] = None,
    bearing: Annotated[
        str | None, typer.Option(help="A catalogue name, or elements/diameter/pitch.")
    ] = None,
    teeth: Annotated[str | None, typer.Option(help="Gear pairs, as in '32:96|48:80'.")] = None,
    tacho_channel: Annotated[str | None, typer.Option(help="The tachometer's channel.")] = None,
    pulses_per_turn: Annotated[float | None, typer.Option(help="Of the tachometer.")] = None,
    csv: Annotated[Path | None, typer.Option(help="Write a row a file here.")] = None,
    report: Annotated[Path | None, typer.Option(help="Write an HTML report here.")] = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Label new recordings. Exits with 1 if any file could not be diagnosed."""
    from fdcore.export.report import write_report
    from fdcore.export.tables import write_csv

    loaded = fdcore.load_model(model)
    with working(scheduler):
        batch = loaded.diagnose_all(
            files,
            sample_rate=sample_rate,
            channel=channel,
            rpm=rpm,
            bearing=bearing,
            teeth=teeth,
            tacho_channel=tacho_channel,
            pulses_per_turn=pulses_per_turn,
        )
    if as_json:
        print_json([outcome.record() for outcome in batch.outcomes])
    else:
        for outcome in batch.outcomes:
            print_facts(outcome.summary())
            print()
    if csv:
        write_csv(batch.table(), csv)
    if report:
        write_report(batch, report, model=loaded)
    if batch.failures:
        raise typer.Exit(1)
