"""Figures of features: their ranking, one feature by class, and a map of the windows."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from fdcore.core.checks import Ints, check_count
from fdcore.core.errors import InputError
from fdcore.plots.style import NEUTRAL, class_colours, colour, finish, plain

if TYPE_CHECKING:
    import pandas as pd

# Beyond this many points, browsers draw SVG slowly.
MAX_SVG_POINTS = 3000


def plot_ranking(ranking: "pd.DataFrame", *, top: int = 15) -> go.Figure:
    """Draw the best rows of `rank_features` as bars, the best on top."""
    best = ranking.head(check_count("top", top))
    names = [plain(name) for name in best["feature"]]
    places = list(range(len(best)))
    bars = go.Bar(
        x=best["separation"],
        y=places,
        orientation="h",
        marker_color=colour(0),
        hovertext=names,
        customdata=best["anova_f"],
        hovertemplate="%{hovertext}<br>Separation %{x:.3f}<br>ANOVA F %{customdata:.4g}"
        "<extra></extra>",
    )
    return finish(
        go.Figure(bars),
        height=120 + 24 * len(best),
        xaxis={"title": "Separation (share of rank variance between classes)", "range": [0, 1]},
        yaxis={"tickvals": places, "ticktext": names, "autorange": "reversed", "automargin": True},
    )


def plot_feature(
    values: ArrayLike, labels: ArrayLike, *, name: str, classes: Sequence[str] | None = None
) -> go.Figure:
    """Draw one feature's spread in each class. `classes` fixes their order and colours."""
    values = np.asarray(values)
    if values.ndim != 1:
        raise InputError(f"values must hold one number for each window; got {values.shape}.")
    boxes = [
        go.Box(
            y=values[rows],
            name=plain(label),
            marker={"color": shade, "size": 3},
            boxpoints="all" if len(values) <= MAX_SVG_POINTS else "outliers",
            pointpos=0,
            jitter=0.6,
        )
        for label, shade, rows in _by_class(labels, classes, len(values))
    ]
    return finish(
        go.Figure(boxes),
        showlegend=False,
        xaxis={"title": "Class", "type": "category", "automargin": True},
        yaxis={"title": plain(name), "exponentformat": "power"},
    )


def plot_embedding(
    points: ArrayLike,
    labels: ArrayLike,
    *,
    is_test: ArrayLike | None = None,
    classes: Sequence[str] | None = None,
    method: str = "Component",
) -> go.Figure:
    """Draw the first two columns of (windows, components) points by class.

    Each point's `customdata` is its row index. Rows marked in `is_test` are open diamonds and
    the others dots. `method` names the axes. A single component is drawn against the row index.
    """
    points = np.asarray(points)
    if points.ndim != 2 or points.shape[1] == 0:
        raise InputError(f"points must be (windows, components); got {points.shape}.")
    tested = np.zeros(len(points), bool) if is_test is None else np.asarray(is_test)
    if tested.shape != points.shape[:1] or tested.dtype != bool:
        raise InputError(f"is_test must be True or False for each of the {len(points)} windows.")
    is_flat = points.shape[1] == 1
    x, y = points[:, 0], np.arange(len(points)) if is_flat else points[:, 1]
    scatter = go.Scatter if len(points) <= MAX_SVG_POINTS else go.Scattergl
    markers = {
        "Training": {"symbol": "circle", "size": 6, "opacity": 0.7},
        "Test": {"symbol": "diamond-open", "size": 9, "line_width": 1.5},
    }
    traces = []
    for label, shade, rows in _by_class(labels, classes, len(points)):
        sides = {"Training": rows[~tested[rows]], "Test": rows[tested[rows]]}
        drawn = [(side, chosen) for side, chosen in sides.items() if len(chosen)]
        for number, (side, chosen) in enumerate(drawn):
            window = "Window" if is_test is None else f"{side} window"
            traces.append(
                scatter(
                    x=x[chosen],
                    y=y[chosen],
                    customdata=chosen.tolist(),
                    mode="markers",
                    marker=markers[side] | {"color": shade},
                    name=plain(label),
                    legendgroup=plain(label),
                    showlegend=number == 0,
                    hovertemplate=f"{plain(label)}<br>{window} %{{customdata}}<extra></extra>",
                )
            )
    if tested.any():
        traces += [
            scatter(
                x=[None], y=[None], mode="markers", marker=marker | {"color": NEUTRAL}, name=side
            )
            for side, marker in markers.items()
        ]
    return finish(
        go.Figure(traces),
        height=480,
        hovermode="closest",
        legend_tracegroupgap=0,
        xaxis={"title": f"{plain(method)} 1", "zeroline": False},
        yaxis={"title": "Window" if is_flat else f"{plain(method)} 2", "zeroline": False},
    )


def _by_class(
    labels: ArrayLike, classes: Sequence[str] | None, n_windows: int
) -> Iterator[tuple[str, str, Ints]]:
    """Yield each class that has rows, with its colour and those rows."""
    names = np.asarray(labels).astype(str)
    if names.shape != (n_windows,):
        raise InputError(f"labels must hold one label for each of the {n_windows} windows.")
    listed = [] if classes is None else [str(label) for label in classes]
    for label, shade in class_colours([*listed, *names.tolist()]).items():
        rows = np.flatnonzero(names == label)
        if len(rows):
            yield label, shade, rows
