"""Figures of searches: convergence, races and chaotic orbits."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from fdcore.core.checks import Floats
from fdcore.optimizers.race import Race
from fdcore.optimizers.result import SearchResult
from fdcore.optimizers.table import OPTIMIZERS
from fdcore.plots.style import NEUTRAL, colour, count_axis, finish, plain, spans_decades

_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
PANEL_GAP = 90


def plot_convergence(
    searches: SearchResult | Mapping[str, SearchResult],
    *,
    value_name: str = "Best value",
    by_evaluations: bool = False,
    goal: float | None = None,
) -> go.Figure:
    """Draw the best value so far, for one search or for several by name, and a map's `goal`."""
    named = {searches.method: searches} if isinstance(searches, SearchResult) else searches
    curves = {}
    for name, search in named.items():
        steps = search.evaluations if by_evaluations else np.arange(len(search.history))
        curves[name] = steps, search.history
    figure = _curves(curves, "Evaluations" if by_evaluations else "Iteration", value_name)
    if goal is not None:
        ends = [0, max(steps[-1] for steps, _ in curves.values())]
        line = {"color": NEUTRAL, "dash": "dot"}
        figure.add_scatter(x=ends, y=[goal] * 2, name="Best of the map", mode="lines", line=line)
    return figure


def plot_race(race: Race, *, median: bool = False) -> go.Figure:
    """Draw each method's mean or median curve; where the minimum is known, the excess over it."""
    typical = (np.median if median else np.mean)(race.curves, axis=1)
    title = f"{'Median' if median else 'Mean'} best value"
    if minimum := race.minimum:
        typical, title = np.maximum(typical - minimum, 0), f"{title} above the minimum"
    curves = {name: (race.steps, typical[row]) for row, name in enumerate(race.methods)}
    return _curves(curves, "Iteration" if race.unit == "iteration" else "Evaluations", title)


def plot_finals(races: Mapping[str, Race]) -> go.Figure:
    """Draw how far above the minimum each trial ended: a row a method, a panel a race.

    Each panel has its own axis, since they may lie a hundred decades apart.
    """
    methods = next(iter(races.values())).methods
    height = 40 + len(races) * (PANEL_GAP + 26 * len(methods))
    figure = make_subplots(
        rows=len(races), vertical_spacing=PANEL_GAP / height,
        subplot_titles=list(map(plain, races)),
    )  # fmt: skip
    for row, race in enumerate(races.values(), start=1):
        excess = np.maximum(race.values - (race.minimum or 0), 0)
        # A log axis cannot show zero, so those trials sit at the smallest value of the others.
        floor = excess[excess > 0].min() if excess.any() else np.finfo(float).eps
        for name, line, values in zip(methods, _lines(methods), excess, strict=True):
            zeros = np.count_nonzero(values == 0)
            label = f"{name} ({zeros} at 0)" if zeros else name
            figure.add_box(
                x=np.maximum(values, floor), name=plain(label),
                marker_color=line["color"], boxpoints="all", pointpos=0, line_width=1,
                hoveron="points", customdata=values, hovertemplate="%{customdata:.3g}",
                row=row, col=1,
            )  # fmt: skip
    figure.update_xaxes(
        type="log", exponentformat="power", showgrid=True, minorloglabels="complete"
    )
    figure.update_xaxes(title="Final value above the minimum", row=len(races))
    figure.update_yaxes(autorange="reversed", automargin=True, type="category")
    return finish(figure, height=height, showlegend=False)


def plot_orbit(orbit: Floats) -> go.Figure:
    """Draw the values of a chaotic map in turn, beside how often each range is visited."""
    figure = make_subplots(cols=2, shared_yaxes=True, column_widths=[3, 1], horizontal_spacing=0.03)
    bins = {"start": 0, "end": 1, "size": 0.05}
    figure.add_scatter(y=orbit, mode="markers", marker_size=3, row=1, col=1)
    figure.add_histogram(y=orbit, ybins=bins, histnorm="percent", row=1, col=2)
    figure.update_traces(name="", marker_color=colour(0), showlegend=False)
    return finish(figure, xaxis_title="Step", xaxis2_title="Visits (%)", yaxis_title="Value")


def _curves(curves: Mapping[str, tuple[Any, Floats]], step_name: str, value_name: str) -> go.Figure:
    figure = go.Figure()
    is_log = spans_decades([values for _, values in curves.values()])
    for line, (name, (steps, values)) in zip(_lines(list(curves)), curves.items(), strict=True):
        label = plain(name)
        if is_log and values[-1] == 0:  # A log axis cannot show zero, so the legend says it.
            label += f" (0 from {steps[values.argmin()]})"
        shown = np.where(np.isfinite(values) & ((values > 0) | (not is_log)), values, np.nan)
        mode = "lines" if len(values) > 1 else "markers"
        figure.add_scatter(x=steps, y=shown, name=label, mode=mode, line=line | {"shape": "hv"})
    figure.update_xaxes(count_axis(step_name, max(steps[-1] for steps, _ in curves.values())))
    figure.update_yaxes(type="log" if is_log else "linear", exponentformat="power")
    return finish(figure, yaxis_title=plain(value_name))


def _lines(names: Sequence[str]) -> list[dict[str, str]]:
    """Give an optimizer one colour in every figure, and dashes to its variants."""
    methods = [name.lower().partition(" ")[0] for name in names]
    if not set(methods) <= OPTIMIZERS.keys():
        return [{"color": colour(index)} for index in range(len(names))]
    # There are more optimizers than colours, so two that share one get dashes too.
    colours = [colour(list(OPTIMIZERS).index(method)) for method in methods]
    return [
        {"color": shade, "dash": _DASHES[colours[:index].count(shade) % len(_DASHES)]}
        for index, shade in enumerate(colours)
    ]
