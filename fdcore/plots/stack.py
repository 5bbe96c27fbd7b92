"""Rows of small panels, written as plain dictionaries.

Sliders redraw these, so plotly is spared the validation that would take most of the time.
The tests validate them. That switch is private to plotly, so pyproject.toml caps its version.
"""

from typing import Any

import plotly.graph_objects as go

from fdcore.core.checks import Floats
from fdcore.plots.style import NEUTRAL, finish, thinned_line

# Rows shrink, within these heights, to keep the figure on a laptop's screen.
ROOM, LOWEST_ROW, HIGHEST_ROW = 400, 44, 170
ROW_GAP = 0.16
MARK = {"color": NEUTRAL, "width": 1, "dash": "dot"}
LETTER_WIDTH, TICKS_WIDTH, NOTE_WIDTH, HEADING_HEIGHT, LINE_HEIGHT = 6, 52, 80, 40, 16


class Stack:
    """Named rows of panels. The panels of a column share their x axis."""

    def __init__(self, names: list[str], columns: dict[str, tuple[float, float]]) -> None:
        self.names, self.n_columns = names, len(columns)
        self.lines: list[dict[str, Any]] = []
        longest = max(len(line) for name in names for line in name.split("<br>"))
        self.margin = {
            "l": LETTER_WIDTH * longest + TICKS_WIDTH,
            "r": 10,
            "t": HEADING_HEIGHT,
            "b": 46,
            "pad": 2,
        }
        self.layout: dict[str, Any] = {"showlegend": False, "shapes": [], "annotations": []}
        n_rows = len(names)
        for column, (title, domain) in enumerate(columns.items()):
            x_axis, lowest = self._axes(n_rows - 1, column)
            self.layout[f"xaxis{x_axis[1:]}"] = {
                "title": {"text": title, "standoff": 12},
                "domain": domain,
                "anchor": lowest,
                "zeroline": False,
                "automargin": False,
            }
            for row in range(n_rows):
                self.layout[f"yaxis{self._axes(row, column)[1][1:]}"] = {
                    "domain": (1 - (row + 1 - ROW_GAP) / n_rows, 1 - row / n_rows),
                    "anchor": x_axis,
                    "nticks": 3,
                    "tickfont": {"size": 10},
                    "exponentformat": "e",
                    "zeroline": False,
                    "showgrid": False,
                    # Measuring each axis's labels would make plotly lay the figure out again.
                    "automargin": False,
                }

    def add_line(
        self, row: int, column: int, values: Floats, x0: float, dx: float, line_colour: str
    ) -> None:
        x_axis, y_axis = self._axes(row, column)
        line = thinned_line(values, x0=x0, dx=dx).to_plotly_json()
        line["line"]["color"] = line_colour
        self.lines.append(line | {"xaxis": x_axis, "yaxis": y_axis, "name": self.names[row]})

    def set_range(self, row: int, column: int, low: float, high: float) -> None:
        self.layout[f"yaxis{self._axes(row, column)[1][1:]}"]["range"] = (low, high)

    def add_mark(self, column: int, x: float, *, row: int | None = None) -> None:
        """Draw a vertical line through one panel, or through the whole column."""
        x_axis, y_axis = self._axes(row or 0, column)
        reach = "paper" if row is None else f"{y_axis} domain"
        foot = ROW_GAP / len(self.names) if row is None else 0
        place = {"xref": x_axis, "x0": x, "x1": x, "yref": reach, "y0": foot, "y1": 1}
        self.layout["shapes"].append({"type": "line", "line": MARK} | place)

    def add_named_marks(self, column: int, marks: list[tuple[str, float]]) -> None:
        """Mark places from left to right. Each name has a line to itself, so none can overprint."""
        self.margin["t"] = max(HEADING_HEIGHT, LINE_HEIGHT * (len(marks) + 2))
        for level, (name, x) in enumerate(reversed(marks)):
            self.add_mark(column, x)
            stem = {"showarrow": True, "arrowhead": 0, "arrowwidth": 1, "arrowcolor": NEUTRAL}
            self.add_heading(
                name, x=x, xref=self._axes(0, column)[0], xanchor="left", borderpad=0, ax=0,
                ay=-1 - LINE_HEIGHT * level, font={"size": 12}, **stem,
            )  # fmt: skip

    def add_heading(self, text: str, **place: Any) -> None:
        above = {"xref": "paper", "xanchor": "center", "yref": "paper", "y": 1, "yanchor": "bottom"}
        self.layout["annotations"].append({"text": text, "showarrow": False} | above | place)

    def add_note(self, row: int, text: str) -> None:
        self.margin["r"] = NOTE_WIDTH
        self._beside(row, text, x=1, xshift=6)

    def figure(self) -> go.Figure:
        for row, name in enumerate(self.names):
            self._beside(row, name, x=0, xshift=-self.margin["l"])
        figure = go.Figure(self.lines, self.layout, _validate=False)
        # Later edits need validation, which is also what looks up a template's name.
        for part in (figure, figure.layout, *figure.data):
            part._validate = True
        n_rows = len(self.names)
        row_height = min(max(ROOM // n_rows, LOWEST_ROW), HIGHEST_ROW)
        height = self.margin["t"] + self.margin["b"] + row_height * n_rows
        return finish(figure, height=height, margin=self.margin)

    def _beside(self, row: int, text: str, **place: Any) -> None:
        middle = 1 - (row + (1 - ROW_GAP) / 2) / len(self.names)
        style = {"xanchor": "left", "yanchor": "middle", "align": "left", "font": {"size": 12}}
        self.add_heading(text, y=middle, **style, **place)

    def _axes(self, row: int, column: int) -> tuple[str, str]:
        panel = row * self.n_columns + column
        return f"x{column + 1 if column else ''}", f"y{panel + 1 if panel else ''}"
