"""The map of a two-variable function, with a swarm moving over it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from PIL import Image
from plotly.colors import sample_colorscale

from fdcore.core.checks import Floats
from fdcore.core.errors import InputError
from fdcore.optimizers.landscape import Landscape
from fdcore.optimizers.result import SearchResult
from fdcore.plots.style import colour, finish, plain, spans_decades

MAX_FRAMES = 60
MAX_VISITS_SHOWN = 1500
FRAME_MILLISECONDS = 300
COLOUR_SCALE = "Viridis_r"
PIXELS = 600
_OUTLINE = {"color": "black", "width": 1}
_CLEAR = "rgba(0,0,0,0)"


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
    if spans_decades([values]):
        # One cell at or next to zero would take up the whole colour scale.
        floor = np.quantile(values[values > 0], 0.001, method="higher")
        shades, shade_name = np.log10(np.maximum(values, floor)), f"log₁₀ {value_name}"
    figure = go.Figure(go.Heatmap(x=landscape.x, y=landscape.y, z=shades, hoverinfo="skip"))
    bar = {"title": {"text": shade_name, "side": "right"}, "thickness": 14}
    figure.update_traces(colorscale=COLOUR_SCALE, colorbar=bar)

    def scatter(points: ArrayLike, **trace: Any) -> None:
        x, y = np.atleast_2d(np.asarray(points)).T
        figure.add_scatter(x=x, y=y, mode="markers", **trace)

    def mark(name: str, points: ArrayLike, **marker: Any) -> None:
        style = {"marker": {"line": _OUTLINE} | marker, "unselected_marker_opacity": 1}
        scatter(points, name=name, hovertemplate=place, cliponaxis=False, **style)

    if clickable:  # Cells of a heatmap cannot be selected, so an invisible marker lies on each.
        hover = f"{place}<br>{value_name} %{{customdata:.5g}}<extra></extra>"
        hidden = {"marker": {"size": 12, "color": _CLEAR}, "showlegend": False}
        scatter(landscape.points, customdata=values.ravel(), hovertemplate=hover, **hidden)
    if search is not None:
        if len(search.x) != 2:
            raise InputError(f"The search has {len(search.x)} variables, and a landscape has 2.")
        visited = np.unique(search.populations.reshape(-1, 2), axis=0)
        visited = visited[:: -(-len(visited) // MAX_VISITS_SHOWN)]
        dots = {"size": 3, "color": "#B0B0B0", "line": _OUTLINE | {"width": 0.5}}
        scatter(visited, name="Visited", marker=dots, hoverinfo="skip")
        mark("Swarm", search.populations[0], size=8, color="white")
        mark("Best of the search", search.x, symbol="star", size=15, color=colour(3))
    best = ("Best of the map", landscape.best_point) if optimum is None else ("Optimum", optimum)
    mark(*best, symbol="diamond-open", size=16, color=colour(0), line={"width": 3})
    if selected is not None:
        ring = {"color": colour(4), "width": 3}
        mark("Selected", selected, size=26, color=_CLEAR, line=ring)
    if search is not None:
        _animate(figure, search.populations)
        _paint(figure, landscape, shades)
    return finish(
        figure,
        height=420 if search is None else 500,
        xaxis=_map_axis(x_name, landscape.x, landscape.log[0]),
        yaxis=_map_axis(y_name, landscape.y, landscape.log[1]),
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        hovermode="closest",
        hoverdistance=100,
    )


def _map_axis(title: str, values: Floats, is_log: bool) -> dict[str, Any]:
    """Fix the range at the outer cells' edges, so that it stays put while the swarm moves."""
    return {
        "title": {"text": title, "standoff": 4},
        "minorloglabels": "none",
        "type": "log" if is_log else "linear",
        "range": _edges(values, is_log)[[0, -1]].tolist(),
        "exponentformat": "power",
        "showgrid": False,
        "zeroline": False,
    }


def _edges(values: Floats, is_log: bool) -> Floats:
    """Return where the cells begin and end, in decades on a log axis."""
    places = np.log10(values) if is_log else values
    steps = np.diff(places) if len(places) > 1 else np.ones(1)
    return np.r_[places - np.r_[steps[0], steps][: len(places)] / 2, places[-1] + steps[-1] / 2]


def _paint(figure: go.Figure, landscape: Landscape, shades: Floats) -> None:
    """Show the heatmap as a picture, since plotly wipes a heatmap at each step of an animation."""
    x, y = map(_edges, (landscape.x, landscape.y), landscape.log)
    column, row = (
        edges[1:-1].searchsorted(np.linspace(edges[0], edges[-1], PIXELS)) for edges in (x, y)
    )
    known = np.isfinite(shades)
    ends = (shades[known].min(), shades[known].max()) if known.any() else (0, 1)
    levels = np.interp(np.nan_to_num(shades), ends, (0, 255)).round().astype(np.uint8)
    palette = 255 * np.array(sample_colorscale(COLOUR_SCALE, 256, colortype="tuple"))
    cells = np.dstack([palette[levels], 255 * known]).round().astype(np.uint8)
    figure.data[0].opacity = 0  # It stays for its colour bar.
    figure.add_layout_image(
        source=Image.fromarray(cells[np.flip(row)][:, column]), xref="x", yref="y", x=x[0],
        y=y[-1], sizex=x[-1] - x[0], sizey=y[-1] - y[0], sizing="stretch", layer="below",
    )  # fmt: skip


def _animate(figure: go.Figure, populations: Floats) -> None:
    """Move the swarm through the populations."""
    swarm = [trace.name for trace in figure.data].index("Swarm")
    # Markers that a frame leaves out can no longer be clicked.
    still = [index for index in range(1, len(figure.data)) if index != swarm]
    shown = np.unique(np.linspace(0, len(populations) - 1, MAX_FRAMES).round().astype(int))

    def frame(step: int) -> go.Frame:
        moved = go.Scatter(x=populations[step, :, 0], y=populations[step, :, 1])
        traces = [moved] + [go.Scatter()] * len(still)
        return go.Frame(name=str(step), data=traces, traces=[swarm, *still])

    def control(label: str, frames: list[str | None] | None, duration: int) -> dict[str, Any]:
        pace = {"duration": duration, "redraw": False}
        timing = {"mode": "immediate", "frame": pace, "transition": {"duration": 0}}
        return {"label": label, "method": "animate", "args": [frames, timing]}

    figure.frames = list(map(frame, shown))
    below = {"x": 0, "y": 0, "xanchor": "left", "yanchor": "top"}
    buttons = [control("Play", None, FRAME_MILLISECONDS), control("Pause", [None], 0)]
    menu = go.layout.Updatemenu(below, type="buttons", buttons=buttons, direction="left", pad_t=70)
    # Plotly lightens a button under the pointer, so its text is dark in either theme.
    menu.update(bgcolor="#E8EAED", font_color="#202124", showactive=False)
    slider = go.layout.Slider(below, steps=[control(str(step), [str(step)], 0) for step in shown])
    slider.update(currentvalue_prefix="Iteration ", len=1, pad={"t": 50, "l": 140})
    figure.update_layout(updatemenus=[menu], sliders=[slider])
