"""Figures of a comparison: scores with their intervals, transfer maps, and curves with bands."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from fdcore.core.checks import check_choice
from fdcore.core.errors import InputError
from fdcore.experiments.design import Task
from fdcore.plots.results import MAX_LETTERS_ABREAST, SHARE_SCALE
from fdcore.plots.style import LEGEND_BELOW, colour, finish, label_axis, plain, shortened

if TYPE_CHECKING:
    from fdcore.experiments.comparison import Comparison, Score

MAX_PANELS = 48
# So that lines can be told apart in black and white.
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "triangle-down", "cross", "star")
# A curve's factor, its axis, and what None means on it.
CURVES = {
    "noise": ("snr_db", "Test noise, SNR (dB)", "none"),
    "labels": ("labels_per_class", "Labelled windows a class", "all"),
}


def plot_kinds(comparison: Comparison) -> list[str]:
    """Return the kinds of figure that a comparison has, the most telling first."""
    design = comparison.design
    has = {
        "noise": len(design.snr_db) > 1,
        "labels": len(design.labels_per_class) > 1,
        "transfer": design.transfer and not design.unknown,
        "scores": True,
    }
    return [kind for kind, offered in has.items() if offered]


def plot_comparison(
    comparison: Comparison, kind: str | None = None, measure: str | None = None
) -> go.Figure:
    """Bars and bands span a standard deviation over the repeats, or else the 95% interval."""
    kinds = plot_kinds(comparison)
    kind, measure = kind or kinds[0], measure or comparison.measures[0]
    check_choice("For this comparison, kind", kind, kinds)
    check_choice("measure", measure, comparison.measures)
    if kind in CURVES:
        return _curves(comparison, measure, *CURVES[kind])
    return (_transfers if kind == "transfer" else _scores)(comparison, measure)


def _scores(comparison: Comparison, measure: str) -> go.Figure:
    tasks = [task for task in comparison.tasks if not task.train]
    methods = list(comparison.methods)
    figure = _panels([comparison.task_name(task) for task in tasks], 1, 50 + 26 * len(methods))
    for row, task in enumerate(tasks, 1):
        mean, low, high = _spans([comparison.scores[task].get(name) for name in methods], measure)
        for index, method in enumerate(methods):
            bar = {"array": [high[index] - mean[index]], "arrayminus": [mean[index] - low[index]]}
            point = go.Scatter(
                x=[mean[index]], y=[index], error_x=bar | {"color": colour(index)},
                name=plain(method), mode="markers", marker=_marker(index) | {"size": 10},
                hovertemplate="%{x:.1f}%", cliponaxis=False,
            )  # fmt: skip
            figure.add_trace(point, row, 1)
            if np.isnan(mean[index]):
                figure.add_annotation(x=50, y=index, text="failed", showarrow=False, row=row, col=1)
    figure.update_yaxes(label_axis(shortened(methods)), range=[len(methods) - 0.5, -0.5])
    figure.update_xaxes(range=[0, 101], showgrid=True)
    figure.update_xaxes(title=_title(comparison, measure, spans=True), row=len(tasks))
    return figure.update_layout(showlegend=False, margin_b=70, height=figure.layout.height + 30)


def _transfers(comparison: Comparison, measure: str) -> go.Figure:
    tasks = [task for task in comparison.tasks if task.train]
    trained = list(dict.fromkeys(str(task.train) for task in tasks))
    tested = list(dict.fromkeys(str(t.test) for t in tasks)) if comparison.test_data else trained
    panels = list(product(dict.fromkeys(task.pooled for task in tasks), comparison.methods))
    task_name = partial(comparison.task_name, without="split")
    titles = [f"{method}, {task_name(pooled)}".rstrip(", ") for pooled, method in panels]
    # Tilted ticks would run into the title of the panel below.
    letters = len(tested) * max(5, *map(len, tested))
    n_columns = 2 if len(panels) > 1 and letters <= MAX_LETTERS_ABREAST / 2 else 1
    upright = 7 * max(map(len, shortened(tested))) if letters > MAX_LETTERS_ABREAST else 0
    figure = _panels(titles, n_columns, 75 + 34 * len(trained) + upright, 60 + upright)
    for index, (pooled, method) in enumerate(panels):
        shares = np.full((len(trained), len(tested)), np.nan)
        texts = np.full(shares.shape, "", dtype=object)
        for task in (task for task in tasks if task.pooled == pooled):
            place = trained.index(str(task.train)), tested.index(str(task.test))
            score = comparison.scores[task].get(method)
            shares[place] = 100 * score.mean(measure) if score else 0
            texts[place] = f"{shares[place]:.1f}" if score else "failed"
        row, column = divmod(index, n_columns)
        heat = go.Heatmap(
            z=shares, text=texts, texttemplate="%{text}", zmin=0, zmax=100, xgap=2, ygap=2,
            colorscale=SHARE_SCALE, showscale=False, hoverinfo="skip",
        )  # fmt: skip
        figure.add_trace(heat, row + 1, column + 1)
    angle = -90 if upright else 0
    figure.update_xaxes(label_axis(shortened(tested)), tickangle=angle, fixedrange=True)
    figure.update_yaxes(label_axis(shortened(trained)), autorange="reversed", fixedrange=True)
    figure.update_yaxes(showticklabels=False, col=2).update_yaxes(title="Trained on", col=1)
    last_row = -(-len(panels) // n_columns)
    figure.update_xaxes(title="Tested on", row=last_row)
    heading = {"text": _title(comparison, measure), "font_size": 14, "font_weight": "normal"}
    return figure.update_layout(title=heading, margin_t=70, height=figure.layout.height + 30)


def _curves(comparison: Comparison, measure: str, factor: str, axis: str, none: str) -> go.Figure:
    given = getattr(comparison.design, factor)
    values = sorted(given, key=lambda value: np.inf if value is None else value)
    numbers = np.array([value for value in values if value is not None], dtype=float)
    x = np.log2(numbers) if factor == "labels_per_class" else numbers
    if None in values:
        x = np.append(x, x[-1] + (np.diff(x).mean() if len(x) > 1 else 1))
    panels: dict[Task, dict[Any, Task]] = defaultdict(dict)
    for task in (task for task in comparison.tasks if task == task.pooled):
        unset: dict[str, Any] = {factor: None}
        panels[replace(task, **unset)][getattr(task, factor)] = task
    figure = _panels([comparison.task_name(task, without=factor) for task in panels], 1, 280)
    for row, tasks in enumerate(panels.values(), 1):
        for index, method in enumerate(comparison.methods):
            scores = [comparison.scores[tasks[value]].get(method) for value in values]
            mean, low, high = _spans(scores, measure)
            known, group = np.isfinite(low), {"legendgroup": str(index), "name": plain(method)}
            band = go.Scatter(
                x=np.r_[x[known], x[known][::-1]], y=np.r_[low[known], high[known][::-1]],
                fill="toself", fillcolor=colour(index), opacity=0.15, mode="none",
                hoverinfo="skip", showlegend=False, **group,
            )  # fmt: skip
            line = go.Scatter(
                x=x, y=mean, mode="lines+markers", marker=_marker(index), line_color=colour(index),
                hovertemplate="%{y:.1f}%", showlegend=row == 1, cliponaxis=False, **group,
            )  # fmt: skip
            figure.add_traces([band, line], row, 1)
    ticks = [none if value is None else f"{value:g}".replace("-", "−") for value in values]
    figure.update_xaxes(tickvals=x, ticktext=ticks, zeroline=False)
    figure.update_xaxes(title=axis, row=len(panels))
    figure.update_yaxes(title=_title(comparison, measure, spans=True), range=[0, 102])
    room = 20 * len(comparison.methods)
    return figure.update_layout(legend=LEGEND_BELOW, height=figure.layout.height + room)


def _spans(scores: Sequence[Score | None], measure: str) -> Any:
    """Return (mean, low, high) in percent, with NaN for what is not known."""
    spans = [score.span(measure) if score else (np.nan,) * 3 for score in scores]
    return 100 * np.transpose(spans).clip(0, 1)


def _title(comparison: Comparison, measure: str, *, spans: bool = False) -> str:
    """Name the measure, and perhaps what its bars or bands span."""
    title, repeats = f"{measure[0].upper()}{measure[1:]} (%)", comparison.design.repeats
    if comparison.data.simulated:
        title += ", simulated data"
    if spans and repeats > 1:
        return f"{title}<br>mean ± SD of {repeats} repeats"
    scores = (score for task in comparison.scores.values() for score in task.values())
    has_intervals = measure == "accuracy" and any(score.tally.interval for score in scores)
    return f"{title}<br>with its 95% interval" if spans and has_intervals else title


def _marker(index: int) -> dict[str, Any]:
    return {"color": colour(index), "symbol": SYMBOLS[index % len(SYMBOLS)], "size": 7}


def _panels(titles: list[str], n_columns: int, height: int, gap: int = 60) -> go.Figure:
    if len(titles) > MAX_PANELS:
        raise InputError(f"That figure has {len(titles)} panels, and the limit is {MAX_PANELS}.")
    n_rows = -(-len(titles) // n_columns)
    figure = make_subplots(
        n_rows, n_columns, subplot_titles=[plain(title) for title in titles],
        vertical_spacing=gap / (n_rows * height), horizontal_spacing=0.04,
    )  # fmt: skip
    return finish(figure.update_annotations(font_size=13), height=n_rows * height + 50)
