"""Figures of a score: its confusion matrix, recall, controls, split and sweeps."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from fdcore.plots.style import (
    LEGEND_ABOVE,
    NEUTRAL,
    PALETTE,
    class_colours,
    colour,
    count_axis,
    finish,
    label_axis,
    plain,
    shortened,
)

if TYPE_CHECKING:
    from fdcore.experiments.sweeps import Sweep
    from fdcore.pipeline.result import Result

MAX_SPLIT_ROWS = 60
MAX_LETTERS_ABREAST = 40
LOG_AXIS_RATIO = 50
LOW_MARGINS = {"l": 60, "r": 20, "t": 26, "b": 50}
# From clear to blue, so that empty cells take the page's own background.
SHARE_SCALE = [[0, "rgba(0,114,178,0.04)"], [1, "rgba(0,114,178,1)"]]


def plot_confusion(counts: ArrayLike, classes: Sequence[str]) -> go.Figure:
    """Shade each cell by its share of the true class.

    A point sits on each cell, with x the predicted and y the true class's index,
    because a heat map cannot be clicked.
    """
    counts = np.asarray(counts)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    names = [plain(label) for label in classes]
    ticks = shortened(classes)
    longest = max(map(len, ticks))
    upright = longest * len(classes) > MAX_LETTERS_ABREAST
    margin = LOW_MARGINS | ({"b": min(200, 55 + 6 * longest)} if upright else {})
    height = int(np.clip(110 + 36 * len(classes), max(330, margin["b"] + 200), 900))
    shading = go.Heatmap(
        z=shares, zmin=0, zmax=1, colorscale=SHARE_SCALE, showscale=False, hoverinfo="skip",
        xgap=2, ygap=2,
    )  # fmt: skip
    cells = []
    for is_dark, text_colour in ((True, "white"), (False, None)):
        true, predicted = np.nonzero((counts > 0) & ((shares > 0.6) == is_dark))
        points = go.Scatter(
            x=predicted.tolist(),
            y=true.tolist(),
            mode="markers+text",
            text=[str(count) for count in counts[true, predicted]],
            textfont={"size": 14, "color": text_colour},
            marker={"symbol": "square", "size": (height - 110) / len(classes), "opacity": 0},
            unselected={"textfont": {"color": text_colour}, "marker": {"opacity": 0}},
            hovertext=[
                f"{counts[row, column]} windows of {names[row]} labelled {names[column]}"
                for row, column in zip(true, predicted, strict=True)
            ],
            hoverinfo="text",
        )
        cells.append(points)
    edges = [-0.5, len(classes) - 0.5]
    return finish(
        go.Figure([shading, *cells]),
        height=height,
        showlegend=False,
        margin=margin,
        xaxis_tickangle=-90 if upright else None,
        xaxis=label_axis(ticks) | {"title": "Predicted class", "range": edges, "fixedrange": True},
        yaxis=label_axis(ticks) | {"title": "True class", "range": edges[::-1], "fixedrange": True},
    )


def plot_recall(result: Result) -> go.Figure:
    return class_bars(result.recall, result.classes, "Recall")


def plot_controls(result: Result) -> go.Figure:
    """Set the accuracy beside the controls, and beside always naming the largest class."""
    controls = result.controls | {"always one class": result.largest_share}
    scores = {"this recipe": result.accuracy, **controls}
    return percent_bars(scores, [PALETTE[0]] + [NEUTRAL] * (len(scores) - 1), "Accuracy")


def plot_split(result: Result, fold: int = 0) -> go.Figure:
    """Show which seconds of which recordings train and which test, in one fold."""
    step = -(-len(result.recordings) // MAX_SPLIT_ROWS)
    sides = {"trains": result.folds[fold].train, "tests": result.folds[fold].test}
    bars = []
    for (side, spans), shade in zip(sides.items(), (NEUTRAL, PALETTE[3]), strict=True):
        shown = [span for span in spans if span.recording % step == 0]
        bars.append(
            go.Bar(
                name=side,
                orientation="h",
                y=[span.recording // step for span in shown],
                base=[span.start for span in shown],
                x=[span.stop - span.start for span in shown],
                marker_color=shade,
                hoverinfo="name",
            )
        )
    names = [recording.name for recording in result.recordings[::step]]
    title = None if step == 1 else f"One recording in {step}"
    return finish(
        go.Figure(bars),
        height=max(240, 110 + 18 * len(names)),
        barmode="overlay",
        xaxis_title="Time (s)",
        yaxis=label_axis(names) | {"autorange": "reversed", "title": title},
        legend=LEGEND_ABOVE,
    )


def plot_curves(result: Result, name: str) -> go.Figure:
    """Draw one of the curves in `result.folds[0].curves`, a line a fold."""
    lines = [
        go.Scatter(y=fold.curves[name], name=f"fold {index + 1}", line_color=colour(index))
        for index, fold in enumerate(result.folds)
    ]
    step = "Epoch" if name == "Training loss" else "Iteration"
    steps = count_axis(step, max(len(line.y) for line in lines) - 1)
    return finish(go.Figure(lines), height=300, xaxis=steps, yaxis_title=name, legend=LEGEND_ABOVE)


def plot_progress(name: str, curve: Sequence[float], total: float) -> go.Figure:
    """Draw the values that a running task has reported so far."""
    line = go.Scatter(y=curve, mode="lines+markers", line_color=PALETTE[0], marker_size=4)
    last = max(total, len(curve))
    return finish(
        go.Figure(line),
        height=165,
        margin={"l": 10, "r": 10, "t": 5, "b": 10},
        xaxis=count_axis(f"{plain(name)}: step", last) | {"range": [0, last]},
    )


def plot_recalls(results: dict[str, Result]) -> go.Figure:
    """Set several results' recall side by side, class by class."""
    classes = list(dict.fromkeys(label for result in results.values() for label in result.recall))
    bars = [
        go.Bar(
            x=[classes.index(label) for label in result.recall],
            y=[100 * share for share in result.recall.values()],
            name=plain(name),
            marker_color=colour(index),
            hovertemplate="%{y:.1f}%",
        )
        for index, (name, result) in enumerate(results.items())
    ]
    return finish(
        go.Figure(bars),
        showlegend=True,
        legend=LEGEND_ABOVE,
        xaxis=label_axis(shortened(classes)) | {"title": "Class"},
        yaxis={"title": "Recall (%)", "range": [0, 100]},
    )


