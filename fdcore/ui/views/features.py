"""The views of the Features page. A click on any window's point shows that window."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import streamlit as st
from plotly.graph_objects import Figure

from fdcore.classifiers.lle import LLE_MOST_NEIGHBORS
from fdcore.classifiers.reducers import REDUCERS
from fdcore.core.progress import collect
from fdcore.pipeline.exploring import Embedding, FeatureSpace
from fdcore.plots import features as plots
from fdcore.plots.style import class_colours
from fdcore.ui.messages import explain, literal, note
from fdcore.ui.runtime import jobs, state
from fdcore.ui.views import equations
from fdcore.ui.views.decompose.settings import open_in_decompose
from fdcore.ui.widgets.inputs import choose, remembered
from fdcore.ui.widgets.output import chart, download_csv, table
from fdcore.ui.widgets.zoom import Zoom

MAX_FEATURES_OFFERED = 500

# Cutting a window prepares its whole stretch, which is slow for a long recording.
_samples = lru_cache(maxsize=4)(FeatureSpace.window)


@dataclass
class PickedWindow:
    """A window's place among the drawn ones, and the key of the features that it belongs to."""

    key: Any = None
    place: int | None = None


@dataclass(frozen=True)
class ShownFeatures:
    """The features on the page, with their job's key and each reducer's settings."""

    space: FeatureSpace
    key: Any
    map_settings: dict[str, dict[str, Any]]

    @property
    def picked(self) -> int | None:
        picked = state.of(PickedWindow)
        return picked.place if picked.key == self.key else None

    @property
    def by_class(self) -> dict[str, Any]:
        space = self.space
        return {"labels": space.labels[space.drawn], "classes": space.study.data.classes}

    def values(self, name: str) -> Any:
        return self.space.column(name)[self.space.drawn]


def map_settings() -> dict[str, dict[str, Any]]:
    perplexity = remembered(
        st.slider, "Perplexity of t-SNE", key="features-perplexity", default=30, min_value=2,
        max_value=100, help="About how many neighbours each window keeps near.",
    )  # fmt: skip
    neighbours = remembered(
        st.select_slider, "Neighbours of LLE", key="features-neighbours", default=0,
        options=[0, *range(3, LLE_MOST_NEIGHBORS + 1)], format_func=lambda n: str(n or "automatic"),
        help="Automatic takes as many as join all windows into one group.",
    )  # fmt: skip
    lle = {"n_neighbors": neighbours} if neighbours else {}
    return {"tsne": {"perplexity": perplexity}, "lle": lle}


def _ranking(shown: ShownFeatures) -> None:
    ranking = shown.space.ranking
    bars, boxes = st.columns(2)
    with boxes:
        name = _feature_picker(shown, "Feature", key="features-one", label_visibility="collapsed")
        figure = plots.plot_feature(
            shown.values(name), name=name, selected=shown.picked, **shown.by_class
        )
        _pickable(shown, figure, key="feature-by-class")
    with bars:
        figure = plots.plot_ranking(ranking, selected=name)
        for point in chart(figure, key="feature-ranking", clickable=True)[:1]:
            if (clicked := ranking["feature"].iloc[point["y"]]) != name:
                state.workspace().inputs["features-one"] = clicked
                st.rerun()
    _window(shown)
    explain(
        "The features that best tell the classes apart, each on its own. Click a bar to see that "
        "feature by class, and a point to see its window.",
        equations.RANKING,
    )


def _maps(shown: ShownFeatures) -> None:
    work = partial(_embed_all, shown.space, shown.map_settings)
    maps = jobs.live_value(
        "embed", (shown.key, shown.map_settings), work, title="Mapping the windows"
    )
    if maps is None:
        return
    titles = {"": "All three"} | {embedding.title: embedding.title for embedding in maps}
    only = remembered(
        st.pills, "Map", key="features-map", default="", options=titles, required=True,
        label_visibility="collapsed",
    )  # fmt: skip
    drawn = [embedding for embedding in maps if only in ("", embedding.title)]
    figure = plots.plot_embeddings(drawn, selected=shown.picked, **shown.by_class)
    _pickable(shown, figure, key="feature-maps")
    note(" ".join(embedding.note for embedding in drawn))
    _window(shown)
    explain(
        "Each point is a window, placed so that windows with like features lie together. Classes "
        "that mix here are hard to tell apart. Click a point to see its window.",
        equations.MAPS,
    )


