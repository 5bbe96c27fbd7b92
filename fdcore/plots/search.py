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
from fdcore.optimizers.table import OPTIMIZERS
from fdcore.plots.style import NEUTRAL, colour, finish, plain

LOG_AXIS_FROM_RATIO = 1000
MAX_FRAMES = 60
MAX_VISITS_SHOWN = 1500
FRAME_MILLISECONDS = 300
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_OUTLINE = {"color": "black", "width": 1}


def plot_convergence(
    searches: SearchResult | Mapping[str, SearchResult],
    *,
    value_name: str = "Best value",
    by_evaluations: bool = False,
    goal: float | None = None,
) -> go.Figure:
    """Draw the best value so far, for one search or for several by name, and a map's `goal`."""
    named = {searches.method: searches} if isinstance(searches, SearchResult) else searches
    curves = {
        name: (
            search.evaluations if by_evaluations else np.arange(len(search.history)),
            search.history,
        )
        for name, search in named.items()
    }
    figure = _curves(curves, "Evaluations" if by_evaluations else "Iteration", value_name)
    if goal is not None:
        ends = [0, max(steps[-1] for steps, _ in curves.values())]
        line = {"color": NEUTRAL, "dash": "dot"}
        figure.add_scatter(x=ends, y=[goal] * 2, name="Best of the map", mode="lines", line=line)
    return figure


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


def plot_finals(comparisons: Mapping[str, Comparison], *, minimum: float = 0.0) -> go.Figure:
    """Draw how far above the `minimum` each trial ended: a row a method, a panel a comparison."""
    figure = make_subplots(
        cols=len(comparisons), shared_yaxes=True, horizontal_spacing=0.04,
        subplot_titles=list(map(plain, comparisons)),
    )  # fmt: skip
    excesses = [np.maximum(one.values - minimum, 0) for one in comparisons.values()]
    # A log axis cannot show zero, so those trials sit at the smallest value of the others.
    floor = min(excess[excess > 0].min(initial=1.0) for excess in excesses)
    methods = next(iter(comparisons.values())).methods
    for column, excess in enumerate(excesses, start=1):
        for name, line, values in zip(methods, _lines(methods), excess, strict=True):
            figure.add_box(
                x=np.maximum(values, floor), name=plain(name), marker_color=line["color"],
                boxpoints="all", pointpos=0, line_width=1, hoveron="points", customdata=values,
                hovertemplate="%{customdata:.3g}", row=1, col=column,
            )  # fmt: skip
    title = "Final value above the minimum"
    figure.update_xaxes(title=title, type="log", exponentformat="power", showgrid=True, matches="x")
    figure.update_yaxes(autorange="reversed", automargin=True, type="category")
    return finish(figure, height=130 + 40 * len(methods), showlegend=False)


def plot_landscape(
    landscape: Landscape,
    search: SearchResult | None = None,
    *,
    selected: Sequence[float] | None = None,
    optimum: ArrayLike | None = None,
    clickable: bool = True,
) -> go.Figure:
    """Draw the map, with the search's swarm animated over it and a ring at `selected`.

    Every grid point can be clicked: a selection's `x` and `y` are the variables' values.
    A known `optimum` is marked in place of the grid's best.
    """
    x_name, y_name, value_name = map(plain, (*landscape.names, landscape.value_name))
    place = f"{x_name} %{{x:.5g}}<br>{y_name} %{{y:.5g}}"
    values = np.where(np.isfinite(landscape.values), landscape.values, np.nan)
    shades, shade_name = values, value_name
    if _spans_decades([values]):
        # One cell at or next to zero would take up the whole colour scale.
        floor = np.quantile(values[values > 0], 0.001, method="higher")
        shades, shade_name = np.log10(np.maximum(values, floor)), f"log₁₀ {value_name}"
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
    if clickable:  # Cells of a heatmap cannot be selected, so an invisible marker lies on each.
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

    if search is not None:
        if len(search.x) != 2:
            raise InputError(f"The search has {len(search.x)} variables, and a landscape has 2.")
        visited = np.unique(search.populations.reshape(-1, 2), axis=0)
        visited = visited[:: -(-len(visited) // MAX_VISITS_SHOWN)]
        figure.add_scatter(
            x=visited[:, 0], y=visited[:, 1], name="Visited", mode="markers", hoverinfo="skip",
            marker={"size": 3, "color": "#B0B0B0", "line": _OUTLINE | {"width": 0.5}},
        )  # fmt: skip
        mark("Swarm", search.populations[0], size=8, color="white")
        _animate(figure, search.populations)
        mark("Best of the search", search.x, symbol="star", size=15, color=colour(3))
    best = ("Best of the map", landscape.best_point) if optimum is None else ("Optimum", optimum)
    mark(*best, symbol="diamond-open", size=16, color=colour(0), line={"width": 3})
    if selected is not None:
        ring = {"color": colour(4), "width": 3}
        mark("Selected", selected, size=26, color="rgba(0,0,0,0)", line=ring)
    return finish(
        figure,
        height=420 if search is None else 500,
        xaxis=_map_axis(x_name, landscape.x, landscape.log[0]),
        yaxis=_map_axis(y_name, landscape.y, landscape.log[1]),
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        hovermode="closest",
        hoverdistance=100,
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
    for line, (name, (steps, values)) in zip(_lines(list(curves)), curves.items(), strict=True):
        label = plain(name)
        if is_log and values[-1] == 0:  # A log axis cannot show zero, so the legend says it.
            label += f" (0 from {steps[values.argmin()]})"
        figure.add_scatter(
            x=steps,
            y=np.where(np.isfinite(values) & ((values > 0) | (not is_log)), values, np.nan),
            name=label,
            mode="lines" if len(values) > 1 else "markers",
            line=line | {"shape": "hv"},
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


def _lines(names: Sequence[str]) -> list[dict[str, str]]:
    """Give an optimizer one colour in every figure, and dashes to its variants."""
    methods = [name.lower().partition(" ")[0] for name in names]
    if not set(methods) <= OPTIMIZERS.keys():
        return [{"color": colour(index)} for index in range(len(names))]
    return [
        {
            "color": colour(list(OPTIMIZERS).index(method)),
            "dash": _DASHES[methods[:index].count(method) % len(_DASHES)],
        }
        for index, method in enumerate(methods)
    ]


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
        "title": {"text": title, "standoff": 4},
        "minorloglabels": "none",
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
    menu: dict[str, Any] = {
        "type": "buttons",
        "direction": "left",
        "showactive": False,
        "buttons": buttons,
    }
    # Plotly lightens a button under the pointer, so its text is dark in either theme.
    menu |= {"bgcolor": "#E8EAED", "font": {"color": "#202124"}}
    slider = {
        "steps": [control(str(step), [str(step)], 0) for step in shown],
        "currentvalue": {"prefix": "Iteration "},
    }
    figure.update_layout(
        updatemenus=[menu | below | {"x": 0, "pad": {"t": 70}}],
        sliders=[slider | below | {"x": 0, "len": 1, "pad": {"t": 50, "l": 140}}],
    )
