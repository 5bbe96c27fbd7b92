"""The features of one fold's training windows, with their ranking, maps and windows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import silhouette_score

from fdcore.classifiers.folds import even_sample
from fdcore.classifiers.lle import LLEReducer
from fdcore.classifiers.reducers import REDUCERS
from fdcore.core.checks import Floats, Ints, check_choice, check_count
from fdcore.core.display import Displayable
from fdcore.data.recording import Recording
from fdcore.features.ranking import rank_features
from fdcore.pipeline.excerpts import decomposer_title
from fdcore.pipeline.extractor import AddedNoise, Extractor
from fdcore.pipeline.segments import Segment
from fdcore.pipeline.study import Study
from fdcore.pipeline.window_table import WindowTable, extract_table

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MAX_DRAWN_WINDOWS = 3000
PARTNERS_TRIED = 30


@dataclass(frozen=True, eq=False)
class Embedding:
    """`points` of a `FeatureSpace`'s `drawn` rows on a plane.

    `silhouette` runs from −1 to 1, and is high where classes are tight and far apart. `note` says
    what a reader of the map must know.
    """

    title: str
    points: Floats
    silhouette: float
    note: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class FeatureSpace(Displayable):
    """`windows` has a row for each training window of a fold. `ranking` is of its columns."""

    study: Study
    extractor: Extractor
    windows: WindowTable
    ranking: pd.DataFrame
    fold: int = 0

    @cached_property
    def labels(self) -> NDArray[np.str_]:
        return np.array(self.study.pipeline.classes)[self.windows.labels]

    @cached_property
    def drawn(self) -> Ints:
        """The rows that pictures show: all, or a seeded sample that treats classes alike."""
        random = np.random.default_rng(self.study.recipe.seed)
        return even_sample(self.windows.labels, MAX_DRAWN_WINDOWS, random)

    def column(self, name: str) -> Floats:
        check_choice("The feature", name, self.windows.names)
        return self.windows.values[:, self.windows.names.index(name)]

    def partner(self, name: str) -> str:
        """Return a good feature that says something other than the one named."""
        best = self.ranking.head(PARTNERS_TRIED)
        ranks = pd.DataFrame({other: self.column(other) for other in best["feature"]}).rank()
        with np.errstate(invalid="ignore", divide="ignore"):  # A constant has no correlation.
            likeness = ranks.corrwith(pd.Series(self.column(name)).rank()).abs().fillna(1)
        return str(((1 - likeness) * best["separation"].to_numpy()).idxmax())

    def embed(self, method: str = "tsne", **settings: Any) -> Embedding:
        """Map the `drawn` rows by one of `REDUCERS`, which sees no labels.

        Args:
            method: "tsne", "pca" or "lle".
            **settings: The reducer's own, such as `perplexity`. Unless `n_neighbors` is given, LLE
                takes as many as keep its map from shrinking to points.
        """
        check_choice("method", method, REDUCERS)
        # Dropping the recipe's own reduction first drops its settings too.
        pipeline = self.study.pipeline.replace({"reduction": "none"})
        pipeline = pipeline.replace({"reduction": method, "reduction.settings": settings})
        rows = self.windows.take(self.drawn)
        fitted, points = pipeline.fit_reducer(rows)
        reducer, note = fitted.reducer, ""
        if isinstance(reducer, LLEReducer):
            used = reducer.n_neighbors_
            if "n_neighbors" not in settings and (enough := reducer.enough_neighbors()) > used:
                return self.embed(method, **settings, n_neighbors=enough)
            note = f"LLE used {used} neighbours."
            if (groups := reducer.count_groups(used)) > 1:
                note += (
                    f" With so few, the windows fall into {groups} groups that have no neighbour "
                    "outside, and LLE shrinks each group to a point."
                )
        silhouette = silhouette_score(points, rows.labels)
        return Embedding(REDUCERS[method].title, points, silhouette, note)

    def place(self, row: int) -> tuple[Segment, float]:
        """Return a row's segment, and its window's start in seconds into the recording."""
        check_count("row", row, least=0, most=len(self.labels) - 1)
        segment = self.windows.segments[self.windows.origins[row]]
        offset = self.windows.starts[row] / self.study.plan.sample_rate
        return segment, float(segment.start / segment.entry.sample_rate + offset)

    def window(self, row: int) -> Recording:
        """Return the very samples that a row's features were taken from."""
        plan, (segment, _) = self.study.plan, self.place(row)
        signals = plan.cut(plan.prepare(segment.load()), self.windows.starts[[row]])[0]
        entry = segment.entry
        units = plan.with_units_stated_by([entry]).units
        metadata = replace(entry.metadata, sample_rate=plan.sample_rate, unit=units)
        return Recording(signals, name=entry.name, metadata=metadata)

    def summary(self) -> dict[str, str]:
        decomposer = self.extractor.decomposer
        return {
            "Training windows": f"{len(self.labels):,}",
            "Features": f"{len(self.windows.names):,}",
            "Decomposition": decomposer_title(decomposer) if decomposer.is_on else "none",
            "Best feature": self.ranking["feature"].iloc[0],
        }

    def table(self) -> pd.DataFrame:
        """Return a row a window: its class, recording and start, then its features."""
        places = [self.place(row) for row in range(len(self.labels))]
        facts = {
            "class": self.labels,
            "recording": [segment.entry.name for segment, _ in places],
            "start (s)": [start for _, start in places],
        }
        features = pd.DataFrame(self.windows.values, columns=list(self.windows.names))
        return pd.concat([pd.DataFrame(facts), features], axis=1)

    def every_window(self) -> pd.DataFrame:
        """Return `table` for the windows of both sides, all described as this fold's are.

        "side" is a window's side in this fold, and "fold" counts the fold that tests it from 1.
        """
        folds, pipeline = self.study.split.folds, self.study.pipeline
        shown = folds[self.fold]
        sides = dict.fromkeys(shown.train, "training") | dict.fromkeys(shown.test, "test")
        both = sorted(sides, key=lambda segment: (segment.index, segment.start))
        windows = extract_table(both, self.extractor, AddedNoise(), pipeline.classes, pipeline.log)
        table = replace(self, windows=windows).table()
        fold_of = {segment: number for number, fold in enumerate(folds, 1) for segment in fold.test}
        segments = [both[origin] for origin in windows.origins]
        table.insert(3, "fold", pd.array([fold_of.get(segment) for segment in segments], "Int64"))
        table.insert(4, "side", [sides[segment] for segment in segments])
        return table

    def plot(self) -> Figure:
        from fdcore.plots.features import plot_ranking

        return plot_ranking(self.ranking)


def explore_features(study: Study, *, fold: int = 0) -> FeatureSpace:
    """Describe and rank a fold's training windows, through the cache that `evaluate` uses.

    Noisy training copies are left out, so that each row is a real window.

    Args:
        study: The recipe, laid over its data.
        fold: The fold whose training side is used, counting from 0.
    """
    train = study.training_side(fold)
    extractor, _ = study.pipeline.settle(train)
    # A classifier of raw windows takes no features, but they can still be looked at.
    extractor = replace(extractor, families=study.recipe.features)
    table = study.pipeline.training_table(train, extractor)
    _, firsts = np.unique(np.c_[table.origins, table.starts], axis=0, return_index=True)
    table = table.take(firsts)
    ranking = rank_features(table.values, table.labels, names=table.names)
    return FeatureSpace(study, extractor, table, ranking, fold)
