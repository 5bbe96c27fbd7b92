"""Saved runs and comparisons: who sees them, who owns them, and their links.

In a classroom, a visitor sees only what they saved or opened by its link.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

import streamlit as st

from fdcore.core.errors import InputError
from fdcore.experiments.store import Saved, Store
from fdcore.ui.messages import literal
from fdcore.ui.runtime import classroom, state
from fdcore.ui.storage import run_access
from fdcore.ui.storage.run_access import Access

# The page that opens the link of each kind.
PAGES = {"run": "", "comparison": "compare"}


def visible(store: Store[Saved]) -> list[Saved]:
    """Return the items that this visitor may see, newest first."""
    items = []
    for saved_id in _visible_ids(store):
        with suppress(InputError):  # It is damaged, or has just been deleted.
            items.append(_load(store, saved_id))
    return sorted(items, key=lambda item: item.saved, reverse=True)


def access(saved_id: str) -> Access:
    return run_access.read_access(state.workspace().visitor, saved_id)


def set_access(saved_id: str, granted: Access) -> None:
    run_access.write_access(state.workspace().visitor, saved_id, granted)


def may_delete(saved_id: str) -> bool:
    return not classroom.in_classroom() or access(saved_id).owns


def open_link(store: Store[Saved]) -> Saved | None:
    """Return the item that the address names, if any, and add it to this visitor's list."""
    saved_id = st.query_params.get(store.kind)
    if saved_id is None:
        return None
    item = store.load(saved_id)
    if saved_id not in _visible_ids(store):
        set_access(saved_id, Access())
    del st.query_params[store.kind]
    return item


def show_link(store: Store[Any], saved_id: str) -> None:
    link = f"{state.workspace().app_url}/{PAGES[store.kind]}?{store.kind}={saved_id}"
    st.container(key=f"{store.kind}-link").code(link, language=None)


def save_button(store: Store[Saved], save: Callable[[str], Saved]) -> Saved | None:
    """Ask for a name. Once the button is pressed, return what `save` made of that name."""
    kind, most = store.kind, classroom.MAX_RUNS_PER_VISITOR
    name = st.text_input(
        f"Name of this {kind}", key=f"{kind}-name", placeholder=f"Name this {kind} (optional)",
        max_chars=120, label_visibility="collapsed",
    )  # fmt: skip
    if not st.button(f"Save {kind}", icon=":material/bookmark_add:"):
        return None
    if classroom.in_classroom() and sum(map(may_delete, _visible_ids(store))) >= most:
        raise InputError(f"You can keep {most} {kind}s here. Delete one on the Compare page.")
    item = save(name.strip())
    set_access(item.id, Access(owns=True))
    return item


def saved_notice(item: Any) -> None:
    st.markdown(f"Saved as **{literal(item.name)}**. This link reopens it:", width="stretch")


def remove_button(store: Store[Saved], item: Saved) -> None:
    """Delete an item, after asking. Someone else's only leaves this visitor's list."""
    remove = partial(_remove, store, item.id)
    if not may_delete(item.id):
        st.button("Take off my list", on_click=remove)
        return
    with st.popover("Delete", icon=":material/delete:", key=f"delete-{item.id}"):
        st.markdown(f"Delete **{literal(item.name)}**? Its link will stop working.")
        st.button("Delete for good", on_click=remove)


def is_listed(store: Store[Any], saved_id: str) -> bool:
    """False once it has been deleted or taken off the list, in any tab."""
    return saved_id in _visible_ids(store)


def _remove(store: Store[Any], saved_id: str) -> None:
    if may_delete(saved_id):
        store.delete(saved_id)
    run_access.remove_access(state.workspace().visitor, saved_id)


def _visible_ids(store: Store[Any]) -> set[str]:
    if not classroom.in_classroom():
        return store.ids()
    return store.ids() & set(run_access.listed_runs(state.workspace().visitor))


# A saved file never changes, and reading them all at every redraw would be slow.
_load = lru_cache(maxsize=128)(Store.load)
