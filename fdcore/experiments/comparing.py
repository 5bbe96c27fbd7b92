"""Runs every method on every task, several times."""

import platform
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

import fdcore
from fdcore.classifiers.table import CLASSIFIERS
from fdcore.core.checks import check_choice
from fdcore.core.errors import InputError, SettingName
from fdcore.core.settings import plain_faults
from fdcore.data.dataset import Dataset
from fdcore.data.loading import load_dataset
from fdcore.experiments.ablations import ablations_of
from fdcore.experiments.comparison import Cell, Comparison
from fdcore.experiments.design import Design
from fdcore.experiments.engine import run_trials
from fdcore.models.meanings import Meanings
from fdcore.pipeline.recipe import Recipe, load_recipe
from fdcore.pipeline.result import DataInfo, RecordingInfo

RecipeLike = Recipe | str | Path
Methods = Mapping[str, RecipeLike] | Iterable[RecipeLike] | RecipeLike
MAX_EVALUATIONS = 5000
LIBRARIES = ("NumPy", "SciPy", "scikit-learn")


def compare(
    data: Dataset | str | Path,
    methods: Methods,
    *,
    ablate: bool | str = False,
    split: str | Iterable[str] | None = None,
    transfer: bool = False,
    test: Dataset | str | Path | None = None,
    snr_db: float | Iterable[float | None] | None = None,
    labels_per_class: int | Iterable[int | None] | None = None,
    unknown: bool | str | Iterable[str] = False,
    repeats: int = 1,
    seed: int | None = None,
) -> Comparison:
    """Score several recipes on the same tasks, with the same draws.

    Args:
        data: A data set, or what `load_dataset` takes.
        methods: Recipes by name, a list of them, or one.
        ablate: Add the ablations of every method, or of the one with this name.
        split: The data's own splits, such as "each-specimen". By default it is the recipes',
            unless there are transfers or a test set.
        transfer: Train on each condition, and test on each other one or on each of `test`.
        test: A data set to test on, after training on all of `data`.
        snr_db: Levels of white noise on the test side. None among them adds no noise.
        labels_per_class: Counts of training windows a class. None among them uses all. By
            default the recipes say how many train, and they must agree.
        unknown: Leave each of these classes out of training in turn, and report as "AUROC" how
            well a method's confidence tells it from the others. True stands for every class but
            one that is called healthy.
        repeats: Each repeat after the first draws its own folds, windows and noise.
        seed: Of the first repeat. By default it is the first method's.
    """
    recipes = _scored_alike(_named(methods, ablate))
    splits, counts = _several(split), _several(labels_per_class)
    if not (splits or transfer or test is not None):
        splits = (_shared(recipes, "split.method"),)
    if not counts and not (counts := _several(_shared(recipes, "split.labels_per_class"))):
        _shared(recipes, "split.training_share")
    data, test = load_dataset(data), None if test is None else load_dataset(test)
    with plain_faults():
        design = Design(
            split=splits,
            transfer=transfer,
            snr_db=_several(snr_db) or (_shared(recipes, "noise.test_snr_db"),),
            labels_per_class=counts,
            unknown=_unknown_classes(data, unknown),
            repeats=repeats,
            seed=next(iter(recipes.values())).seed if seed is None else seed,
        )
    for name in design.split:
        Recipe(split=name)  # Refuses a split that does not exist.
        _shared(recipes, "split.folds")
        _shared(recipes, "split.train_fraction")
    _shared(recipes, "split.redraw")
    tasks = design.tasks(data, test)
    n_trials = design.repeats * len(tasks) * len(recipes)
    if n_trials > MAX_EVALUATIONS:
        raise InputError(
            f"That is {n_trials:,} evaluations, and the limit is {MAX_EVALUATIONS:,}. "
            "Use fewer methods, tasks or repeats."
        )
    # Trials that share stages run one after another, before a full cache can drop those stages.
    places = list(product(range(1, design.repeats + 1), tasks, recipes))
    trials = [design.trial(task, n, recipes[name], data, test) for n, task, name in places]
    outcomes = zip(places, run_trials(trials, "Comparing"), strict=True)
    sets = [data, test] if test else [data]
    return Comparison(
        methods=recipes,
        design=design,
        data=DataInfo.of(data),
        test_data=DataInfo.of(test) if test else None,
        recordings=tuple(RecordingInfo.of(entry) for dataset in sets for entry in dataset),
        citations=tuple(dict.fromkeys(dataset.citation for dataset in sets if dataset.citation)),
        versions={"fdcore": fdcore.__version__, "Python": platform.python_version()}
        | {name: version(name) for name in _libraries(recipes.values())},
        cells=tuple(Cell(name, task, n, outcome) for (n, task, name), outcome in outcomes),
    )


