"""The `fdcore` command. Each command imports what it needs when it runs, so --help is quick."""

import io
import sys
from collections.abc import Callable
from typing import Any

import typer
from typer.core import TyperGroup

from fdcore.cli.app import app
from fdcore.cli.check import check
from fdcore.cli.compare import compare
from fdcore.cli.diagnose import diagnose
from fdcore.cli.evaluate import evaluate, train
from fdcore.cli.inspect import inspect
from fdcore.cli.reproduce import reproduce
from fdcore.cli.shared import with_file_options
from fdcore.cli.trend import trend
from fdcore.core.errors import FdcoreError

_COMMANDS: dict[str, Callable[..., None]] = {
    command.__name__: command
    for command in (app, inspect, evaluate, compare, train, diagnose, check, trend, reproduce)
}
_PLAIN: dict[str, Any] = {
    "add_completion": False,
    "pretty_exceptions_enable": False,
    "rich_markup_mode": None,
}


class _Commands(TyperGroup):
    """Builds a command only once it is chosen, since listing its options takes imports."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, _, rest = super().resolve_command(ctx, args)
        chosen = typer.Typer(**_PLAIN)
        chosen.command()(with_file_options(_COMMANDS[str(name)]))
        return name, typer.main.get_command(chosen), rest


commands = typer.Typer(
    cls=_Commands,
    help="Diagnose bearings, gearboxes and motors from vibration.",
    no_args_is_help=True,
    **_PLAIN,
)
for name, command in _COMMANDS.items():
    commands.command(name, help=command.__doc__)(lambda: None)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A Windows pipe cannot encode every character.
            stream.reconfigure(errors="backslashreplace")
    try:
        commands(prog_name="fdcore")
    except FdcoreError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
