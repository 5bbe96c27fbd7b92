"""The two searches that the Tune page maps, and how a point of each enters the recipe."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from fdcore.classifiers.svm import TunedSVM
from fdcore.pipeline.recipe import Recipe
from fdcore.pipeline.tuning import DecompositionSearch, searching
from fdcore.pipeline.tuning_maps import TuningMap, map_decomposition, map_svm
from fdcore.ui.runtime import state
from fdcore.ui.views import equations
from fdcore.ui.widgets.recipe_form import effective_settings, setting_widgets

Point = tuple[float, ...]


@dataclass(frozen=True)
class Tuning:
    """One search as the recipe has it. `searching` holds the changes that switch it on.

    `fixed` is the point that the recipe uses instead, and `unused` says so if it has neither.
    """

    name: str
    variables: tuple[str, ...]
    subject: str
    explore: Callable[..., TuningMap]
    recipe: Recipe
    key: Any
    optimizer: str
    searching: dict[str, Any]
    fixing: Callable[[Point], dict[str, Any]]
    fixed: Point | None
    unused: str | None
    shade: str
    details: str

    def text(self, point: Point) -> str:
        return ", ".join(f"{n} = {v:.6g}" for n, v in zip(self.variables, point, strict=True))


def modes_tuning() -> Tuning:
    recipe, modes = state.recipe(), state.recipe().decomposition
    mapped = searching(recipe)
    search, method = DecompositionSearch.of(mapped), mapped.decomposition.method
    switched_on = {"decomposition.method": method, "search.variables": mapped.search.variables}
    is_fixed = modes.method == method and not recipe.searches
    ignored = ("decomposition.", "search.", "feature", "reduction.", "classifier.", "noise.")
    return Tuning(
        name="modes",
        variables=search.labels,
        subject=search.name,
        explore=map_decomposition,
        recipe=mapped,
        key=(state.recipe_key(*ignored), search),
        optimizer=recipe.search.optimizer,
        searching=switched_on | {"search.enabled": True},
        fixing=lambda point: {
            "decomposition": {"method": method, **search.settings_at(point)},
            "search.enabled": False,
        },
        fixed=tuple(modes.method_settings[name] for name in search.ranges) if is_fixed else None,
        unused=None
        if modes.method == method
        else f"The recipe has no {search.method.title}. Adopting a point adds it.",
        shade=f"The fitness of {search.method.title} at every {search.name}",
        details=equations.FITNESS.get(recipe.search.fitness, "") + equations.FITNESS_WINDOWS,
    )


@dataclass
class SvmSearchState:
    """Adopting a point drops the search's settings from the recipe, but the map must stay."""

    settings: dict[str, Any] = field(default_factory=dict)


def svm_tuning() -> Tuning:
    kept, part = state.of(SvmSearchState), state.recipe().classifier
    if part.name == "tuned-svm":
        kept.settings = dict(part.settings)
    switched_on = {"classifier": {"name": "tuned-svm", "settings": kept.settings}}
    recipe = state.recipe().replace(switched_on)
    gamma = part.settings.get("gamma") if part.name == "svm" else None
    unused = None
    if part.name != "tuned-svm" and gamma is None:
        unused = (
            "The recipe's SVM is not tuned, and takes γ from the spread of the features."
            if part.name == "svm"
            else "The recipe has no SVM. Adopting a point makes one its classifier."
        )
    return Tuning(
        name="svm",
        variables=("C", "γ"),
        subject="C and γ",
        explore=map_svm,
        recipe=recipe,
        key=(state.recipe_key("classifier."), recipe.classifier),
        optimizer=TunedSVM(**recipe.classifier.settings).optimizer,
        searching=switched_on,
        fixing=lambda point: {
            "classifier": {"name": "svm", "settings": {"C": point[0], "gamma": point[1]}}
        },
        fixed=None if gamma is None else (part.settings.get("C", 1.0), gamma),
        unused=unused,
        shade="The validation loss of an SVM on the recipe's features at every C and γ",
        details=equations.SVM,
    )


def search_settings(tuning: Tuning) -> None:
    """Draw the recipe's own settings for this search."""
    if tuning.name == "modes":
        mapped = tuning.recipe
        draw = partial(setting_widgets, recipe=mapped)
        setting_widgets("decomposition.method")
        others = [n for n in mapped.decomposition.method_settings if n not in mapped.searched]
        if tuning.unused is None:
            draw("search.variables")
        draw("search.optimizer", "search.fitness")
        with st.expander("Ranges and budget", key="fold-modes-search", type="compact"):
            draw(*map(mapped.search.range_name, mapped.searched))
            draw("search.population", "search.iterations", "search.windows_per_class")
            draw("windows.length", "seed")
        if others and tuning.unused is None:
            with st.expander("Settings that stay fixed", key="fold-modes-fixed", type="compact"):
                draw(*(f"decomposition.{name}" for name in others))
    elif state.recipe().classifier.name == "tuned-svm":
        setting_widgets("classifier.settings.optimizer")
        with st.expander("Ranges and budget", key="fold-svm-search", type="compact"):
            effective_settings("seed", *(f"classifier.settings.{start}" for start in _SVM_SEARCH))


_SVM_SEARCH = ("c_", "gamma_", "population", "iterations", "scale", "tuning_rows")
TUNINGS = {"Decomposition": modes_tuning, "SVM": svm_tuning}
