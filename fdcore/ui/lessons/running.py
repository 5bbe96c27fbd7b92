"""Running one cell of a lesson, on the variables of the cells that it needs."""

import ast
import io
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from fdcore.core.errors import InputError


@dataclass(frozen=True, eq=False)
class CellRun:
    """What a cell printed, the value of its last line, and the variables that it set."""

    printed: str
    value: Any
    variables: dict[str, Any]


def run_cell(code: str, earlier: Iterable[CellRun]) -> CellRun:
    """Run a lesson's own code in a namespace of its own, which leaves `earlier` as it is."""
    printed = io.StringIO()
    # Redirecting stdout would mix up the visitors, whose cells run side by side.
    given: dict[str, Any] = {"__name__": "__main__", "print": partial(print, file=printed)}
    for run in earlier:
        given |= run.variables
    namespace = dict(given)
    module = ast.parse(code)
    last = ast.Expression(ast.Constant(None))
    if isinstance(ending := module.body[-1], ast.Expr):
        last.body = ending.value
        module.body.pop()
    try:
        exec(compile(module, "<lesson>", "exec"), namespace)
        value = eval(compile(ast.fix_missing_locations(last), "<lesson>", "eval"), namespace)
    except ModuleNotFoundError as error:
        raise InputError(f"This lesson needs {error.name}, which is not installed.") from error
    variables = {
        name: variable
        for name, variable in namespace.items()
        if name not in given or variable is not given[name]
    }
    return CellRun(printed.getvalue(), value, variables)
