"""Saving comparisons, and opening them again."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from fdcore.experiments.comparison import Comparison
from fdcore.experiments.saved_comparisons import COMPARISONS, SavedComparison, save_comparison
from fdcore.ui.messages import showing_errors
from fdcore.ui.runtime import state
from fdcore.ui.views import saved
from fdcore.ui.views.compare.results import comparison_view
from fdcore.ui.widgets.inputs import choose

TITLE, CHOSEN = "Saved comparisons", "chosen-comparison"


@dataclass
class LastSaved:
    item: SavedComparison | None = None


def saving(comparison: Comparison) -> None:
    """Offer to save a comparison, or show the link under which it is saved."""
    last = state.of(LastSaved)
    item = last.item
    with st.container(border=True), showing_errors():
        if item and item.comparison is comparison and saved.is_listed(COMPARISONS, item.id):
            saved.saved_notice(item)
            saved.show_link(COMPARISONS, item.id)
            return
        with st.container(horizontal=True, vertical_alignment="center"):
            if item := saved.save_button(COMPARISONS, partial(save_comparison, comparison)):
                last.item = item
                st.rerun()


def saved_comparisons() -> None:
    items = {item.id: item for item in saved.visible(COMPARISONS)}
    if not items:
        st.info("No comparison is saved yet. Press **Save comparison** below one that has run.")
        return
    titles = {
        item.id: f"{item.name} ({item.saved.astimezone():%Y-%m-%d %H:%M})"
        for item in items.values()
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        item = items[choose("Comparison", titles, key=CHOSEN)]
        saved.remove_button(COMPARISONS, item)
    saved.show_link(COMPARISONS, item.id)
    comparison_view(item.comparison, key="saved-comparison")


def open_linked_comparison(view_key: str) -> None:
    with showing_errors():
        if item := saved.open_link(COMPARISONS):
            state.workspace().inputs |= {view_key: TITLE, CHOSEN: item.id}
