"""A recipe laid over a data set, with each stage open to inspection."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fdcore.core.errors import InputError
from fdcore.data.dataset import Dataset
from fdcore.data.loading import load_dataset
from fdcore.optimizers.result import SearchResult
from fdcore.pipeline.describing import AddedNoise, Describer
from fdcore.pipeline.extraction import WindowTable, extract_table
from fdcore.pipeline.recipe import Recipe, load_recipe
from fdcore.pipeline.settings import DecompositionSettings
from fdcore.pipeline.splits import Stretch, split_dataset
from fdcore.pipeline.stage_log import StageLog
from fdcore.pipeline.tuning import search_decomposition
from fdcore.pipeline.windows import plan_windows


class Study:
    """The split and window plan, and the stages up to features. Creating one is cheap.

    `uncut` is for training on whole recordings, where a window need not fit the split.
    """

    def __init__(
        self,
        data: Dataset | str | Path,
        recipe: Recipe | str | Path,
        test: Dataset | str | Path | None = None,
        *,
        uncut: bool = False,
    ) -> None:
        self.recipe = recipe = load_recipe(recipe)
        self.data = data = load_dataset(data)
        self.test = test = None if test is None else load_dataset(test)
        self.entries = data.entries + (test.entries if test else ())
        if len({len(entry.channel_names) for entry in self.entries}) > 1:
            raise InputError("The training and test recordings need the same number of channels.")
        self.split = split_dataset(data, recipe.split, test)
        self.plan = plan_windows(recipe.windows, self.split, uncut=uncut)
        self.log = StageLog()

    def describer(self, train: Sequence[Stretch]) -> tuple[Describer, SearchResult | None]:
        """Settle the decomposition, searching it on `train` if the recipe says so."""
        recipe, search = self.recipe, None
        modes = recipe.decomposition
        if recipe.searches:
            search = search_decomposition(train, self.plan, recipe, self.log)
            found = {"n_modes": int(search.x[0]), "alpha": float(search.x[1])}
            modes = modes.model_copy(update=found)
        elif modes.method == "none":
            modes = DecompositionSettings(method="none")
        # Settings without effect are left out, so that they cannot spoil the cache.
        fitness = recipe.search.fitness if modes.keep == "fitness" else "pe_mi"
        return Describer(self.plan, modes, fitness, recipe.features), search

    def training_table(self, train: Sequence[Stretch], describer: Describer) -> WindowTable:
        settings = self.recipe.noise
        noise = AddedNoise(
            self.recipe.seed, copies=settings.training_copies, copy_snr_db=settings.training_snr_db
        )
        table = extract_table(train, describer, noise, self.data.classes, self.log)
        share = self.recipe.split.training_share
        return table if share == 1 else _thin(table, share)

    def test_table(self, test: Sequence[Stretch], describer: Describer) -> WindowTable:
        noise = AddedNoise(self.recipe.seed, snr_db=self.recipe.noise.test_snr_db)
        return extract_table(test, describer, noise, self.data.classes, self.log)


def _thin(table: WindowTable, share: float) -> WindowTable:
    """Keep an evenly spread share of each class's windows, with their noisy copies."""
    places = table.origins * (table.starts.max() + 1) + table.starts
    kept = []
    for label in np.unique(table.labels):
        own = np.unique(places[table.labels == label])
        count = max(2, round(share * len(own)))
        kept.append(own[np.linspace(0, len(own) - 1, count).round().astype(int)])
    return table.take(np.flatnonzero(np.isin(places, np.concatenate(kept))))
