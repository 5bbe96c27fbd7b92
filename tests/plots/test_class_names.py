import numpy as np
import pytest

from fdcore.plots.features import plot_feature
from fdcore.plots.results import plot_confusion
from fdcore.plots.style import shortened

LONG = [f"Pump 7 drive end bearing, stage {number}" for number in (10, 11)]


@pytest.mark.parametrize(
    ("labels", "ticks"),
    [
        (["pump inner", "pump outer"], ["pump inner", "pump outer"]),
        (LONG, ["…10", "…11"]),
        (["ok", LONG[0]], ["ok", "Pump 7 drive…g, stage 10"]),
        (["ok", *(f"{name} of the campaign" for name in LONG)], None),
    ],
)
def test_long_class_names_are_cut_only_as_far_as_they_stay_apart(labels, ticks):
    assert shortened(labels) == (ticks or labels)


def test_figures_have_short_ticks_and_whole_names_on_hover():
    matrix, boxes = plot_confusion(np.eye(2, dtype=int), LONG), plot_feature([1, 2], LONG, name="x")
    assert matrix.layout.yaxis.ticktext == boxes.layout.xaxis.ticktext == ("…10", "…11")
    assert LONG[0] in matrix.data[1].hovertext[0]
    assert LONG[0] in boxes.data[0].hovertemplate