def plot_sweep(
    sweep: Sweep,
    *,
    setting_text: Callable[[str], str] = str,
    value_text: Callable[[str, Any], str] = lambda _, value: str(value),
) -> go.Figure:
    """Draw accuracy over the first setting, in a colour for each combination of the others.

    Lines join numbers in rising order. Categories have nothing between them, and get markers.
    """
    # Points that differ only in a value that had no effect are drawn once.
    pairs = zip(sweep.ran_with, sweep.results, strict=True)
    runs = list({repr(point): (point, result) for point, result in pairs if result}.values())
    firsts = [point[0] for point, _ in runs]
    numeric = all(type(first) is not bool and isinstance(first, Real) for first in firsts)
    lines: dict[str, list[tuple[object, float]]] = {}
    if numeric:
        runs.sort(key=lambda run: run[0][0])
    for point, result in runs:
        first, *others = map(plain, map(value_text, sweep.settings, point))
        position = point[0] if numeric else first
        name = ", ".join(others) or "this recipe"
        lines.setdefault(name, []).append((position, 100 * result.accuracy))
        if not others:
            for control, score in result.controls.items():
                lines.setdefault(control, []).append((position, 100 * score))
    traces = [
        go.Scatter(
            x=[position for position, _ in points],
            y=[score for _, score in points],
            name=name,
            mode="lines+markers" if numeric else "markers",
            line_color=colour(index),
            marker={"color": colour(index), "size": 6 if numeric else 11},
        )
        for index, (name, points) in enumerate(lines.items())
    ]
    scale = "linear" if numeric else "category"
    if numeric and min(firsts) > 0 and max(firsts) >= LOG_AXIS_RATIO * min(firsts):
        scale = "log"
    return finish(
        go.Figure(traces),
        xaxis={"title": plain(setting_text(sweep.settings[0])), "type": scale},
        yaxis_title="Accuracy (%)",
        scattermode="overlay" if numeric else "group",
        scattergap=0.7,
        legend_title=plain(", ".join(map(setting_text, sweep.settings[1:]))),
    )


def class_bars(shares: dict[str, float], classes: Sequence[str], title: str) -> go.Figure:
    """Draw a bar for some of the `classes`, each in its own colour."""
    colours, ticks = class_colours(classes), dict(zip(classes, shortened(classes), strict=True))
    bars = {ticks[label]: share for label, share in shares.items()}
    return percent_bars(bars, [colours[label] for label in shares], title)


def percent_bars(scores: dict[str, float], colours: Sequence[str], title: str) -> go.Figure:
    bars = go.Bar(
        x=[100 * score for score in scores.values()],
        y=list(range(len(scores))),
        orientation="h",
        marker_color=colours,
        text=[f"{score:.1%}" for score in scores.values()],
        textposition=["inside" if score > 0.5 else "outside" for score in scores.values()],
        textangle=0,
        constraintext="none",
        hoverinfo="skip",
    )
    return finish(
        go.Figure(bars),
        height=106 + 34 * len(scores),
        margin=LOW_MARGINS,
        xaxis={"title": f"{title} (%)", "range": [0, 100], "fixedrange": True},
        yaxis=label_axis(list(scores)) | {"range": [len(scores) - 0.5, -0.5], "fixedrange": True},
    )
