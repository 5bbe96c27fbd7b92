"""Figures of searches: convergence, comparisons, landscapes and chaotic orbits."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from plotly.subplots import make_subplots

from fdcore.core.checks import Floats
from fdcore.core.errors import InputError
from fdcore.optimizers.comparison import Comparison
from fdcore.optimizers.landscape import Landscape
from fdcore.optimizers.result import SearchResult
from fdcore.plots.style import colour, finish, plain

LOG_AXIS_FROM_RATIO = 1000
MAX_FRAMES = 60
FRAME_MILLISECONDS = 300
_OUTLINE = {"color": "black", "width": 1}


def plot_convergence(
    searches: SearchResult | Mapping[str, SearchResult],
    *,
    value_name: str = "Best value",
    by_evaluations: bool = False,
) -> go.Figure:
    """Draw the best value so far, for one search or for several by name."""
    named = {searches.method: searches} if isinstance(searches, SearchResult) else searches
    curves = {
        name: (
            search.evaluations if by_evaluations else np.arange(len(search.history)),
            search.history,
        )
        for name, search in named.items()
    }
    return _curves(curves, "Evaluations" if by_evaluations else "Iteration", value_name)


def plot_comparison(
    comparison: Comparison, *, median: bool = False, minimum: float | None = None
) -> go.Figure:
    """Draw each method's mean or median curve; given the true `minimum`, the excess over it."""
    typical = np.median(comparison.curves, axis=1) if median else comparison.mean_curves
    title = f"{'Median' if median else 'Mean'} best value"
    if minimum:
        typical, title = np.maximum(typical - minimum, 0), f"{title} above the minimum"
    curves = {
        name: (comparison.steps, curve)
        for name, curve in zip(comparison.methods, typical, strict=True)
    }
    return _curves(curves, "Iteration" if comparison.unit == "iteration" else "Evaluations", title)


def plot_landscape(
    landscape: Landscape,
    search: SearchResult | None = None,
    *,
    selected: Sequence[float] | None = None,
) -> go.Figure:
    """Draw the map, with the search's swarm animated over it and a ring at `selected`.

    Every grid point can be clicked: a selection's `x` and `y` are the variables' values.
    """
    x_name, y_name, value_name = map(plain, (*landscape.names, landscape.value_name))
    place = f"{x_name} %{{x:.5g}}<br>{y_name} %{{y:.5g}}"
    values = np.where(np.isfinite(landscape.values), landscape.values, np.nan)
    shades, shade_name = values, value_name
    if _spans_decades([values]) and landscape.best_value > 0:
        shades, shade_name = np.log10(values), f"log₁₀ {value_name}"
    x, y = np.meshgrid(landscape.x, landscape.y)
    figure = go.Figure()
    figure.add_heatmap(
        x=landscape.x,
        y=landscape.y,
        z=shades,
        colorscale="Viridis_r",
        colorbar={"title": {"text": shade_name, "side": "right"}, "thickness": 14},
        hoverinfo="skip",
    )
    # Cells of a heatmap cannot be selected, so an invisible marker lies on each.
    figure.add_scatter(
        x=x.ravel(),
        y=y.ravel(),
        customdata=values.ravel(),
        mode="markers",
        marker={"size": 12, "color": "rgba(0,0,0,0)"},
        hovertemplate=f"{place}<br>{value_name} %{{customdata:.5g}}<extra></extra>",
        showlegend=False,
    )

    def mark(name: str, points: ArrayLike, **marker: Any) -> None:
        x, y = np.atleast_2d(np.asarray(points)).T
        figure.add_scatter(
            x=x,
            y=y,
            name=name,
            mode="markers",
            marker={"line": _OUTLINE} | marker,
            unselected_marker_opacity=1,
            cliponaxis=False,
            hovertemplate=place,
        )

    mark("Best of the map", landscape.best_point, symbol="diamond", size=12, color=colour(5))
    if search is not None:
        if len(search.x) != 2:
            raise InputError(f"The search has {len(search.x)} variables, and a landscape has 2.")
        mark("Swarm", search.populations[0], size=8, color="white")
        _animate(figure, search.populations)
        mark("Best of the search", search.x, symbol="star", size=15, color=colour(3))
    if selected is not None:
        ring = {"color": colour(4), "width": 3}
        mark("Selected", selected, size=20, color="rgba(0,0,0,0)", line=ring)
    return finish(
        figure,
        height=440 if search is None else 520,
        xaxis=_map_axis(x_name, landscape.x, landscape.log[0]),
        yaxis=_map_axis(y_name, landscape.y, landscape.log[1]),
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        hovermode="closest",
    )


