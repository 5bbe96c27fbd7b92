"""Choosing K, α and modes on a few windows, and describing other windows with that choice."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np

from fdcore.core.cache import cached, digest
from fdcore.core.checks import Floats
from fdcore.core.progress import track
from fdcore.core.workers import worker_map
from fdcore.decomposition.emd import emd
from fdcore.decomposition.result import Decomposition
from fdcore.decomposition.vmd import vmd
from fdcore.features.extract import extract
from fdcore.features.family import Context
from fdcore.features.fitness import mode_fitness
from fdcore.features.statistics import kurtosis
from fdcore.optimizers.result import SearchResult
from fdcore.optimizers.search import minimize
from fdcore.papers.windows import Windows, lowest_rate
from fdcore.pipeline.recipe import load_recipe
from fdcore.pipeline.settings import SearchSettings

WINDOWS_AT_ONCE = 16
QUICK_SEARCH = {"population": 5, "iterations": 2}


@dataclass(frozen=True)
class Choice:
    """K, α and the indices of the kept modes. Without an α, the decomposition is EMD."""

    n_modes: int
    alpha: float | None
    kept: tuple[int, ...] = ()


@dataclass(frozen=True)
class Method:
    """A paper's way from windows to features.

    It keeps the `n_impulsive` modes of highest kurtosis, or else the fittest one. `solver`
    holds options of `vmd`, and `extracting` those that differ once the search is over.
    """

    search: SearchSettings
    families: tuple[Any, ...]
    n_impulsive: int = 0
    solver: dict[str, Any] = field(default_factory=dict)
    extracting: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of_recipe(cls, name: str, **settings: Any) -> Self:
        """Take the search and the features from a built-in recipe, which has the paper's."""
        recipe = load_recipe(name)
        return cls(recipe.search, recipe.features, **settings)

    def searching(self, **changes: Any) -> Self:
        return replace(self, search=self.search.model_copy(update=changes))

    def decompose(self, windows: Floats, choice: Choice, **options: Any) -> Decomposition:
        if choice.alpha is None:
            return emd(windows, choice.n_modes)
        return vmd(windows, choice.n_modes, choice.alpha, **self.solver | options)

    def fitness(self, windows: Floats, choice: Choice) -> Floats:
        """Return (windows, modes) values; lower is better."""
        return mode_fitness(self.search.fitness, self.decompose(windows, choice).modes, windows)

    def objective(self, windows: Floats, point: Floats) -> float:
        return float(self.fitness(windows, _at(point)).min(axis=-1).mean())

    def run_search(self, windows: Floats, seed: int) -> SearchResult:
        """Search (K, α) for the best mode's mean fitness over (windows, samples)."""
        search = self.search
        run = partial(
            minimize,
            partial(self.objective, windows),
            [search.n_modes, search.alpha],
            method=search.optimizer,
            population=search.population,
            iterations=search.iterations,
            options=search.options,
            seed=seed,
            integer=(0, 1),
            parallel=True,
            name="Searching K and α",
        )
        return cached(digest("papers' search", search, self.solver, windows, seed), run)

    def choose(self, windows: Floats, seed: int) -> Choice:
        return self.pick_modes(windows, _at(self.run_search(windows, seed).x))

    def pick_modes(self, windows: Floats, choice: Choice) -> Choice:
        if self.n_impulsive:
            scores = -kurtosis(self.decompose(windows, choice).modes)
        else:
            scores = self.fitness(windows, choice)
        best = scores.mean(axis=0).argsort(kind="stable")[: self.n_impulsive or 1]
        return replace(choice, kept=tuple(sorted(best.tolist())))

    def describe(self, windows: Floats, choice: Choice, sample_rate: float) -> Floats:
        """Return (windows, features) of the kept modes."""

        def run() -> Floats:
            blocks = np.array_split(windows, -(-len(windows) // WINDOWS_AT_ONCE))
            described = []
            with track("Extracting features", len(windows)) as task:
                for values in worker_map(partial(self._describe, choice, sample_rate), blocks):
                    described.append(values)
                    task.advance(len(values))
            return np.concatenate(described)

        settings = (self.families, self.solver | self.extracting, choice, sample_rate)
        return cached(digest("papers' features", settings, windows), run)

    def _describe(self, choice: Choice, sample_rate: float, windows: Floats) -> Floats:
        modes = self.decompose(windows, choice, **self.extracting).modes[:, choice.kept]
        names = [f"mode {index + 1}" for index in choice.kept]
        return extract(modes, self.families, Context(sample_rate), part_names=names).values


def first_window(windows: Windows, index: int) -> Floats:
    """Return (1, samples): the window on which the papers choose a class's settings."""
    return windows.cut(windows.of_class(index)[:1])


def choose_for_each_class(windows: Windows, method: Method, seed: int) -> list[Choice]:
    """The papers' main leak: a window's label decides how that window is decomposed."""
    choices = []
    with track("Searching each class", len(windows.data.classes)) as task:
        for index in range(len(windows.data.classes)):
            choices.append(method.choose(first_window(windows, index), seed + index))
            task.advance()
    return choices


def describe_each_class(windows: Windows, method: Method, choices: list[Choice]) -> Floats:
    """Return a row of features for each row of `windows`, by its class's choice."""
    parts, rate = [], lowest_rate(windows.data)
    with track("Describing each class", len(choices)) as task:
        for index, choice in enumerate(choices):
            parts.append(method.describe(windows.cut(windows.of_class(index)), choice, rate))
            task.advance()
    return np.concatenate(parts)


def _at(point: Floats) -> Choice:
    return Choice(int(point[0]), float(point[1]))
