"""The search for the settings of a decomposition, such as VMD's K and α."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

from fdcore.core.checks import Floats
from fdcore.core.display import joined
from fdcore.core.errors import InputError
from fdcore.decomposition.table import DECOMPOSITIONS, Method
from fdcore.features.decomposer import Decomposer
from fdcore.optimizers.result import SearchResult
from fdcore.optimizers.search import minimize
from fdcore.optimizers.table import OPTIMIZERS
from fdcore.pipeline.recipe import Recipe
from fdcore.pipeline.settings import Range, SearchSettings


@dataclass(frozen=True)
class DecompositionSearch:
    """Minimises the best mode's fitness, averaged over some windows.

    A point holds a value for each of `ranges`. `labels` names its axes, `name` the whole, and
    `settings_at` turns it into settings for `recipe.replace(decomposition=...)`.
    """

    decomposer: Decomposer
    settings: SearchSettings

    @classmethod
    def of(cls, recipe: Recipe) -> Self:
        # Settings that do not affect the search are reset, so that changing them still hits the
        # cache.
        every_mode = replace(recipe.decomposer, keep="all", n_kept=0, fitness=recipe.search.fitness)
        search = cls(every_mode, recipe.search.model_copy(update={"enabled": True}))
        return replace(search, decomposer=every_mode.with_settings(**dict.fromkeys(search.ranges)))

    @property
    def method(self) -> Method:
        return DECOMPOSITIONS.find(self.decomposer.method)

    @cached_property
    def ranges(self) -> dict[str, Range]:
        """The range of each searched setting, by the name that `fold.chosen` has for it."""
        return self.settings.ranges_for(self.method)

    @property
    def labels(self) -> tuple[str, ...]:
        """Each searched setting's symbol or title, as in ("K", "Added noise")."""
        return tuple(map(self.method.label_of, self.ranges))

    @property
    def name(self) -> str:
        """What is searched, to go within a sentence: "K and α", or "K and added noise"."""
        return joined(label.lower() if len(label) > 1 else label for label in self.labels)

    @property
    def space(self) -> dict[str, Any]:
        """The ranges, as `minimize` and `map_landscape` take them."""
        ranges = list(self.ranges.values())
        return {
            "bounds": [(span.low, span.high) for span in ranges],
            "integer": [i for i, span in enumerate(ranges) if isinstance(span.low, int)],
            "log": [i for i, span in enumerate(ranges) if span.log],
        }

    @property
    def parts(self) -> tuple[Any, ...]:
        """Its stages and their settings, as `cache_key` takes them."""
        optimizer = OPTIMIZERS.part(self.settings.optimizer)
        return (*self.decomposer.parts, optimizer, *self.settings.options.values())

    def settings_at(self, point: Iterable[float]) -> dict[str, float]:
        pairs = zip(self.ranges.items(), point, strict=True)
        return {
            name: round(x) if isinstance(span.low, int) else float(x) for (name, span), x in pairs
        }

    def objective(
        self, windows: Floats, rate: float | None, fault_hz: Floats | None, point: Floats
    ) -> float:
        decomposer = self.decomposer.with_settings(**self.settings_at(point))
        return float(decomposer.mode_fitness(windows, rate, fault_hz).min(axis=-1).mean())

    def run(
        self, windows: Floats, seed: int, rate: float | None = None, fault_hz: Floats | None = None
    ) -> SearchResult:
        return minimize(
            partial(self.objective, windows, rate, fault_hz),
            **self.space,
            method=self.settings.optimizer,
            population=self.settings.population,
            iterations=self.settings.iterations,
            seed=seed,
            options=self.settings.options,
            parallel=True,
            name=f"Searching {self.name}",
        )


def searching(recipe: Recipe) -> Recipe:
    """Return the recipe with its search switched on, as `map_decomposition` maps it.

    EMD, which is searched only on request, has all its numeric settings searched. Where there
    is no decomposition, VMD takes its place.
    """
    # Which modes are kept plays no part, and might not suit the range of K.
    changes: dict[str, Any] = {"decomposition.keep": "all", "search.enabled": True}
    entry = recipe.decomposition.entry
    if entry is None:
        changes["decomposition"] = "vmd"
    elif not recipe.search.ranges_for(entry):
        if not entry.numeric:
            raise InputError(f"{entry.title} has no numeric setting to search.")
        changes["search.variables"] = entry.numeric
    return recipe.replace(changes)
