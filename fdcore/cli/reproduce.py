"""The command that runs the papers' experiments."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import fdcore
from fdcore.cli.evaluate import load_data
from fdcore.cli.shared import (
    Json,
    Scheduler,
    print_facts,
    print_json,
    print_table,
    working,
)
from fdcore.core.display import records
from fdcore.core.folders import write_file

if TYPE_CHECKING:
    from fdcore.papers.reproduction import Reproduction

PLOTLY_SCRIPT = "plotly.min.js"


def reproduce(
    names: Annotated[
        list[str] | None, typer.Argument(help="Experiments, or 'all'. Without one, list them.")
    ] = None,
    data: Annotated[
        str | None,
        typer.Option(help="A manifest, folder, zip or built-in name. Default: a simulated rig."),
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Shrink every budget.")] = False,
    seed: Annotated[int, typer.Option(help="Seeds every random choice.")] = 0,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A folder for CSV tables and figures.")
    ] = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Run the papers' experiments again: published, as published, and without leaks."""
    from fdcore.core.checks import check_choice
    from fdcore.papers.experiments import EXPERIMENTS

    if not names:
        columns = ("name", "paper", "title", "covers", "data", "cost")
        rows = [vars(entry) | {"data": entry.data_kind or "none"} for entry in EXPERIMENTS.values()]
        if as_json:
            print_json([{key: row[key] for key in (*columns, "description")} for row in rows])
        else:
            print_table(columns, ([row[key] for key in columns] for row in rows))
        return
    for name in names:
        check_choice("An experiment", name, [*EXPERIMENTS, "all"])
    names = list(EXPERIMENTS if "all" in names else dict.fromkeys(names))
    chosen = [EXPERIMENTS[name] for name in names]
    if data is not None and not any(experiment.data_kind for experiment in chosen):
        raise fdcore.InputError("These experiments use no recordings. Leave --data out.")
    if data is None and any(value is not None for value in options.values()):
        raise fdcore.InputError(
            "Options such as --sample-rate describe files. Name them with --data."
        )
    if output is not None:
        _make_folder(output)
    answers = []
    with working(scheduler):
        dataset = None if data is None else load_data(data, options)
        for experiment in chosen:
            recordings = dataset if experiment.data_kind else None
            answers.append(fdcore.reproduce(experiment.name, recordings, quick=quick, seed=seed))
            # Write the files before printing, which fails if the pipe or terminal has been closed.
            if output is not None:
                _write(answers[-1], output)
            if not as_json:
                _print_reproduction(answers[-1])
    if as_json:
        print_json([answer.to_dict() for answer in answers])
    elif output is not None:
        print(f"Tables and figures are in {output}.")


def _print_reproduction(reproduction: Reproduction) -> None:
    print_facts(reproduction.summary())
    print()
    for name, table in reproduction.tables.items():
        print(name)
        print_table(list(table), (list(map(_text, row.values())) for row in records(table)))


def _text(cell: object) -> object:
    return f"{cell:.5g}" if isinstance(cell, float) else "" if cell is None else cell


def _write(reproduction: Reproduction, output: Path) -> None:
    """Fill a folder named after the experiment. Its figures share one copy of plotly."""
    from plotly.offline import get_plotlyjs

    folder = output / reproduction.experiment.name
    _make_folder(folder)
    about = "".join(f"{name}: {fact}\n" for name, fact in reproduction.summary().items())
    write_file(folder / "about.txt", about)
    write_file(folder / PLOTLY_SCRIPT, get_plotlyjs())
    for name, table in reproduction.tables.items():
        fdcore.write_csv(table, folder / f"{_file_stem(name)}.csv")
    for name in reproduction.figure_names:
        figure = reproduction.plot(name).update_layout(template="plotly_white")
        page = figure.to_html(include_plotlyjs=PLOTLY_SCRIPT)
        write_file(folder / f"{_file_stem(name)}.html", page)


def _file_stem(name: str) -> str:
    spelled = name.lower().replace("α", "alpha").replace("γ", "gamma")
    return "-".join(re.findall("[a-z0-9]+", spelled))


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise fdcore.InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
