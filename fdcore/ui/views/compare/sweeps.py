"""Choosing one or two settings to sweep, and showing what each point ran with."""

import math
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

import pandas as pd
import streamlit as st

from fdcore.core.errors import InputError
from fdcore.experiments.sweeps import (
    NoEffect,
    Sweep,
    acting_settings,
    applicable,
    sweep,
    typed_numbers,
)
from fdcore.pipeline.fields import Setting, all_settings
from fdcore.pipeline.recipe import Recipe
from fdcore.pipeline.splits import split_dataset
from fdcore.pipeline.study import Study
from fdcore.pipeline.windows import AUTOMATIC_TURNS
from fdcore.plots.results import plot_sweep
from fdcore.ui.labels import setting_label, value_text
from fdcore.ui.messages import explain, note
from fdcore.ui.runtime import jobs, state
from fdcore.ui.views.compare.results import FLATTERED, show_problems
from fdcore.ui.widgets.inputs import choose, remembered
from fdcore.ui.widgets.output import chart, download_csv, panels, table

# These come first, since they are the usual questions.
SUGGESTED: dict[str, tuple[float, ...]] = {
    "noise.test_snr_db": (-4, 0, 4, 10, 20),
    "split.training_share": (0.1, 0.25, 0.5, 1),
    "split.labels_per_class": (1, 2, 5, 10),
    "decomposition.n_modes": (2, 4, 6, 8),
    "decomposition.alpha": (200, 1000, 5000),
    "windows.overlap": (0, 0.5, 0.75),
    "noise.training_copies": (0, 1, 3),
    "split.train_fraction": (0.5, 0.6, 0.7, 0.8),
    "seed": (0, 1, 2, 3, 4),
}
# A length means nothing in another unit, and the search's variables belong with their ranges.
NOT_SWEPT = ("windows.unit", "search.variables")
MAX_CHOICES_TICKED = 4


def sweeps() -> None:
    recipe = state.recipe()
    settings, results = panels()
    with settings:
        values = _form(recipe)
        st.caption(f"{math.prod(map(len, values.values()))} runs")
    with results:
        explain(f"The recipe is scored again at each value, with all else unchanged. {FLATTERED}")
        work = partial(sweep, state.dataset(), recipe, values, test=state.test_set())
        key = (state.data_key(), recipe, values)
        if last := jobs.job_panel("sweep", key, work, title="Sweeping", button="Sweep"):
            _show(last.value)


def _show(swept: Sweep) -> None:
    labels, rows, failed = list(map(setting_label, swept.settings)), {}, []
    for point, outcome in zip(swept.ran_with, swept.outcomes, strict=True):
        texts = tuple(map(_value_text, swept.settings, point))
        if not (result := outcome.result):
            failed.append((" with ".join(map("{} = {}".format, labels, texts)), outcome))
            continue
        chosen = "; ".join(
            f"{setting_label(name)} " + ", ".join(f"{f.chosen[name]:.4g}" for f in result.folds)
            for name in result.folds[0].chosen
        )
        # Numbers stay numbers, since a spreadsheet must be given a text like "-4" as '-4.
        cells = (
            value if type(value) in (int, float) else text
            for value, text in zip(point, texts, strict=True)
        )
        rows[texts] = dict(zip(labels, cells, strict=True)) | {
            "Accuracy": result.accuracy,
            "Macro F1": result.macro_f1,
            "95% interval": result.interval_text,
            "Split": result.split_text,
            "Windows": f"{result.plan.length:,} samples at {result.plan.sample_rate:,g} Hz",
            **({"Chosen in each fold": chosen} if chosen else {}),
        }
    show_problems(failed)
    chart(plot_sweep(swept, setting_text=setting_label, value_text=_value_text), key="sweep")
    scores = pd.DataFrame(rows.values())
    shown = scores.assign(**dict(zip(labels, zip(*rows, strict=True), strict=True)))
    table(shown, key="sweep-scores", percent=("Accuracy", "Macro F1"), downloadable=False)
    download_csv("CSV", lambda: scores, "sweep-scores")
    notes = (text for result in filter(None, swept.results) for text in result.notes)
    note(" ".join(dict.fromkeys(notes)))


def _value_text(name: str, value: Any) -> str:
    return str(value) if isinstance(value, NoEffect) else value_text(name, value)