def plot_orbits(orbits: Mapping[str, ArrayLike]) -> go.Figure:
    """Draw the values of each chaotic map in turn, beside how often each range is visited."""
    figure = make_subplots(cols=2, shared_yaxes=True, column_widths=[3, 1], horizontal_spacing=0.03)
    for index, (name, orbit) in enumerate(orbits.items()):
        style = {"name": plain(name), "legendgroup": str(index), "marker_color": colour(index)}
        figure.add_scatter(y=orbit, mode="markers", marker_size=3, row=1, col=1, **style)
        figure.add_histogram(
            y=orbit,
            ybins={"start": 0, "end": 1, "size": 0.05},
            histnorm="percent",
            showlegend=False,
            row=1,
            col=2,
            **style,
        )
    return finish(figure, xaxis_title="Step", xaxis2_title="Visits (%)", yaxis_title="Value")


def _curves(curves: Mapping[str, tuple[Any, Floats]], step_name: str, value_name: str) -> go.Figure:
    figure = go.Figure()
    is_log = _spans_decades([values for _, values in curves.values()])
    for index, (name, (steps, values)) in enumerate(curves.items()):
        label = plain(name)
        if is_log and values[-1] == 0:  # A log axis cannot show zero, so the legend says it.
            label += f" (0 from {steps[values.argmin()]})"
        figure.add_scatter(
            x=steps,
            y=np.where(np.isfinite(values) & ((values > 0) | (not is_log)), values, np.nan),
            name=label,
            mode="lines" if len(values) > 1 else "markers",
            line={"color": colour(index), "shape": "hv"},
        )
    return finish(
        figure,
        xaxis_title=step_name,
        yaxis={
            "title": plain(value_name),
            "type": "log" if is_log else "linear",
            "exponentformat": "power",
        },
    )


def _spans_decades(arrays: Sequence[Floats]) -> bool:
    values = np.concatenate([np.empty(0), *(array[np.isfinite(array)] for array in arrays)])
    positive = values[values > 0]
    if not len(positive) or values.min() < 0:
        return False
    return bool(positive.max() / LOG_AXIS_FROM_RATIO > positive.min())


def _map_axis(title: str, values: Floats, is_log: bool) -> dict[str, Any]:
    """Fix the range at the outer cells' edges, so that it stays put while the swarm moves."""
    places = np.log10(values) if is_log else values
    steps = np.diff(places) if len(places) > 1 else [1]
    return {
        "title": title,
        "type": "log" if is_log else "linear",
        "range": [places[0] - steps[0] / 2, places[-1] + steps[-1] / 2],
        "exponentformat": "power",
        "showgrid": False,
        "zeroline": False,
    }


def _animate(figure: go.Figure, populations: Floats) -> None:
    """Move the figure's last trace through the populations."""
    shown = np.unique(np.linspace(0, len(populations) - 1, MAX_FRAMES).round().astype(int))
    figure.frames = [
        go.Frame(
            name=str(step),
            data=[go.Scatter(x=populations[step, :, 0], y=populations[step, :, 1])],
            traces=[len(figure.data) - 1],
        )
        for step in shown
    ]

    def control(label: str, frames: list[str | None] | None, duration: int) -> dict[str, Any]:
        timing = {
            "mode": "immediate",
            # A heatmap vanishes during a transition, so each frame is drawn afresh instead.
            "frame": {"duration": duration, "redraw": True},
            "transition": {"duration": 0},
        }
        return {"label": label, "method": "animate", "args": [frames, timing]}

    below = {"y": 0, "yanchor": "top", "xanchor": "left"}
    buttons = [control("Play", None, FRAME_MILLISECONDS), control("Pause", [None], 0)]
    menu = {"type": "buttons", "direction": "left", "showactive": False, "buttons": buttons}
    slider = {
        "steps": [control(str(step), [str(step)], 0) for step in shown],
        "currentvalue": {"prefix": "Iteration "},
    }
    figure.update_layout(
        updatemenus=[menu | below | {"x": 0, "pad": {"t": 70}}],
        sliders=[slider | below | {"x": 0, "len": 1, "pad": {"t": 50, "l": 140}}],
    )
