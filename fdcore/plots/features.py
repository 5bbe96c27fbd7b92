"""Figures of features: their ranking, one feature by class, and a map of the windows."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from plotly.subplots import make_subplots

from fdcore.core.checks import Ints, check_count
from fdcore.core.errors import InputError
from fdcore.data.recording import Recording
from fdcore.plots.signals import plot_spectrum, plot_waveform
from fdcore.plots.style import (
    LEGEND_BELOW,
    NEUTRAL,
    Range,
    class_colours,
    colour,
    finish,
    label_axis,
    plain,
    shortened,
)

if TYPE_CHECKING:
    import pandas as pd

    from fdcore.pipeline.exploring import Embedding

# Beyond this many points, browsers draw SVG slowly.
MAX_SVG_POINTS = 3000


def plot_ranking(
    ranking: "pd.DataFrame", *, top: int = 15, selected: str | None = None
) -> go.Figure:
    """Draw the best rows of `rank_features` as bars, the best on top. A bar's y is its row."""
    best = ranking.head(check_count("top", top))
    names = best["feature"].tolist()
    bars = go.Bar(
        x=best["separation"],
        y=list(range(len(best))),
        orientation="h",
        marker_color=[colour(0) if selected in (None, name) else NEUTRAL for name in names],
        hovertext=[plain(name) for name in names],
        customdata=best["anova_f"],
        hovertemplate="%{hovertext}<br>Separation %{x:.3f}<br>ANOVA F %{customdata:.4g}"
        "<extra></extra>",
    )
    return finish(
        go.Figure(bars),
        height=80 + 20 * len(best),
        margin={"l": 10, "r": 10, "t": 20, "b": 50},
        xaxis={"title": "Separation of the classes", "range": [0, 1]},
        yaxis=label_axis(names) | {"autorange": "reversed"},
    )


def plot_feature(
    values: ArrayLike,
    labels: ArrayLike,
    *,
    name: str,
    classes: Sequence[str] | None = None,
    selected: int | None = None,
) -> go.Figure:
    """Draw one feature's spread in each class. `classes` fixes their order and colours.

    Each point's `customdata` is its row index, and a ring marks the row `selected`.
    """
    values = np.asarray(values)
    if values.ndim != 1:
        raise InputError(f"values must hold one number for each window; got {values.shape}.")
    groups = list(_by_class(labels, classes, len(values)))
    ticks = label_axis(shortened([label for label, _, _ in groups]))
    boxes = [
        go.Box(
            y=values[rows],
            name=plain(label),
            customdata=rows.tolist(),
            marker={"color": shade, "size": 4},
            line_width=1,
            hoveron="points",
            hovertemplate=f"{plain(label)}<br>%{{y:.5g}}<extra></extra>",
            boxpoints="all" if len(values) <= MAX_SVG_POINTS else "outliers",
            pointpos=0,
            jitter=0.6,
        )
        for label, shade, rows in groups
    ]
    ring = (
        [] if selected is None else [_ring(plain(np.asarray(labels)[selected]), values[selected])]
    )
    return finish(
        go.Figure(boxes + ring),
        height=320,
        showlegend=False,
        hovermode="closest",
        margin={"l": 60, "r": 10, "t": 20, "b": 50},
        xaxis=ticks
        | {"title": "Class", "type": "category", "tickvals": [box.name for box in boxes]},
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


def plot_embeddings(
    embeddings: Sequence["Embedding"],
    labels: ArrayLike,
    *,
    classes: Sequence[str] | None = None,
    selected: int | None = None,
) -> go.Figure:
    """Draw maps of the same windows side by side, with a ring on the row `selected` in each."""
    titles = [
        f"<b>{plain(embedding.title)}</b><br>silhouette {embedding.silhouette:.2f}"
        for embedding in embeddings
    ]
    figure = make_subplots(cols=len(embeddings), subplot_titles=titles, horizontal_spacing=0.03)
    for column, embedding in enumerate(embeddings, start=1):
        traces = plot_embedding(embedding.points, labels, classes=classes).data
        for trace in traces:
            trace.showlegend = column == 1
        if selected is not None:
            x, y = (*embedding.points[selected], selected)[:2]
            traces += (_ring(x, y),)
        figure.add_traces(traces, rows=1, cols=column)
    # The axes of such maps have no unit, and their numbers no meaning.
    frame = {"showline": True, "linecolor": NEUTRAL, "mirror": True}
    frame |= dict.fromkeys(("showticklabels", "showgrid", "zeroline"), False)
    figure.update_xaxes(frame).update_yaxes(frame).update_annotations(font_size=14)
    return finish(
        figure,
        height=310 if len(embeddings) > 1 else 480,
        margin={"l": 5, "r": 5, "t": 50, "b": 40, "pad": 0},
        hovermode="closest",
        legend=LEGEND_BELOW,
    )


def plot_pair(
    x: ArrayLike,
    y: ArrayLike,
    labels: ArrayLike,
    *,
    names: tuple[str, str],
    classes: Sequence[str] | None = None,
    selected: int | None = None,
) -> go.Figure:
    """Draw two features against each other, as `plot_embedding` draws two components."""
    points = np.column_stack([x, y])
    figure = plot_embedding(points, labels, classes=classes)
    if selected is not None:
        figure.add_trace(_ring(*points[selected]))
    across, up = ({"title": plain(name), "exponentformat": "power"} for name in names)
    return finish(figure, height=320, xaxis=across, yaxis=up, margin_t=20)


def plot_window(
    window: Recording, *, line_colour: str, time_range: Range = None, frequency_range: Range = None
) -> go.Figure:
    """Draw each channel's waveform beside its spectrum; odd x axes hold time."""
    sides = (
        plot_waveform(window, time_range=time_range),
        plot_spectrum(window, frequency_range=frequency_range),
    )
    n_rows = len(sides[0].data)
    figure = make_subplots(n_rows, 2, shared_xaxes=True, column_widths=[3, 2])
    for column, side in enumerate(sides, start=1):
        figure.add_traces(side.data, rows=list(range(1, n_rows + 1)), cols=column)
    for row, name in enumerate(window.channel_names[:n_rows], start=1):
        figure.update_yaxes(title=plain(name) if n_rows > 1 else "Sensor units", row=row, col=1)
    figure.update_xaxes(title="Time (s)", row=n_rows, col=1)
    figure.update_xaxes(title="Frequency (Hz)", row=n_rows, col=2)
    figure.update_traces(line_color=line_colour)
    return finish(figure, height=90 + 100 * n_rows, showlegend=False, margin_t=10)


def _ring(x: object, y: object) -> go.Scatter:
    marker = {"symbol": "circle-open", "size": 18, "color": colour(7), "line_width": 3}
    return go.Scatter(
        x=[x], y=[y], mode="markers", marker=marker, name="Selected", showlegend=False,
        hoverinfo="skip",
    )  # fmt: skip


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
