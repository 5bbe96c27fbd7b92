"""What every figure shares: colours, safe text, axes and the thinning of long lines."""

import html
import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats

Range = tuple[float, float] | None

# Okabe and Ito's colours, then Paul Tol's; all can be seen on light and dark backgrounds.
PALETTE = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9",
    "#999933", "#AA4499", "#888888", "#44AA99", "#CC6677", "#7766CC",
)  # fmt: skip
NEUTRAL = "#8A8F98"
MARK_COLOURS = {"inner": 3, "outer": 2, "ball": 4, "cage": 1, "bearing": 7, "mesh": 6, "blade": 9}
MAX_POINTS = 4000
MAX_LABEL_LETTERS = 24
LOG_AXIS_FROM_RATIO = 1000
# On a shorter axis than this, plotly may put ticks between whole numbers.
SHORT_AXIS = 10
LEGEND_ABOVE = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}
LEGEND_BELOW = {"orientation": "h", "y": 0, "yref": "container", "yanchor": "bottom"}


def plain(text: object) -> str:
    """Keep plotly from reading a user's text as tags, links, formulas or hover fields."""
    return html.escape(str(text), quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def mark_colour(name: str) -> str:
    """Give a kind of line, such as "inner race of 6205", one colour in every figure."""
    return next((colour(n) for kind, n in MARK_COLOURS.items() if name.startswith(kind)), NEUTRAL)


def class_colours(classes: Iterable[str]) -> dict[str, str]:
    """Give each class a colour. Pass all of a data set's classes, so that each keeps its own."""
    return {label: colour(index) for index, label in enumerate(dict.fromkeys(classes))}


def shortened(labels: Sequence[str]) -> list[str]:
    """Fit long class names to an axis, keeping the words in which they differ."""
    if max(map(len, labels), default=0) <= MAX_LABEL_LETTERS:
        return list(labels)
    agreed = takewhile(lambda letters: len(set(letters)) == 1, zip(*labels, strict=False))
    shared = re.sub(r"[^\W_]*$", "", "".join(letters[0] for letters in agreed))
    whole = len(labels) == 1 or len(shared) < 2 or shared in labels
    rests = list(labels) if whole else [f"…{label.removeprefix(shared)}" for label in labels]
    half = MAX_LABEL_LETTERS // 2
    cut = [
        rest if len(rest) <= MAX_LABEL_LETTERS else f"{rest[:half]}…{rest[1 - half :]}"
        for rest in rests
    ]
    return cut if len(set(cut)) == len(cut) else rests


def label_axis(labels: Sequence[str]) -> dict[str, object]:
    """Name positions 0, 1, ... so that labels which look like numbers or dates stay text."""
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": [plain(label) for label in labels],
        "automargin": True,
        "ticklabeloverflow": "allow",
        "showgrid": False,
        "zeroline": False,
    }


def count_axis(title: str, last: float) -> dict[str, object]:
    """An axis of iterations or other counts up to `last`, with ticks at whole numbers only."""
    return {"title": title, "dtick": 1 if last < SHORT_AXIS else None}


def spans_decades(arrays: Sequence[Floats]) -> bool:
    """Say whether the values call for a log scale."""
    values = np.concatenate([np.empty(0), *(array[np.isfinite(array)] for array in arrays)])
    positive = values[values > 0]
    if not len(positive) or values.min() < 0:
        return False
    return bool(positive.max() / LOG_AXIS_FROM_RATIO > positive.min())


def thinned_line(
    y: ArrayLike, *, x0: float = 0.0, dx: float = 1.0, max_points: int = MAX_POINTS, **trace: Any
) -> go.Scatter:
    """Draw evenly spaced values. A long line keeps each bin's extremes, so no peak is lost."""
    values = np.asarray(y)
    trace = {"mode": "lines", "line_width": 1} | trace
    if values.size <= max_points:
        return go.Scatter(y=values.astype(np.float32), x0=x0, dx=dx, **trace)
    width = -(-2 * values.size // max_points)
    bins = np.pad(values, (0, -values.size % width), mode="edge").reshape(-1, width)
    starts = np.arange(len(bins)) * width
    kept = np.union1d(starts + bins.argmin(axis=1), starts + bins.argmax(axis=1))
    return go.Scatter(x=x0 + kept * dx, y=values[kept].astype(np.float32), **trace)


def comb_lines(
    name: str, teeth: Iterable[tuple[str, float]], bottom: float, top: float, shade: str
) -> go.Scatter:
    """Return dotted upright lines at (label, place) pairs, each with a marker at its top."""
    labels, places = zip(*teeth, strict=True)
    return go.Scatter(
        x=np.repeat(places, 3),
        y=[top, bottom, None] * len(places),
        text=np.repeat([plain(label) for label in labels], 3),
        mode="lines+markers",
        line={"color": shade, "width": 0.5, "dash": "dot"},
        marker={
            "symbol": "triangle-down",
            "size": [9, 0, 0] * len(places),
            "line_width": 0,
            "opacity": 1,
        },
        name=plain(name),
        hovertemplate="%{text}: %{x:.4g}<extra></extra>",
    )


def finish(figure: go.Figure, *, height: int = 360, **layout: Any) -> go.Figure:
    """Apply the common layout. Backgrounds and fonts are left to the viewer's theme."""
    margin = {"l": 60, "r": 20, "t": 40, "b": 50}
    return figure.update_layout({"height": height, "margin": margin} | layout)