def _libraries(recipes: Iterable[Recipe]) -> tuple[str, ...]:
    classifiers = (CLASSIFIERS.find(recipe.classifier.name).estimator for recipe in recipes)
    uses_torch = any(hasattr(classifier, "import_torch") for classifier in classifiers)
    return (*LIBRARIES, "torch") if uses_torch and find_spec("torch") else LIBRARIES


def _named(methods: Methods, ablate: bool | str) -> dict[str, Recipe]:
    """Return the recipes by name, each followed by its ablations if those are wanted."""
    if isinstance(methods, RecipeLike) or not isinstance(methods, Iterable):
        methods = [methods]
    if isinstance(methods, Mapping):
        given = [(str(name), load_recipe(source)) for name, source in methods.items()]
    else:
        given = [(recipe.title, recipe) for recipe in map(load_recipe, methods)]
    if not given:
        raise InputError("Give at least one method to compare.")
    if isinstance(ablate, str):
        check_choice("ablate", ablate, dict(given))
    recipes: dict[str, Recipe] = {}
    for name, recipe in given:
        ablations = ablations_of(name, recipe) if ablate in (True, name) else {}
        for title, variant in ({name: recipe} | ablations).items():
            if title in recipes:
                raise InputError(f"Two methods are called {title!r}. Give each a name of its own.")
            recipes[title] = variant
    return recipes


def _scored_alike(recipes: dict[str, Recipe]) -> dict[str, Recipe]:
    """Leave what an adaptation sees unscored for every method."""
    share = max(recipe.unlabelled_share for recipe in recipes.values())
    if not share:
        return recipes
    alike = {
        name: recipe.replace({"split.unlabelled_share": recipe.split.unlabelled_share or share})
        for name, recipe in recipes.items()
    }
    _shared(alike, "split.unlabelled_share")
    return alike


def _unknown_classes(data: Dataset, unknown: bool | str | Iterable[str]) -> tuple[str, ...]:
    healthy = Meanings.of(data.classes).healthy
    faults = tuple(label for label in data.classes if label not in healthy)
    labels = faults if unknown is True else _several(unknown or None)
    for label in labels:
        check_choice("An unknown class", label, data.classes)
    if labels and len(data.classes) < 3:
        raise InputError("A class can be left out as unknown only if two others are left to train.")
    return labels


def _shared(recipes: dict[str, Recipe], setting: str) -> Any:
    """Return a setting that says how methods are tested, and so must be the same for all."""
    values = {name: recipe.settings()[setting] for name, recipe in recipes.items()}
    (first, value), *others = values.items()
    for name, other_value in others:
        if other_value != value:
            raise InputError(
                f"Methods must be tested alike, but {first} has {value!r} for ",
                SettingName(setting), f" and {name} has {other_value!r}. Give them the same.",
            )  # fmt: skip
    return value


def _several(values: Any) -> tuple[Any, ...]:
    if isinstance(values, np.ndarray):
        values = values.ravel().tolist()
    if isinstance(values, Iterable) and not isinstance(values, str):
        return tuple(dict.fromkeys(values))
    return () if values is None else (values,)
