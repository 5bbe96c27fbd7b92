"""Widgets whose values live in the workspace, and so survive a page change and a reload."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from fdcore.core.errors import FdcoreError
from fdcore.ui.messages import show_error
from fdcore.ui.state import workspace


def bound(
    widget: Callable[..., Any],
    label: str,
    *,
    key: str,
    value: Any,
    on_change: Callable[[Any], None],
    **options: Any,
) -> None:
    """Draw a widget that shows `value`. If `on_change` refuses a new one, say why and go back."""

    def changed() -> None:
        try:
            on_change(st.session_state[key])
        except FdcoreError as error:
            st.session_state["refusal"] = (key, error)

    # Writing an unchanged value would wipe out what the user is typing.
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    widget(label, key=key, on_change=changed, **options)
    refused, error = st.session_state.get("refusal", (None, None))
    if refused == key:
        show_error(error)
        del st.session_state["refusal"]


def remembered(
    widget: Callable[..., Any], label: str, *, key: str, default: Any, **options: Any
) -> Any:
    """Draw a page's own widget and return its value. Set it through `workspace().values[key]`.

    >>> remembered(st.slider, "Modes", key="decompose-modes", default=6, min_value=1, max_value=12)
    """
    values = workspace().values
    value = values.get(key, default)
    if not _is_offered(value, options):
        value = default
    if widget is st.number_input and default is None:
        options["value"] = None  # Lets the field be emptied.
    elif widget is st.slider and isinstance(default, tuple):
        widget = _range_slider(default)
    bound(
        widget, label, key=key, value=value, on_change=lambda new: values.update({key: new}),
        **options,
    )  # fmt: skip
    return value


def choose(
    label: str, titles: dict[Any, str], *, key: str, default: Any = None, **options: Any
) -> Any:
    """A remembered select box over the keys of `titles`, which are shown as plain text."""
    first = next(iter(titles)) if default is None else default
    return remembered(
        st.selectbox, label, key=key, default=first, options=list(titles), format_func=titles.get,
        **options,
    )  # fmt: skip


def view_picker(names: list[str], *, key: str) -> str:
    """A row of tabs of which only the chosen one is computed."""
    chosen: str = remembered(
        st.segmented_control, "View", key=key, default=names[0], options=names, required=True,
        label_visibility="collapsed",
    )  # fmt: skip
    return chosen


def _range_slider(default: tuple[Any, ...]) -> Callable[..., Any]:
    return lambda label, **options: st.slider(label, value=default, **options)


def _is_offered(value: Any, options: dict[str, Any]) -> bool:
    parts = value if isinstance(value, list | tuple) else [value]
    if "options" in options:
        offered = list(options["options"])
        return value in offered or all(part in offered for part in parts)
    low, high = options.get("min_value"), options.get("max_value")
    return all(
        part is None or ((low is None or part >= low) and (high is None or part <= high))
        for part in parts
    )
