"""The search for one K and α that all classes share."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fdcore.core.cache import digest
from fdcore.core.checks import Floats
from fdcore.decomposition.vmd import vmd
from fdcore.features.fitness import mode_fitness
from fdcore.optimizers.result import SearchResult
from fdcore.optimizers.search import minimize
from fdcore.pipeline.recipe import Recipe
from fdcore.pipeline.splits import Stretch
from fdcore.pipeline.stage_log import StageLog
from fdcore.pipeline.windows import WindowPlan, load_stretch


@dataclass(frozen=True, eq=False)
class VMDObjective:
    """The best mode's fitness at a point (K, α), averaged over (windows, samples)."""

    windows: Floats
    fitness: str
    tau: float = 0.0
    engine: str = "fdcore"

    def __call__(self, point: Floats) -> float:
        n_modes, alpha = point
        modes = vmd(
            self.windows, int(n_modes), float(alpha), tau=self.tau, engine=self.engine
        ).modes
        return float(mode_fitness(self.fitness, modes, self.windows).min(axis=-1).mean())


def vmd_objective(train: Sequence[Stretch], plan: WindowPlan, recipe: Recipe) -> VMDObjective:
    """Draw an equal, seeded number of training windows from each class."""
    by_class: dict[str, list[tuple[Stretch, int]]] = defaultdict(list)
    for stretch in train:
        by_class[stretch.entry.label] += [(stretch, i) for i in range(plan.count(stretch))]
    count = min(recipe.search.windows_per_class, *map(len, by_class.values()))
    random = np.random.default_rng(recipe.seed)
    drawn: dict[Stretch, list[int]] = defaultdict(list)
    for candidates in by_class.values():
        for choice in random.choice(len(candidates), count, replace=False):
            stretch, window = candidates[choice]
            drawn[stretch].append(window * plan.hop)
    windows = [
        plan.cut(plan.prepare(load_stretch(stretch, plan.seconds)), np.array(starts))
        for stretch, starts in drawn.items()
    ]
    return VMDObjective(
        np.concatenate(windows).reshape(-1, plan.length),
        recipe.search.fitness,
        recipe.decomposition.tau,
        recipe.decomposition.engine,
    )


def search_decomposition(
    train: Sequence[Stretch], plan: WindowPlan, recipe: Recipe, log: StageLog
) -> SearchResult:
    """Search (K, α) on training windows alone."""
    search, modes = recipe.search, recipe.decomposition

    def run() -> SearchResult:
        return minimize(
            vmd_objective(train, plan, recipe),
            [search.n_modes, search.alpha],
            method=search.optimizer,
            population=search.population,
            iterations=search.iterations,
            seed=recipe.seed,
            integer=(0, 1),
            options=search.options,
            parallel=True,
            name="Searching K and α",
        )

    sources = [(s.entry.digest, s.entry.label, s.start, s.stop) for s in train]
    with log.stage("search"):
        key = digest("search", sources, plan, search, modes.tau, modes.engine, recipe.seed)
        return log.piece(key, run)
