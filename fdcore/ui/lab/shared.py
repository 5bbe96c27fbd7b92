"""What these pages have in common: their layout, folds and settings."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fdcore.pipeline.study import Study
from fdcore.ui import state
from fdcore.ui.messages import note
from fdcore.ui.recipe_fields import settings_in_effect
from fdcore.ui.recipe_form import setting_widgets
from fdcore.ui.widgets import choose


def panels() -> tuple[DeltaGenerator, DeltaGenerator]:
    """Return a narrow panel for settings, and a wide one for results."""
    settings, results = st.columns([27, 73], gap="medium")
    return settings.container(border=True), results


def fold_picker(study: Study) -> int:
    count = len(study.split.folds)
    if count == 1:
        return 0
    fold: int = choose(
        "Training side of",
        {index: f"Fold {index + 1} of {count}" for index in range(count)},
        key="lab-fold",
        help=f"Each fold holds out other {study.split.method}s. Their windows are not used here.",
    )
    return fold


def effective_settings(*starts: str) -> None:
    """Draw the recipe's settings that have an effect and whose names start so."""
    setting_widgets(*(n for n in settings_in_effect(state.recipe()) if n.startswith(starts)))


def recipe_key(*ignored: str) -> tuple[object, ...]:
    """A job's key: the data, and the recipe but for the settings whose names start so."""
    settings = state.recipe().settings().items()
    return state.data_key(), {n: v for n, v in settings if not n.startswith(("name", *ignored))}


def data_note(text: str) -> None:
    note(text + " The data are simulated." * state.dataset().simulated)


def optimizer_name(method: str) -> str:
    return {"random": "Random", "grid": "Grid"}.get(method, method.upper())