def _pair(shown: ShownFeatures) -> None:
    left, right = st.columns(2)
    with left:
        across = _feature_picker(shown, "Across", key="features-across")
    with right:
        up = _feature_picker(shown, "Up", key="features-up", default=shown.space.partner(across))
    figure = plots.plot_pair(
        shown.values(across), shown.values(up), names=(across, up), selected=shown.picked,
        **shown.by_class,
    )  # fmt: skip
    _pickable(shown, figure, key="feature-pair")
    _window(shown)
    explain(
        "Two features against each other, a point a window. Points on one curve mean that the "
        "two say the same. Click a point to see its window."
    )


def _table(shown: ShownFeatures) -> None:
    space = shown.space
    columns = {
        "Separation": st.column_config.ProgressColumn(format="%.3f", min_value=0, max_value=1)
    }
    ranking = space.ranking.set_axis(["Feature", "Separation", "ANOVA F"], axis="columns")
    table(ranking, key="ranking", formats={"ANOVA F": "%.4g"}, column_config=columns)
    explain("Every feature, the best first.", equations.RANKING)
    every = jobs.live_value("every-window", shown.key, space.every_window, title="Listing windows")
    if every is not None:
        download_csv("Every window's features", lambda: every, "features")
        st.caption(
            f"The file has all {len(every):,} windows, described with this fold's settings. "
            "It gives each window's side in this fold, and the fold that tests it."
        )


def _embed_all(space: FeatureSpace, settings: dict[str, dict[str, Any]]) -> list[Embedding]:
    maps = (space.embed(method, **settings.get(method, {})) for method in REDUCERS)
    return collect("t-SNE, PCA and LLE", maps, len(REDUCERS))


def _feature_picker(shown: ShownFeatures, label: str, **options: Any) -> str:
    names = shown.space.ranking["feature"].head(MAX_FEATURES_OFFERED).tolist()
    titles = {name: f"{place}. {name}" for place, name in enumerate(names, start=1)}
    return choose(label, titles, **options)


def _pickable(shown: ShownFeatures, figure: Figure, *, key: str) -> None:
    for point in chart(figure, key=key, clickable=True)[:1]:
        if point.get("customdata", shown.picked) != shown.picked:
            picked = state.of(PickedWindow)
            picked.key, picked.place = shown.key, int(point["customdata"])
            st.rerun()


def _window(shown: ShownFeatures) -> None:
    if shown.picked is None:
        return
    space = shown.space
    row = int(space.drawn[shown.picked])
    segment, start = space.place(row)
    entry, zoom = segment.entry, Zoom("window-zoom", (shown.key, row))
    with st.container(border=True, key="picked-window"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"**{literal(entry.label)}** · {literal(entry.name)}, from {start:.3f} s",
                width="stretch",
            )
            zoom.reset_button()
            if st.button("Decompose it", icon=":material/airwave:", type="tertiary"):
                open_in_decompose(segment.index, start, space.extractor.decomposer)
        figure = plots.plot_window(
            _samples(space, row), line_colour=class_colours(space.study.data.classes)[entry.label],
            time_range=zoom.ranges.get("time"), frequency_range=zoom.ranges.get("frequency"),
        )  # fmt: skip
        zoom.chart(figure, key="window", axes=["time", "frequency"])


VIEWS: dict[str, Callable[[ShownFeatures], None]] = {
    "Ranking": _ranking,
    "t-SNE, PCA and LLE": _maps,
    "Two features": _pair,
    "Table": _table,
}