def _form(recipe: Recipe) -> dict[str, list[Any]]:
    """Return the values of each of one or two settings. Each acts at some point."""
    offered = _sweepable(recipe)
    first = choose("Setting", {name: offered[name].label for name in offered}, key="sweep-first")
    values = {first: _values(offered[first], [recipe])}
    recipes = list(filter(None, (_changed(recipe, first, value) for value in values[first])))
    seconds = {
        name: setting
        for changed in recipes
        for name, setting in _sweepable(changed).items()
        if name != first and _leaves_acting(changed, name, first)
    }
    titles = {"": "None"} | {name: setting.label for name, setting in seconds.items()}
    if second := choose("Second setting", titles, key="sweep-second"):
        values[second] = _values(seconds[second], [r for r in recipes if second in _sweepable(r)])
    return values


def _sweepable(recipe: Recipe) -> dict[str, Setting]:
    settings, every = acting_settings(recipe, _split(recipe)), all_settings(recipe)
    # A searched setting, such as K, can be swept in place of being searched.
    settings |= {name: every[name] for name in map("decomposition.{}".format, recipe.searched)}
    names = dict.fromkeys([*(name for name in SUGGESTED if name in settings), *settings])
    return {
        name: settings[name]
        for name in names
        if settings[name].kind not in ("range", "text") and name not in NOT_SWEPT
    }


def _leaves_acting(recipe: Recipe, second: str, first: str) -> bool:
    """Sweeping all that is searched ends the search, and a count of labels replaces a share."""
    if list(recipe.searched) == [second.removeprefix("decomposition.")]:
        return first in acting_settings(recipe.replace(search=False), _split(recipe))
    return (first, second) != ("split.training_share", "split.labels_per_class")


def _split(recipe: Recipe) -> str:
    with suppress(InputError):
        return split_dataset(state.dataset(), recipe.split, state.test_set()).method
    return recipe.split.method


def _changed(recipe: Recipe, name: str, value: Any) -> Recipe | None:
    with suppress(InputError):
        return recipe.replace(applicable(recipe, {name: value}))
    return None


def _values(setting: Setting, recipes: list[Recipe]) -> list[Any]:
    name, key = setting.name, f"sweep-{setting.name}"
    if setting.kind == "switch":
        return [False, True]
    if setting.kind == "number":
        usual = [value for value in _usual(setting, recipes[0]) if _runs(recipes, name, value)]
        text = remembered(
            st.text_input, "Values", key=key, default=", ".join(f"{value:g}" for value in usual),
            help="Numbers such as 0.5, 1, 2.",
        )  # fmt: skip
        numbers = typed_numbers(text, setting.label, whole=setting.whole, optional=setting.optional)
        return sorted(numbers, key=lambda number: math.inf if number is None else number)
    as_value = (lambda choice: (choice,)) if setting.kind == "several" else (lambda choice: choice)
    usable = (choice for choice in setting.choices if _runs(recipes, name, as_value(choice)))
    chosen = remembered(
        st.multiselect, "Values", key=key, default=list(islice(usable, MAX_CHOICES_TICKED)),
        wrap=True, options=setting.choices,
    )  # fmt: skip
    return list(map(as_value, chosen))


def _usual(setting: Setting, recipe: Recipe) -> list[float]:
    if setting.name in SUGGESTED:
        return list(SUGGESTED[setting.name])
    value, factors = setting.value, (0.5, 1.0, 2.0)
    if setting.name in ("windows.sample_rate", "windows.length") and value is None:
        # What is chosen automatically is about the most that the data allow.
        plan, factors = Study(state.dataset(), recipe, state.test_set()).plan, (0.25, 0.5, 1.0)
        lengths = {"samples": plan.length, "seconds": plan.seconds, "turns": AUTOMATIC_TURNS}
        value = lengths[recipe.windows.unit] if "length" in setting.name else plan.sample_rate
    around = [factor * (value or 1) for factor in factors]
    in_samples = setting.name == "windows.length" and recipe.windows.unit == "samples"
    return list(dict.fromkeys(map(round, around) if setting.whole or in_samples else around))


def _runs(recipes: list[Recipe], name: str, value: Any) -> bool:
    """Whether a value is valid, and for splits and windows also whether the data allow it."""
    try:
        for recipe in recipes:
            changed = recipe.replace({name: value})
            if name.startswith(("split.", "windows.")):
                study = Study(state.dataset(), changed, state.test_set())
                for fold in range(len(study.split.folds)):
                    study.training_side(fold)
    except InputError:
        return False
    return True
