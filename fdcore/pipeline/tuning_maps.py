"""Whole maps of what the pipeline's two searches minimise, on one fold's training windows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from fdcore.classifiers.svm import TunedSVM
from fdcore.classifiers.svm_objective import SvmObjective
from fdcore.core.cache import cached, digest
from fdcore.core.display import Displayable
from fdcore.core.errors import InputError, SettingName
from fdcore.core.progress import collect
from fdcore.core.stages import cache_key, own_name
from fdcore.optimizers.landscape import Landscape, map_landscape
from fdcore.optimizers.result import SearchResult
from fdcore.optimizers.table import OptimizerLike
from fdcore.pipeline.inner_folds import inner_folds
from fdcore.pipeline.settings import MAX_MODES
from fdcore.pipeline.study import Study
from fdcore.pipeline.tuning import DecompositionSearch, searching

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False, repr=False)
class TuningMap(Displayable):
    """A map, and the search of each optimizer over the same function and ranges.

    `searches` goes by the optimizers' names, which for your own function is the function's name.
    """

    landscape: Landscape
    searches: dict[str, SearchResult]

    def summary(self) -> dict[str, str]:
        return self.landscape.summary()

    def table(self) -> pd.DataFrame:
        """Return where each optimizer ended, the best first. A gap below 0 beats the grid."""
        landscape = self.landscape
        rows = [
            (
                method,
                *search.x,
                search.fun,
                landscape.gap(search),
                landscape.share_better(search),
                search.nfev,
            )
            for method, search in self.searches.items()
        ]
        outcome = [landscape.value_name, "Gap to the map's best", "Better cells", "Points computed"]
        table = pd.DataFrame(rows, columns=["Optimizer", *landscape.names, *outcome])
        return table.sort_values([outcome[0], outcome[-1]], ignore_index=True)

    def plot(self, method: str | None = None) -> Figure:
        """Animate one optimizer's swarm over the map; by default the first one's."""
        first = next(iter(self.searches.values()), None)
        return self.landscape.plot(first if method is None else self.searches[method])


def map_decomposition(
    study: Study,
    *,
    fold: int = 0,
    optimizers: Sequence[OptimizerLike] | None = None,
    points: int = 25,
) -> TuningMap:
    """Map the fitness over the one or two settings that the recipe searches, in its ranges.

    `tuning.searching` says what is mapped if the recipe has no search.

    Args:
        study: The recipe, laid over its data.
        fold: The fold whose training side is used, counting from 0.
        optimizers: Each runs the search that `evaluate` would. By default, only the recipe's does.
        points: How many values of a setting are mapped. Every K is.
    """
    recipe = searching(study.recipe)
    tuning, train = DecompositionSearch.of(recipe), study.training_side(fold)
    if len(tuning.ranges) > 2:
        raise InputError(
            "A map shows one or two settings. Name fewer in ", SettingName("search.variables"), "."
        )
    pipeline = replace(study.pipeline, recipe=recipe)

    def search(method: OptimizerLike) -> SearchResult:
        return pipeline.replace({"search.optimizer": method}).search(train)

    searches = _search_all(search, [recipe.search.optimizer] if optimizers is None else optimizers)
    windows, fault_hz = pipeline.search_sample(train)
    sample = windows, study.plan.sample_rate, fault_hz

    def draw() -> Landscape:
        return map_landscape(
            partial(tuning.objective, *sample), **tuning.space,
            points=[MAX_MODES if name == "n_modes" else points for name in tuning.ranges],
            names=tuning.labels, value_name="Fitness", name=f"Mapping {tuning.name}",
        )  # fmt: skip

    inputs = (tuning.decomposer, sample, tuning.ranges, points)
    key = cache_key("fitness map", *inputs, parts=tuning.decomposer.parts)
    return TuningMap(cached(key, draw), searches)


def map_svm(
    study: Study,
    *,
    fold: int = 0,
    optimizers: Sequence[OptimizerLike] | None = None,
    points: int = 25,
) -> TuningMap:
    """Map the validation loss of an SVM on the recipe's features, at `points`² values of C and γ.

    Ranges and budgets are the recipe's if its classifier is the tuned SVM, else the defaults.
    The arguments are those of `map_decomposition`.
    """
    pipeline = study.pipeline.replace({"classifier": "tuned-svm", "adaptation": "none"})
    train = study.training_side(fold)
    recipe, table = pipeline.recipe, pipeline.training_table(train, pipeline.settle(train)[0])
    tuned = TunedSVM(**recipe.classifier.settings)

    def search(method: OptimizerLike) -> SearchResult:
        # Spelling out the default optimizer would miss what `evaluate` has cached.
        rival = {} if method == tuned.optimizer else {"classifier.settings.optimizer": method}
        return pipeline.replace(rival).fit(table).classifier.search_

    searches = _search_all(search, [tuned.optimizer] if optimizers is None else optimizers)
    _, values = pipeline.fit_reducer(table)
    folds = inner_folds(table) or tuned.cv
    bounds = [(tuned.c_min, tuned.c_max), (tuned.gamma_min, tuned.gamma_max)]

    def draw() -> Landscape:
        objective = SvmObjective(
            values, table.labels, cv=folds, tuning_rows=tuned.tuning_rows, seed=recipe.seed
        )
        return map_landscape(
            objective, bounds, points=points, log=(0, 1), names=("C", "γ"),
            value_name="Validation loss", name="Mapping C and γ",
        )  # fmt: skip

    inputs = (values, table.labels, folds, tuned.tuning_rows, recipe.seed, bounds, points)
    return TuningMap(cached(digest("C–γ map", *inputs), draw), searches)


def _search_all(
    search: Callable[[OptimizerLike], SearchResult], methods: Sequence[OptimizerLike]
) -> dict[str, SearchResult]:
    named: dict[str, OptimizerLike] = {}
    for number, method in enumerate(methods, 1):
        name = method if isinstance(method, str) else own_name(method)
        # Two partials of one function have the same name.
        named[name if named.get(name, method) == method else f"{name} {number}"] = method
    if len(named) == 1:  # The search shows its own progress.
        return {name: search(method) for name, method in named.items()}
    searches = collect("Running each optimizer", map(search, named.values()), len(named))
    return dict(zip(named, searches, strict=True))
