"""Scores over the values of some settings."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from fdcore.core.display import Displayable
from fdcore.core.errors import InputError
from fdcore.data.dataset import Dataset
from fdcore.data.loading import load_dataset
from fdcore.experiments.design import TEST_SET
from fdcore.experiments.engine import Outcome, Trial, run_trials
from fdcore.pipeline.fields import Setting, all_settings, setting_named, settings_in_effect
from fdcore.pipeline.recipe import UNLABELLED_SHARE, Recipe, load_recipe
from fdcore.pipeline.result import Result
from fdcore.pipeline.splits import GROUPINGS, ONE_AT_A_TIME

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MAX_POINTS = 400
# The settings that belong to one classifier, reducer or optimizer begin so.
_OF_A_CHOICE = ("classifier.settings.", "reduction.settings.", "search.options.")


class NoEffect(str):
    """Stands where a point's value did not act, and says why."""


@dataclass(frozen=True, repr=False)
class Sweep(Displayable):
    """An outcome for each point, where a point holds one value of each setting."""

    settings: tuple[str, ...]
    points: tuple[tuple[Any, ...], ...]
    outcomes: tuple[Outcome, ...]

    @property
    def results(self) -> tuple[Result | None, ...]:
        """Each point's result, or None if it failed."""
        return tuple(outcome.result for outcome in self.outcomes)

    @cached_property
    def ran_with(self) -> tuple[tuple[Any, ...], ...]:
        """The points, with `NoEffect` in place of each value that did not act."""
        return tuple(
            _ran_with(dict(zip(self.settings, point, strict=True)), result) if result else point
            for point, result in zip(self.points, self.results, strict=True)
        )

    def summary(self) -> dict[str, str]:
        results = [result for result in self.results if result]
        scores, n_failed = [result.accuracy for result in results], len(self.points) - len(results)
        return {
            "Data": results[0].data.name,
            "Swept": " and ".join(self.settings),
            "Accuracy": f"{min(scores):.1%} to {max(scores):.1%} over {len(scores)} points",
            **({"Failed": f"{n_failed} of {len(self.points)} points"} if n_failed else {}),
            "Caution": "The best point was picked by its test score, which therefore flatters it.",
        }

    def table(self) -> pd.DataFrame:
        """Return a row a point. The columns "no effect" and "problem" appear where they apply."""
        rows = []
        for point, used, outcome in zip(self.points, self.ran_with, self.outcomes, strict=True):
            rows.append(dict(zip(self.settings, point, strict=True)))
            if not (result := outcome.result):
                rows[-1] |= {"accuracy": None, "problem": outcome.problem}
                continue
            rows[-1] |= {"accuracy": result.accuracy, "lowest recall": min(result.recall.values())}
            rows[-1] |= {"macro F1": result.macro_f1, **result.controls, "split": result.split}
            pairs = zip(self.settings, used, strict=True)
            if idle := [name for name, value in pairs if isinstance(value, NoEffect)]:
                rows[-1]["no effect"] = ", ".join(idle)
        return pd.DataFrame(rows)

    def plot(self) -> Figure:
        from fdcore.plots.results import plot_sweep

        return plot_sweep(self)


def sweep(
    data: Dataset | str | Path,
    recipe: Recipe | str | Path,
    values: Mapping[str, Iterable[Any]],
    *,
    test: Dataset | str | Path | None = None,
    controls: bool = False,
) -> Sweep:
    """Evaluate a recipe at every combination of some settings' values.

    Args:
        data: A data set, or what `load_dataset` takes.
        recipe: A recipe, the name of a built-in one, or a TOML file.
        values: The values of each setting, such as `{"noise.test_snr_db": [-4, 0, 10]}`.
        test: A separate data set to test on, in place of a split.
        controls: Whether each point also scores the controls of `evaluate`.
    """
    for name, tried in values.items():
        if isinstance(tried, str) or not isinstance(tried, Iterable):
            raise InputError(f"List the values of {name}, as in [{tried!r}].")
    points = tuple(itertools.islice(itertools.product(*values.values()), MAX_POINTS + 1))
    if not values or not 1 <= len(points) <= MAX_POINTS:
        raise InputError(f"A sweep takes from 1 to {MAX_POINTS} combinations of values.")
    base = load_recipe(recipe)
    if values.keys() & {"adaptation", "adaptation.name"}:  # All points get the same windows.
        base = base.replace({"split.unlabelled_share": base.unlabelled_share or UNLABELLED_SHARE})
    data, test = load_dataset(data), None if test is None else load_dataset(test)
    changes = [applicable(base, dict(zip(values, point, strict=True))) for point in points]
    trials = [Trial(data, base, change, test) for change in changes]
    return Sweep(tuple(values), points, tuple(run_trials(trials, "Sweeping", controls=controls)))


