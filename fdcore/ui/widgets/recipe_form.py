"""Widgets that edit the shared recipe."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from fdcore.experiments.design import TEST_SET
from fdcore.experiments.sweeps import acting_settings
from fdcore.pipeline.fields import Setting, all_settings, settings_in_effect
from fdcore.pipeline.recipe import Recipe, typed
from fdcore.pipeline.settings import MAX_MODES
from fdcore.ui.labels import value_text
from fdcore.ui.runtime import state
from fdcore.ui.widgets.inputs import bound, bound_optional_number
from fdcore.ui.widgets.output import download
from fdcore.ui.widgets.uploader import uploader

COMMON = (
    "windows.length", "decomposition.method", "search.enabled", "search.optimizer",
    "decomposition.n_modes", "decomposition.alpha", "features", "reduction.name",
    "classifier.name",
)  # fmt: skip
# The folded groups, with the starts of their settings' names. The last takes what is left.
FOLDED = {
    "Split and windows": ("split.", "windows."),
    "Modes": ("decomposition.",),
    "Feature settings": ("feature_settings.",),
    "Search settings": ("search.",),
    "Adaptation": ("adaptation.",),
    "Reduction settings": ("reduction.",),
    "Classifier settings": ("classifier.",),
    "Noise and seed": ("",),
}
_SLIDERS: dict[str, tuple[Any, Any, Any]] = {
    "split.train_fraction": (0.05, 0.95, 0.05),
    "windows.overlap": (0.0, 0.99, 0.01),
    "decomposition.n_modes": (1, MAX_MODES, 1),
    "search.n_modes": (1, MAX_MODES, 1),
}


def recipe_form() -> None:
    """Every setting that has an effect: the common ones in view, the others folded away."""
    left = settings_in_effect(state.recipe())
    if state.test_set() is not None:
        left = acting_settings(state.recipe(), TEST_SET)
    for name in COMMON:
        if name in left:
            _show(left.pop(name))
    for title, starts in FOLDED.items():
        if names := [name for name in left if name.startswith(starts)]:
            with st.expander(title, key=f"fold-{starts[0]}"):
                for name in names:
                    _show(left.pop(name))
    with st.expander("Recipe file", key="fold-file"):
        download("Save this recipe", state.recipe().to_toml, "recipe.toml", key="save-recipe")
        uploader(
            "Open a recipe", key="drop-recipe", receive=_open_recipe, type="toml", max_upload_size=1
        )


def setting_widgets(*names: str, recipe: Recipe | None = None) -> None:
    """Draw some of the recipe's settings on any page, by their dotted names.

    They show the values of `recipe`, where a page runs a variant of the shared one.
    """
    settings = all_settings(recipe or state.recipe())
    for name in names:
        _show(settings[name])


def effective_settings(*starts: str, but: tuple[str, ...] = ()) -> None:
    """Draw the recipe's settings that have an effect and whose names start so."""
    acting = settings_in_effect(state.recipe())
    setting_widgets(*(name for name in acting if name.startswith(starts) and name not in but))


def _open_recipe(files: list[tuple[str, bytes]]) -> None:
    state.set_recipe(Recipe.from_toml(files[0][1]))


def _show(setting: Setting) -> None:
    if setting.name == "windows.length":
        setting = replace(setting, label=f"{setting.label} ({state.recipe().windows.unit})")
    # Parts share settings' names, but not their types.
    key = f"setting-{setting.name}" + ("" if setting.whole else "-real")
    setting_widget(setting, key=key, on_change=partial(_change, setting.name))


def setting_widget(setting: Setting, *, key: str, on_change: Callable[[Any], None]) -> None:
    """Draw the widget that suits a setting's declaration."""
    name, label = setting.name, setting.label
    draw = partial(bound, key=key, on_change=on_change, help=setting.help)
    if name in _SLIDERS:
        low, high, step = _SLIDERS[name]
        draw(st.slider, label, value=setting.value, min_value=low, max_value=high, step=step)
    elif setting.kind == "choice":
        draw(st.selectbox, label, value=setting.value, options=setting.choices)
    elif setting.kind == "several":
        draw(st.multiselect, label, value=list(setting.value), wrap=True, options=setting.choices)
    elif setting.kind == "switch":
        draw(st.toggle, label, value=setting.value)
    elif setting.kind == "number" and setting.optional:
        bound_optional_number(
            label, key=key, value=setting.value, on_change=on_change,
            help=setting.help, placeholder=value_text(name, None),
        )  # fmt: skip
    elif setting.kind == "number":
        draw(_number(setting, setting.value), label, value=setting.value)
    elif setting.kind == "range":
        _show_range(setting, key, on_change)
    else:
        shown = "" if setting.value is None else str(setting.value)
        draw(st.text_input, label, value=shown, on_change=lambda text: on_change(typed(text)))


def _show_range(setting: Setting, key: str, on_change: Callable[[Any], None]) -> None:
    low, high = setting.value
    ends: dict[str, tuple[Any, Callable[[Any], None]]] = {
        "from": (low, lambda new: on_change((new, high))),
        "to": (high, lambda new: on_change((low, new))),
    }
    for end, (value, change) in ends.items():
        bound(
            _number(setting, value), f"{setting.label}, {end}", key=f"{key}-{end}", value=value,
            on_change=change, help=setting.help,
        )  # fmt: skip


def _number(setting: Setting, value: float | None) -> Callable[..., Any]:
    """A field that steps by about a tenth of its value. The recipe checks what is typed."""
    step = 10.0 ** math.floor(math.log10(abs(value)) - 0.5) if value else 1.0
    return partial(
        st.number_input,
        step=max(1, int(step)) if setting.whole else step,
        format="%d" if setting.whole else "%g",
    )


def _change(name: str, value: Any) -> None:
    changes = {name: value}
    if name == "windows.unit":  # 2048 samples must not turn into 2048 seconds.
        changes["windows.length"] = None
    state.change_recipe(changes)
