"""The command that watches machines."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import fdcore
from fdcore.cli.shared import Json, check_output, print_facts, print_json, print_table, working
from fdcore.core.errors import InputError

if TYPE_CHECKING:
    from fdcore.monitoring.trend import Trend

EXIT_STATUSES = {"alarm": 3, "unreliable": 4, "watch": 5, "learning": 6, "stopped": 7, "normal": 0}


def trend(
    recordings: Annotated[
        str, typer.Argument(help="A folder, zip or manifest with no labels, or simulated-plant.")
    ],
    baseline: Annotated[
        str, typer.Option(help="How many first recordings may form it, or FIRST..LAST.")
    ] = "20",
    group: Annotated[
        int | None, typer.Option(help="For ISO zones: 1 over 300 kW, 2 from 15 to 300 kW.")
    ] = None,
    mounting: Annotated[str | None, typer.Option(help="For ISO zones: rigid or flexible.")] = None,
    limit: Annotated[float | None, typer.Option(help="The level at which you would stop.")] = None,
    limit_on: Annotated[str, typer.Option(help="The indicator that the limit is on.")] = "rms",
    repaired: Annotated[
        list[str] | None, typer.Option(help="The date of a repair, which starts a new baseline.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", help="A manifest's column for one machine, as in pump:limit=4.5."),
    ] = None,
    show: Annotated[str | None, typer.Option(help="Print this machine's details too.")] = None,
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="For dates like 03/04/2024.")
    ] = None,
    same_machine: Annotated[
        bool | None,
        typer.Option("--same-machine/--other-machines", help="For folders like archive and new."),
    ] = None,
    pattern: Annotated[str | None, typer.Option(help="Facts in names, as in {asset}/*.")] = None,
    report: Annotated[Path | None, typer.Option(help="Write an HTML report here.")] = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Watch machines over time.

    The exit status tells the worst state: 3 alarm, 4 unreliable, 5 watch, 6 learning, 7 stopped.
    If all are normal it is 0, or 1 if a file was left out.
    """
    if report:
        check_output(report, "report", ".html", ".htm")
    options |= {"group": group, "mounting": mounting, "limit": limit, "limit_on": limit_on}
    options |= {"day_first": day_first, "same_machine": same_machine, "pattern": pattern}
    options |= {"baseline": baseline, "repaired": repaired, "assets": _by_asset(settings or [])}
    with working():
        watched = fdcore.trend(recordings, **options)
    if report:
        fdcore.write_report(watched, report)
    if as_json:
        print_json(watched.to_dict())
    else:
        _print(watched, show)
    raise typer.Exit(EXIT_STATUSES[watched.state] or int(bool(watched.failures)))


def _by_asset(settings: list[str]) -> dict[str, dict[str, str]]:
    assets = defaultdict[str, dict[str, str]](dict)
    for setting in settings:
        target, _, value = setting.partition("=")
        asset, colon, name = target.rpartition(":")
        if not (colon and value):
            raise InputError(f"--set takes MACHINE:COLUMN=VALUE; got {setting!r}.")
        assets[asset][name.replace("-", "_")] = value
    return dict(assets)


def _print(watched: Trend, show: str | None) -> None:
    findings, is_plant = watched.asset(show), len(watched.assets) > 1
    if is_plant:
        rows = watched.overview()
        print_table(list(rows[0]), [list(row.values()) for row in rows])
    print_facts(watched.summary())
    details = [alarm.summary() for alarm in findings.alarms if show or not is_plant]
    if show and is_plant:
        details = [findings.summary(), *({"Note": note} for note in findings.notes), *details]
    for facts in details + [failure.summary() for failure in watched.unused]:
        print()
        print_facts(facts)
