"""The Decompose page's settings for one or two decompositions, and computing them.

Each side is a recipe of its own, so it takes exactly what the shared recipe would.
"""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from fdcore.decomposition.result import Decomposition
from fdcore.decomposition.table import DECOMPOSITIONS, Method
from fdcore.features.decomposer import Decomposer
from fdcore.pipeline.fields import Setting, all_settings
from fdcore.pipeline.recipe import Recipe
from fdcore.ui.messages import showing_errors
from fdcore.ui.runtime import jobs, state
from fdcore.ui.views.decompose.segment import Selection, show_window
from fdcore.ui.widgets.inputs import bound
from fdcore.ui.widgets.recipe_form import setting_widget

SHARED_RANGES = {"n_modes": (1, 12), "alpha": (10.0, 1e5)}
STEPS_IN_A_DECADE = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
# Up to this many samples, counting each trial of an ensemble, no job is worth starting.
INSTANT_SAMPLES = 8192
JOB = "decompose"


@dataclass
class Sides:
    """`start` is where the controls last jumped to, when the recipe had the `followed` modes."""

    followed: object = None
    start: Recipe = field(default_factory=Recipe)
    first: Recipe = field(default_factory=Recipe)
    second: Recipe | None = None


def first_side() -> Decomposer:
    """Draw the method and its settings. They jump to the recipe's whenever those change."""
    sides = state.of(Sides)
    if sides.followed != state.recipe().decomposition:
        _jump_to(state.recipe().decomposer)

    def change(changes: dict[str, Any]) -> None:
        sides.first = sides.first.replace(changes)

    _method_picker("Method", "decompose-method", sides.first, {}, change)
    return _controls(sides.first, "decompose", "", change)


def second_side() -> Decomposer | None:
    sides = state.of(Sides)

    def change(changes: dict[str, Any]) -> None:
        is_off = changes.get("decomposition") == "none"
        sides.second = None if is_off else (sides.second or sides.first).replace(changes)

    _method_picker("Compare with", "decompose-compare", sides.second, {"none": "Nothing"}, change)
    return _controls(sides.second, "decompose-second", "Second: ", change) if sides.second else None


def adopt_button(chosen: Decomposer, *, key: str) -> None:
    recipe, title = state.recipe(), DECOMPOSITIONS[chosen.method].title
    held = (recipe.decomposition.method, recipe.decomposition.method_settings)
    in_use = not recipe.searches and held == (chosen.method, chosen.settings)
    if st.button(
        f"{title} is in the recipe" if in_use else f"Use {title} in the recipe", key=key,
        width="stretch", icon=":material/check:" if in_use else ":material/input:", disabled=in_use,
        help="Puts the method and all its settings into the recipe, in place of any search.",
    ):  # fmt: skip
        with showing_errors():
            modes = {"method": chosen.method, **chosen.settings}
            state.change_recipe({"decomposition": modes, "search.enabled": False})
            st.rerun()


def decompose(
    segment: Selection, choices: list[Decomposer], *, history: bool
) -> list[Decomposition] | None:
    """Return the decompositions, or None while a long one is being computed."""

    def work() -> list[Decomposition]:
        return [_apply(choice, segment, history) for choice in choices]

    trials = max(choice.settings.get("trials", 1) for choice in choices)
    if segment.excerpt.signal.size * trials > INSTANT_SAMPLES:
        return jobs.live_value(JOB, (segment.key, choices, history), work, title="Decomposing")
    jobs.forget_job(JOB)
    with st.container(), st.spinner("Decomposing"):
        return work()


def open_in_decompose(recording: int, seconds: float, modes: Decomposer) -> None:
    """Go to the Decompose page, at the window that starts so far into that recording."""
    _jump_to(modes)
    show_window(recording, seconds)
    st.switch_page("pages/decompose.py")


def _apply(modes: Decomposer, segment: Selection, history: bool) -> Decomposition:
    method, excerpt = DECOMPOSITIONS[modes.method], segment.excerpt
    if history and "history" in inspect.signature(method.run).parameters:
        modes = modes.with_settings(history=True)
    if not method.joins_channels:
        return modes.decompose(excerpt.signal, excerpt.sample_rate)
    channels = np.stack([segment.cut(index).signal for index in range(segment.n_channels)])
    return modes.decompose(channels, excerpt.sample_rate)[segment.channel]


def _jump_to(modes: Decomposer) -> None:
    sides = state.of(Sides)
    sides.followed = state.recipe().decomposition
    settings = {"method": modes.method, **modes.settings} if modes.is_on else {}
    sides.start = sides.first = Recipe(decomposition=settings)


def _method_picker(
    label: str, key: str, side: Recipe | None, others: dict[str, str], change: Callable[..., None]
) -> None:
    titles = others | {name: method.title for name, method in DECOMPOSITIONS.items()}
    bound(
        st.selectbox, label, key=key, value=side.decomposition.method if side else "none",
        options=titles, on_change=lambda name: change({"decomposition": name}),
    )  # fmt: skip


def _controls(side: Recipe, key: str, prefix: str, change: Callable[..., None]) -> Decomposer:
    """Draw every setting that the method declares, with the lesser ones folded away."""
    method, settings = DECOMPOSITIONS[side.decomposition.method], all_settings(side)
    in_view = {*list(method.defaults)[:2], *method.searched}
    places = dict.fromkeys(in_view, st.container())
    if folded := method.defaults.keys() - in_view:
        fold = st.expander(f"More {method.title} settings", key=f"fold-{key}", type="compact")
        places |= dict.fromkeys(folded, fold)
    for name in method.defaults:
        setting = settings[f"decomposition.{name}"]
        setting = replace(setting, label=prefix + setting.label)
        on_change = partial(lambda dotted, value: change({dotted: value}), setting.name)
        with places[name]:
            if stops := _stops(method, name, setting):
                bound(
                    st.select_slider, setting.label, key=f"{key}-{name}", value=setting.value,
                    options=stops, format_func="{:g}".format, help=setting.help,
                    on_change=on_change,
                )  # fmt: skip
            else:
                setting_widget(setting, key=f"{key}-{name}", on_change=on_change)
    return replace(side.decomposer, seed=state.recipe().seed)


def _stops(method: Method, name: str, setting: Setting) -> list[float]:
    """Return round values over a setting's usual range, and those that it was given besides."""
    if name not in method.numeric or name not in (ranges := SHARED_RANGES | dict(method.ranges)):
        return []
    low, high = ranges[name]
    if 0 < 100 * low <= high:
        decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        stops = [step * 10.0**decade for decade in decades for step in STEPS_IN_A_DECADE]
    else:
        step = 10.0 ** math.floor(math.log10((high - low) / 20))
        stops = [step * count for count in range(round(high / step) + 1)]
    rounded = (round(stop) if setting.whole else float(f"{stop:g}") for stop in stops)
    start = state.of(Sides).start.decomposition.method_settings.get(name, setting.value)
    given = (method.defaults[name], start, setting.value)
    # The browser names a stop by its text, so only one value may have it.
    by_text = {f"{stop:g}": stop for stop in (*(r for r in rounded if low <= r <= high), *given)}
    return sorted(by_text.values())
