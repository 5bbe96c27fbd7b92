"""The two searches that the Tune page maps, and how a point of each enters the recipe.

Each describes one search as the recipe has it now:

- `recipe` has the search switched on, and `searching` holds the changes that do so.
- `fixed` is the point that the user's recipe has instead, and `unused` says so if it has neither.
- `key` changes whenever the map would, and `fixing` gives the changes that adopt a point.
- `subject` names the `variables` in a sentence, and `shade` and `details` explain the map.
"""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from fdcore.classifiers.svm import TunedSVM
from fdcore.pipeline.tuning import DecompositionSearch, searching
from fdcore.pipeline.tuning_maps import map_decomposition, map_svm
from fdcore.ui.runtime import state
from fdcore.ui.views import equations
from fdcore.ui.widgets.recipe_form import effective_settings, setting_widgets

Point = tuple[float, ...]


class ModesTuning:
    name, explore = "modes", staticmethod(map_decomposition)

    def __init__(self) -> None:
        current = state.recipe()
        self.recipe = mapped = searching(current)
        self.search = search = DecompositionSearch.of(mapped)
        self.variables, self.subject = search.labels, search.name
        ignored = ("decomposition.", "search.", "feature", "reduction.", "classifier.", "noise.")
        self.key = (state.recipe_key(*ignored), search)
        self.optimizer = current.search.optimizer
        switched_on = {"enabled": True, "variables": mapped.search.variables}
        self.searching = {"decomposition": mapped.decomposition.method, "search": switched_on}
        self.fixed, self.unused = None, None
        if current.decomposition.method != mapped.decomposition.method:
            self.unused = f"The recipe has no {search.method.title}. Adopting a point adds it."
        elif not current.searches:
            self.fixed = tuple(current.decomposition.method_settings[n] for n in search.ranges)
        self.shade = f"The fitness of {search.method.title} at every {search.name}"
        self.details = equations.FITNESS.get(current.search.fitness, "") + equations.FITNESS_WINDOWS

    def fixing(self, point: Point) -> dict[str, Any]:
        modes = {"method": self.recipe.decomposition.method, **self.search.settings_at(point)}
        return {"decomposition": modes, "search.enabled": False}

    def draw_settings(self) -> None:
        mapped = self.recipe
        draw = partial(setting_widgets, recipe=mapped)
        setting_widgets("decomposition.method")
        others = [n for n in mapped.decomposition.method_settings if n not in mapped.searched]
        if self.unused is None:
            draw("search.variables")
        draw("search.optimizer", "search.fitness")
        with st.expander("Ranges and budget", key="fold-modes-search", type="compact"):
            draw(*map(mapped.search.range_name, mapped.searched))
            draw("search.population", "search.iterations", "search.windows_per_class")
            draw("windows.length", "seed")
        if others and self.unused is None:
            with st.expander("Settings that stay fixed", key="fold-modes-fixed", type="compact"):
                draw(*(f"decomposition.{name}" for name in others))


@dataclass
class SvmSearchState:
    """Adopting a point drops the search's settings from the recipe, but the map must stay."""

    settings: dict[str, Any] = field(default_factory=dict)


class SvmTuning:
    name, explore = "svm", staticmethod(map_svm)
    variables, subject = ("C", "γ"), "C and γ"
    shade = "The validation loss of an SVM on the recipe's features at every C and γ"
    details = equations.SVM

    def __init__(self) -> None:
        kept, classifier = state.of(SvmSearchState), state.recipe().classifier
        self.fixed, self.unused = None, None
        if classifier.name == "tuned-svm":
            kept.settings = dict(classifier.settings)
        elif classifier.name != "svm":
            self.unused = "The recipe has no SVM. Adopting a point makes one its classifier."
        elif classifier.settings.get("gamma") is None:
            self.unused = (
                "The recipe's SVM is not tuned, and takes γ from the spread of the features."
            )
        else:
            self.fixed = (classifier.settings.get("C", 1.0), classifier.settings["gamma"])
        self.searching = {"classifier": {"name": "tuned-svm", "settings": kept.settings}}
        self.recipe = state.recipe().replace(self.searching)
        self.key = (state.recipe_key("classifier."), self.recipe.classifier)
        self.optimizer = TunedSVM(**self.recipe.classifier.settings).optimizer

    def fixing(self, point: Point) -> dict[str, Any]:
        return {"classifier": {"name": "svm", "settings": {"C": point[0], "gamma": point[1]}}}

    def draw_settings(self) -> None:
        if state.recipe().classifier.name == "tuned-svm":
            setting_widgets("classifier.settings.optimizer")
            starts = ("c_", "gamma_", "population", "iterations", "scale", "tuning_rows")
            with st.expander("Ranges and budget", key="fold-svm-search", type="compact"):
                effective_settings("seed", *(f"classifier.settings.{start}" for start in starts))


Tuning = ModesTuning | SvmTuning
TUNINGS: dict[str, type[Tuning]] = {"Decomposition": ModesTuning, "SVM": SvmTuning}
