"""Options and output that the commands have in common."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Annotated, Any

import typer

from fdcore.core.progress import Monitor

Json = Annotated[bool, typer.Option("--json", help="Print JSON instead of text.")]
SampleRate = Annotated[float | None, typer.Option(help="In Hz, for files that state none.")]
Channel = Annotated[
    str | None, typer.Option(help="A name, or an index from 0; join several with '|'.")
]
Scheduler = Annotated[
    str | None, typer.Option(help="The address of a Dask scheduler to run the work on.")
]


@contextmanager
def working(scheduler: str | None = None) -> Iterator[None]:
    """Draw progress bars on standard error, and use the cluster if one is named."""
    from fdcore.core.workers import cluster

    with Monitor(sys.stderr), cluster(scheduler) if scheduler else nullcontext():
        yield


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
