"""Landscapes, and the figures of searches."""

import numpy as np
import pytest

from fdcore.core.errors import InputError
from fdcore.core.progress import Monitor
from fdcore.optimizers.chaos import cubic_map
from fdcore.optimizers.comparison import compare_optimizers
from fdcore.optimizers.landscape import map_landscape
from fdcore.optimizers.search import minimize
from fdcore.plots.search import plot_convergence, plot_orbit

BOUNDS = [(3, 10), (1e-2, 1e2)]
KINDS = {"integer": [0], "log": [1]}


def valley(x):
    return (x[0] - 6) ** 2 + (np.log10(x[1]) - 0.75) ** 2


@pytest.fixture(scope="module")
def landscape():
    return map_landscape(valley, BOUNDS, points=(25, 5), names=("K", "<b>α</b>"), **KINDS)


@pytest.fixture(scope="module")
def search():
    return minimize(valley, BOUNDS, **KINDS)


def test_the_map_holds_the_function_on_its_grid(landscape, search):
    assert landscape.x.tolist() == list(range(3, 11))
    np.testing.assert_allclose(landscape.y, [0.01, 0.1, 1, 10, 100])
    np.testing.assert_allclose(landscape.values, valley(np.meshgrid(landscape.x, landscape.y)))
    np.testing.assert_allclose(landscape.table().iloc[0], [6, 10, 0.0625])
    assert landscape.gap(search) == pytest.approx(-0.0625, abs=1e-4)
    assert landscape.share_better(search) == 0
    assert "<b>α" not in landscape._repr_html_()


def test_a_map_needs_two_variables():
    with pytest.raises(InputError, match="two variables"):
        map_landscape(sum, [(0, 1)] * 3)


def test_the_swarm_moves_over_a_map_whose_points_can_be_clicked(landscape, search):
    figure = landscape.plot(search)
    clickable = figure.data[1]
    np.testing.assert_allclose(clickable.customdata, valley((clickable.x, clickable.y)))
    assert len(clickable.x) == 40
    assert figure.data[figure.frames[0].traces[0]].name == "Swarm"
    np.testing.assert_array_equal(
        [frame.data[0].y for frame in figure.frames], search.populations[..., 1]
    )
    assert (figure.layout.xaxis.type, figure.layout.yaxis.type) == ("linear", "log")
    assert "<b>" not in figure.layout.yaxis.title.text + clickable.hovertemplate


def test_curves_use_a_log_axis_only_where_it_helps(search):
    figure = plot_convergence({"<i>": search})
    np.testing.assert_array_equal(figure.data[0].y, search.history)
    assert (figure.layout.yaxis.type, figure.data[0].name) == ("log", "&lt;i&gt;")
    assert minimize(sum, [(-1, 1)]).plot().layout.yaxis.type == "linear"
    solved = minimize(lambda x: (x @ x) ** 8, [(-1, 1)] * 2, method="idbo").plot()
    assert "0 from" in solved.data[0].name


def test_comparison_curves_and_orbits():
    found = compare_optimizers(valley, BOUNDS, methods=["gwo", "woa"], trials=2, iterations=3)
    np.testing.assert_array_equal([trace.y for trace in found.plot().data], found.curves.mean(1))
    np.testing.assert_array_equal(plot_orbit(cubic_map(9)).data[0].y, cubic_map(9))


def test_iterations_tick_at_whole_numbers():
    short, long = (minimize(sum, [(-1, 1)], iterations=count).plot() for count in (2, 100))
    assert (short.layout.xaxis.dtick, long.layout.xaxis.dtick) == (1, None)


class Remembering(list):
    def remove(self, task):
        """Keep a finished task."""


def test_maps_and_comparisons_report_their_best_so_far():
    with Monitor() as monitor:
        monitor.tasks = Remembering()
        mapped = map_landscape(valley, BOUNDS, points=5, **KINDS)
        raced = compare_optimizers(valley, BOUNDS, methods=["gwo", "woa"], trials=2, iterations=3)
    steps = (mapped.values.min(axis=1), raced.values.ravel())
    for task, values in zip(monitor.tasks, steps, strict=True):
        np.testing.assert_array_equal(task.curve, np.minimum.accumulate(values))
