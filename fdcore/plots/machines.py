"""Moving drawings of the simulated rigs, and plain line figures for teaching."""

from collections.abc import Mapping
from dataclasses import dataclass

import jinja2
import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from fdcore.core.checks import check_choice, check_positive
from fdcore.data.simulation import RIGS
from fdcore.plots.style import LEGEND_ABOVE, NEUTRAL, Range, colour, finish, plain

SLOW_MOTION = 200

_drawings = jinja2.Environment(
    loader=jinja2.PackageLoader("fdcore.plots", "drawings"), autoescape=True
)


@dataclass(frozen=True)
class Drawing:
    svg: str

    def _repr_svg_(self) -> str:
        return self.svg


def draw_machine(rig: str, state: str | None = None, *, rpm: float = 1800) -> Drawing:
    """Draw a rig in slow motion, with its flaw in red and a flash where the flaw is struck.

    Args:
        rig: "bearing", "gearbox" or "motor".
        state: One of the rig's states. None shows no flaw.
        rpm: The speed of the input shaft.
    """
    check_choice("rig", rig, RIGS)
    machine = RIGS[rig]
    if state is not None:
        check_choice("state", state, machine.all_states)
    turn = SLOW_MOTION * 60 / check_positive("rpm", rpm)
    template = _drawings.get_template(f"{rig}.svg")
    facts = {"bearing": machine.bearing, "gears": machine.gears}
    return Drawing(template.render(facts, rig=rig, state=state, turn=turn))


def plot_lines(
    lines: Mapping[str, tuple[ArrayLike, ArrayLike]],
    x_title: str,
    y_title: str,
    *,
    x_range: Range = None,
    marks: Mapping[str, float] | None = None,
    dots: str | None = None,
) -> go.Figure:
    """Draw curves over one another. Of several, the first is a grey background to the rest.

    Args:
        lines: The x and y values of each curve, by its name.
        x_title: What the x values are, with their unit.
        y_title: The same for the y values.
        x_range: The part to draw, as (from, to).
        marks: Named places on the x axis, each of which gets a dotted line.
        dots: The name of a curve to draw as separate points.
    """
    figure = go.Figure()
    low, high = x_range or (-np.inf, np.inf)
    for index, (name, values) in enumerate(lines.items(), start=-(len(lines) > 1)):
        x, y = np.asarray(values, dtype=np.float32)
        shown = (low <= x) & (x <= high)
        line = {"color": NEUTRAL if index < 0 else colour(index), "width": 1.3}
        mode = "markers" if name == dots else "lines"
        style = {"mode": mode, "line": line, "opacity": 0.55 if index < 0 else 1}
        figure.add_scatter(x=x[shown], y=y[shown], name=plain(name), **style)
    for name, x in (marks or {}).items():
        if low <= x <= high:
            label = {
                "text": plain(name),
                "textposition": "end",
                "yanchor": "bottom",
                "textangle": 0,
            }
            figure.add_vline(x, line={"color": colour(3), "dash": "dot", "width": 1}, label=label)
    axes = {"xaxis_title": plain(x_title), "yaxis_title": plain(y_title)}
    return finish(figure, height=280, legend=LEGEND_ABOVE, showlegend=len(lines) > 1, **axes)
