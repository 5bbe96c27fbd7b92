"""The lessons, read from their notebooks, with the parameters that they mark as controls.

A lesson is one notebook in `notebooks/`, listed in `COURSE`. A line such as
`rpm = 1800  # @control Speed: 600 to 3600 by 100` becomes a control, and so does a list after the
colon. The app reruns the cells that use the variable, so no cell may change an object of an earlier
one. A cell's last line may be a figure, table, result, drawing or `Path`.

An exercise's answer either says "With `rpm = 3000`, the lesson prints `179 Hz`", or holds a `pycon`
block. The tests check both kinds, that Jupyter and the app show the same, and that a committed
notebook holds no output.
"""

import ast
import functools
import json
import re
import symtable
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from fdcore.core.checks import check_choice
from fdcore.core.errors import InputError
from fdcore.ui.launch import app_folder

# Only these are ever run, whatever else lies in their folder.
COURSE = (
    "sampling-and-spectra",
    "bearing-faults",
    "rotor-faults",
    "first-diagnosis",
    "your-own-data",
    "watching-a-machine",
    "leaks",
    "vmd",
    "optimizers",
    "olgto-paper",
    "idbo-paper",
    "comparing-methods",
    "your-own-network",
)

# As in `rpm = 1800  # @control Speed: 600 to 3600 by 100`, or with a list after the colon.
_CONTROL = re.compile(r"^(\w+) = (.+?)(  # @control (.+?): (.+))$", re.MULTILINE)
_RANGE = re.compile(r"(\S+) to (\S+) by (\S+)")


@dataclass(frozen=True)
class Control:
    """A variable that a reader may set to one of its `options`."""

    name: str
    label: str
    default: Any
    options: tuple[Any, ...]

    def literal(self, value: object) -> str:
        """Return the lesson's own option as code, so that nothing a visitor sent is ever run."""
        if value not in self.options:
            raise InputError(f"{self.label} cannot be {value!r}.")
        option = self.options[self.options.index(value)]
        return json.dumps(option) if isinstance(option, str) else repr(option)


@dataclass(frozen=True)
class Cell:
    """Text, or code that `needs` the variables of the earlier cells at these positions."""

    source: str
    is_code: bool = False
    controls: tuple[Control, ...] = ()
    needs: tuple[int, ...] = ()

    def code(self, values: Mapping[str, object]) -> str:
        """Return the source, with its controls set to the values that are given by name."""
        literals = {
            control.name: control.literal(values.get(control.name, control.default))
            for control in self.controls
        }
        return _CONTROL.sub(lambda line: f"{line[1]} = {literals[line[1]]}{line[3]}", self.source)


@dataclass(frozen=True)
class Lesson:
    path: Path
    title: str
    cells: tuple[Cell, ...]

    @property
    def controls(self) -> dict[str, Control]:
        return {control.name: control for cell in self.cells for control in cell.controls}


@functools.cache
def load_lesson(name: str) -> Lesson:
    check_choice("The lesson", name, COURSE)
    return read_lesson(app_folder() / "notebooks" / f"{COURSE.index(name) + 1}-{name}.ipynb")


def read_lesson(path: Path) -> Lesson:
    cells: list[Cell] = []
    assigned: dict[int, set[str]] = {}
    for index, stored in enumerate(json.loads(path.read_bytes())["cells"]):
        source = "".join(stored["source"])
        if stored["cell_type"] != "code":
            cells.append(Cell(source))
            continue
        used = {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}
        direct = {earlier for earlier, names in assigned.items() if names & used}
        needs = direct.union(*(cells[earlier].needs for earlier in direct))
        controls = tuple(map(_control, _CONTROL.finditer(source)))
        cells.append(Cell(source, True, controls, tuple(sorted(needs))))
        symbols = symtable.symtable(source, path.name, "exec").get_symbols()
        assigned[index] = {symbol.get_name() for symbol in symbols if symbol.is_local()}
    title = cells[0].source.partition("\n")[0].removeprefix("# ")
    return Lesson(path, title, tuple(cells))


def _control(line: re.Match[str]) -> Control:
    name, default, _, label, listed = line.groups()
    if span := _RANGE.fullmatch(listed):
        low, high, step = map(Decimal, span.groups())
        listed = ", ".join(str(low + i * step) for i in range(int((high - low) / step) + 1))
    return Control(name, label, ast.literal_eval(default), ast.literal_eval(f"({listed},)"))
