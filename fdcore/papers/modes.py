"""Choosing K, α and modes on a few windows, and describing other windows with that choice.

A choice is the pipeline's `Decomposer`, with the indices of its kept modes fixed.
"""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np

from fdcore.core.cache import cached, digest
from fdcore.core.checks import Floats
from fdcore.core.progress import collect
from fdcore.core.workers import worker_map
from fdcore.features.decomposer import Decomposer, Keep
from fdcore.features.extract import extract
from fdcore.features.family import Context
from fdcore.features.statistics import kurtosis
from fdcore.optimizers.result import SearchResult
from fdcore.papers.windows import Windows, lowest_rate
from fdcore.pipeline.recipe import Recipe
from fdcore.pipeline.tuning import DecompositionSearch

WINDOWS_AT_ONCE = 16
QUICK_SEARCH = {"population": 5, "iterations": 2}


@dataclass(frozen=True)
class PaperMethod:
    """A paper's way from windows to features.

    `recipe` is the built-in one, which has the paper's search and features. The method keeps the
    `n_impulsive` modes of highest kurtosis, or else the fittest one. `solver` holds options of
    `vmd`, and `extracting` those that differ once the search is over.
    """

    recipe: Recipe
    n_impulsive: int = 0
    solver: dict[str, Any] = field(default_factory=dict)
    extracting: dict[str, Any] = field(default_factory=dict)

    def searching(self, **changes: Any) -> Self:
        return replace(self, recipe=self.recipe.replace(search=changes))

    def vmd(self, n_modes: int, alpha: float, keep: Keep | tuple[int, ...] = "all") -> Decomposer:
        settings = {"n_modes": n_modes, "alpha": alpha, **self.solver}
        return Decomposer("vmd", settings, keep, fitness=self.recipe.search.fitness)

    def run_search(self, windows: Floats, seed: int) -> SearchResult:
        """Search (K, α) for the best mode's mean fitness over (windows, samples)."""
        decomposer = Decomposer("vmd", self.solver, fitness=self.recipe.search.fitness)
        search = DecompositionSearch(decomposer, self.recipe.search)
        key = digest("papers' search", search, windows, seed)
        return cached(key, partial(search.run, windows, seed))

    def choose(self, windows: Floats, seed: int) -> Decomposer:
        n_modes, alpha = self.run_search(windows, seed).x
        return self.pick_modes(windows, self.vmd(int(n_modes), float(alpha)))

    def choose_for_each_class(self, firsts: Floats, seed: int) -> list[Decomposer]:
        """The papers' main leak: a window's label decides how that window is decomposed."""
        choices = (self.choose(window[None], seed + index) for index, window in enumerate(firsts))
        return collect("Searching each class", choices, len(firsts))

    def pick_modes(self, windows: Floats, decomposer: Decomposer) -> Decomposer:
        """Return the decomposer that keeps, of every window, the modes that are best in these."""
        if self.n_impulsive:
            scores = -kurtosis(decomposer.decompose(windows).modes)
        else:
            scores = decomposer.mode_fitness(windows)
        best = scores.mean(axis=0).argsort(kind="stable")[: self.n_impulsive or 1]
        return replace(decomposer, keep=tuple(sorted(best.tolist())))

    def describe(self, windows: Floats, decomposer: Decomposer, sample_rate: float) -> Floats:
        """Return (windows, features) of the kept modes."""
        settings = (decomposer.with_settings(**self.extracting), self.recipe.features, sample_rate)

        def run() -> Floats:
            blocks = np.array_split(windows, -(-len(windows) // WINDOWS_AT_ONCE))
            described = worker_map(partial(_describe, *settings), blocks)
            return np.concatenate(collect("Extracting features", described, len(blocks)))

        return cached(digest("papers' features", settings, windows), run)

    def describe_each_class(self, windows: Windows, choices: list[Decomposer]) -> Floats:
        """Return a row of features for each row of `windows`, by its class's choice."""
        parts = (
            self.describe(windows.cut(windows.of_class(index)), choice, lowest_rate(windows.data))
            for index, choice in enumerate(choices)
        )
        return np.concatenate(collect("Describing each class", parts, len(choices)))


def _describe(
    decomposer: Decomposer, families: tuple[Any, ...], sample_rate: float, windows: Floats
) -> Floats:
    modes = decomposer.modes(windows)
    names = decomposer.part_names([""], modes.shape[1])
    return extract(modes, families, Context(sample_rate), part_names=names).values
