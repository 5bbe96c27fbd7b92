"""A recipe laid over a data set, with each stage open to inspection."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from fdcore.classifiers.table import CLASSIFIERS
from fdcore.core.checks import check_choice, check_count
from fdcore.core.errors import InputError, SettingName
from fdcore.data.dataset import Dataset
from fdcore.data.loading import load_dataset
from fdcore.pipeline.chain import Pipeline
from fdcore.pipeline.preview import sample_folds
from fdcore.pipeline.recipe import Recipe, load_recipe
from fdcore.pipeline.segments import Segment, in_order
from fdcore.pipeline.splits import set_aside, split_dataset
from fdcore.pipeline.windows import delay_windows, draw_windows, plan_windows

FEWEST_WINDOWS_KEPT = 2


class Study:
    """The split, the window plan and the pipeline for each fold. Creating one is cheap.

    Args:
        data: A data set, or what `load_dataset` takes.
        recipe: A recipe, the name of a built-in one, or a TOML file.
        test: A separate data set to test on, in place of a split.
        preview: Whether the split is cut down to a seeded sample of its windows.
    """

    def __init__(
        self,
        data: Dataset | str | Path,
        recipe: Recipe | str | Path,
        test: Dataset | str | Path | None = None,
        *,
        preview: bool = False,
    ) -> None:
        self.preview = preview
        self.recipe = recipe = load_recipe(recipe)
        self.data = data = load_dataset(data)
        self.test = test = None if test is None else load_dataset(test)
        test = test and test.spelt_like(data)
        self.entries = data.entries + (test.entries if test else ())
        if len({len(entry.channel_names) for entry in self.entries}) > 1:
            raise InputError("The training and test recordings need the same number of channels.")
        split = split_dataset(data, recipe.split, test, recipe.seed)
        folds = split.folds
        if share := recipe.unlabelled_share:
            folds = tuple(set_aside(fold, share) for fold in folds)
        self.plan = plan_windows(recipe.windows, folds)
        if recipe.split.redraw:
            folds = delay_windows(folds, self.plan, recipe.seed)
        if preview:
            folds = sample_folds(folds, self.plan, recipe)
            recipe = recipe.replace({"search.windows_per_class": 1})
        known = tuple(label for label in data.classes if label != recipe.split.unknown)
        if recipe.split.unknown is not None:
            check_choice("The unknown class", recipe.split.unknown, data.classes)
            folds = tuple(
                replace(fold, train=tuple(s for s in fold.train if s.entry.label in known))
                for fold in folds
            )
        self.split = replace(split, folds=folds)
        plain = untuned(recipe.classifier.name)
        # With one window a class, none can be spared to validate on.
        self.skips_tuning = recipe.split.labels_per_class == 1 and plain is not None
        if self.skips_tuning:
            recipe = recipe.replace(classifier=plain)
        self.pipeline = Pipeline(recipe, self.plan, known)

    def training_side(self, fold: int) -> tuple[Segment, ...]:
        """Return all that a `fold` (from 0) may learn from: a seeded draw of its windows."""
        folds, share = self.split.folds, self.recipe.split.training_share
        train = folds[check_count("fold", fold, least=0, most=len(folds) - 1)].train
        wanted = self.recipe.split.labels_per_class
        if share == 1 and wanted is None:
            return train
        by_class = self.plan.windows_by_class(in_order(train))
        counts = {}
        for label, windows in by_class.items():
            by_share = max(FEWEST_WINDOWS_KEPT, round(share * len(windows)))
            counts[label] = wanted or min(len(windows), by_share)
            if counts[label] > len(windows):
                raise InputError(
                    f"{label} has only {len(windows)} training windows, not {wanted}. Lower ",
                    SettingName("split.labels_per_class"), ".",
                )  # fmt: skip
        drawn = draw_windows(by_class, counts, self.recipe.seed)
        return tuple(replace(segment, windows=tuple(sorted(drawn[segment]))) for segment in drawn)


def untuned(classifier: Any) -> Any:
    """Return a classifier that tunes itself without its tuning, and None for any other."""
    if isinstance(classifier, str):
        plain = classifier.removeprefix("tuned-")
        return plain if plain != classifier and plain in CLASSIFIERS else None
    # All of scikit-learn's searches, such as GridSearchCV, have one of these.
    searches = hasattr(classifier, "param_grid") or hasattr(classifier, "param_distributions")
    return classifier.estimator if searches else None