def applicable(base: Recipe, changes: dict[str, Any]) -> dict[str, Any]:
    """Return the changes that make a point of a sweep, with all else as it was.

    The search goes on over the settings that are not swept. The settings of a stage that the
    other changes replace, such as C for kNN, are left out.
    """
    still_searched = [name for name in base.searched if f"decomposition.{name}" not in changes]
    keeps_method = changes.keys().isdisjoint({"decomposition", "decomposition.method"})
    if keeps_method and 0 < len(still_searched) < len(base.searched):
        changes = {"search.enabled": True, "search.variables": still_searched} | changes
    dependent = [name for name in changes if name.startswith(_OF_A_CHOICE) and setting_named(name)]
    if dependent and len(dependent) < len(changes):
        with suppress(InputError):  # The point's own trial will report it.
            chosen = base.replace({n: value for n, value in changes.items() if n not in dependent})
            foreign = set() if chosen.own_parts else set(dependent) - set(all_settings(chosen))
            return {name: value for name, value in changes.items() if name not in foreign}
    return changes


def acting_settings(recipe: Recipe, split: str) -> dict[str, Setting]:
    """Return the settings that act where the data were split in this way, as in `Result.split`."""
    acts = {
        "split.method": split != TEST_SET,
        "split.folds": split in GROUPINGS and recipe.split.method not in ONE_AT_A_TIME,
        "split.train_fraction": split == "time",
        "split.training_share": recipe.split.labels_per_class is None,
    }
    return {
        name: field for name, field in settings_in_effect(recipe).items() if acts.get(name, True)
    }


def typed_numbers(text: str, what: str, *, whole: bool = False, optional: bool = True) -> list[Any]:
    """Read numbers with commas, semicolons or spaces between them.

    If they are `optional`, "none", "no noise" and "all" stand for None.

    >>> typed_numbers("2,4,6", "K", whole=True), typed_numbers("−4; 0.5", "SNR")
    ([2, 4, 6], [-4.0, 0.5])
    """
    plain = text.lower().replace("no noise", "none").replace("−", "-")
    words = re.split(r"[,;\s]+", plain.strip(" ,;"))
    blanks, number = ("none", "all") if optional else (), int if whole else float
    # In "0,5; 1,5" the commas are decimal marks, and in "1,000, 2,000" they group digits.
    two_roles = re.search(r"\d,\d", text) and re.search(r"[;\s]", text.strip(" ,;"))
    with suppress(ValueError):
        if not two_roles:
            return list(dict.fromkeys(None if word in blanks else number(word) for word in words))
    example = "whole numbers, such as 2, 4, 6" if whole else "a point for decimals, as in 0.5, 1, 2"
    raise InputError(f"{what} takes {example}; got {text!r}.")


def _ran_with(point: dict[str, Any], result: Result) -> tuple[Any, ...]:
    recipe = result.recipe
    acting, declared = acting_settings(recipe, result.split), all_settings(recipe)

    def used(name: str, value: Any) -> Any:
        if name.removeprefix("decomposition.") in recipe.searched:
            return NoEffect("searched")
        # Nothing is known of the settings of a user's own part.
        is_known = name in declared or (setting_named(name) and not recipe.own_parts)
        if is_known and name not in acting:
            return NoEffect("not used")
        return len(result.folds) if name == "split.folds" else value

    return tuple(itertools.starmap(used, point.items()))
