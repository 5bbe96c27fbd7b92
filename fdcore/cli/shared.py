"""Options and output that the commands have in common."""

from __future__ import annotations

import inspect
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from fdcore.core.errors import InputError
from fdcore.core.progress import Monitor

Json = Annotated[bool, typer.Option("--json", help="Print JSON instead of text.")]
Scheduler = Annotated[
    str | None, typer.Option(help="The address of a Dask scheduler to run the work on.")
]


def with_file_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command that takes `**options` an option for each fact of a recording.

    One that takes `data` loads a data set, so it gets the pattern too.
    """
    signature = inspect.signature(command, eval_str=True)
    if "options" not in signature.parameters:
        return command
    from fdcore.data.manifest_columns import NUMBER_COLUMNS
    from fdcore.data.metadata import COLUMNS, LAYOUT, OPTIONS
    from fdcore.data.patterns import PATTERN_HELP

    helps = {"pattern": PATTERN_HELP} if "data" in signature.parameters else {}
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                (float if name in NUMBER_COLUMNS else str) | None,
                typer.Option(
                    help=text, rich_help_panel="Reading files" if name in LAYOUT else None
                ),
            ],
        )
        for name, text in (helps | {name: COLUMNS[name].help for name in OPTIONS}).items()
        if name not in signature.parameters
    ]
    kept = [
        parameter
        for parameter in signature.parameters.values()
        if parameter.kind is not parameter.VAR_KEYWORD
    ]
    command.__signature__ = signature.replace(parameters=kept + added)  # type: ignore[attr-defined]
    return command


@contextmanager
def working(scheduler: str | None = None) -> Iterator[None]:
    """Draw progress bars on standard error, and use the cluster if one is named."""
    from fdcore.core.workers import cluster

    with Monitor(sys.stderr), cluster(scheduler) if scheduler else nullcontext():
        yield


def check_output(path: Path, what: str, *suffixes: str) -> None:
    """Refuse, before any work is done, a name that `what` cannot or should not be saved under."""
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"A {what} file's name ends in {suffixes[0]}; got {path.name}.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to save the {what} in.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to save the {what} in.")


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_facts(facts: Mapping[str, str]) -> None:
    width = max(map(len, facts))
    for name, fact in facts.items():
        print(f"{name:<{width}}  {fact}")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(title, overflow="fold") for title in header), box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*map(str, row))
    # A pipe has no width to respect.
    width = None if sys.stdout.isatty() else 1000
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)
