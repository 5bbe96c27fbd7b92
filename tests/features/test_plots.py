import numpy as np
import pytest

from fdcore.core.errors import InputError
from fdcore.features.ranking import rank_features
from fdcore.plots.features import plot_embedding, plot_feature, plot_ranking
from fdcore.plots.style import colour

POINTS = np.arange(12.0).reshape(6, 2)
LABELS = ["a", "b"] * 3


def test_embedded_points_carry_their_row_and_side():
    figure = plot_embedding(POINTS, LABELS, is_test=np.arange(6) > 3, classes=["c", "b", "a"])
    drawn = {
        row: (x, y, trace.marker.color, trace.marker.symbol)
        for trace in figure.data
        if trace.customdata
        for row, x, y in zip(trace.customdata, trace.x, trace.y, strict=True)
    }
    assert drawn == {
        row: (*POINTS[row], colour(2 - row % 2), "diamond-open" if row > 3 else "circle")
        for row in range(6)
    }
    assert [trace.name for trace in figure.data if trace.showlegend] == ["b", "a"]


def test_one_component_is_drawn_against_the_row():
    assert plot_embedding(POINTS[:, :1], LABELS).data[1].y.tolist() == [1, 3, 5]


def test_each_class_has_its_box():
    boxes = plot_feature(POINTS[:, 0], LABELS, name="RMS").data
    assert {box.name: box.y.tolist() for box in boxes} == {"a": [0, 4, 8], "b": [2, 6, 10]}


def test_the_ranking_shows_the_best():
    ranking = rank_features(np.c_[POINTS, [0, 1] * 3], LABELS, names=["x", "y", "best"])
    assert plot_ranking(ranking, top=2).layout.yaxis.ticktext == ("best", "x")


def test_names_stay_text():
    text = "<b>$x$</b>"
    labels = [text, "b"] * 3
    for figure in (
        plot_embedding(POINTS, labels, method=text),
        plot_feature(POINTS[:, 0], labels, name=text),
        plot_ranking(rank_features(POINTS, labels, names=[text, "y"])),
    ):
        assert "&lt;b&gt;" in str(figure.to_dict())
        assert "<b>" not in str(figure.to_dict())


def test_mismatched_rows_are_refused():
    with pytest.raises(InputError, match="each of the 6 windows"):
        plot_embedding(POINTS, LABELS[:5])
    with pytest.raises(InputError, match="True or False"):
        plot_embedding(POINTS, LABELS, is_test=[4, 5])
