"""Widgets whose values live in the workspace, and so survive a page change and a reload."""

import inspect
import math
import re
from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from fdcore.core.errors import FdcoreError, InputError
from fdcore.ui.messages import show_error
from fdcore.ui.runtime.state import workspace
from fdcore.ui.runtime.workspace import Field

T = TypeVar("T")


def bound(
    widget: Callable[..., Any],
    label: str,
    *,
    key: str,
    value: Any,
    on_change: Callable[[Any], None],
    **options: Any,
) -> None:
    """Draw a widget that shows `value`, or else one that `on_change` refused, with the reason.

    Args:
        widget: A widget of Streamlit's, such as `st.selectbox`.
        label: Its label.
        key: Tells it from the other widgets.
        value: The value that the page uses.
        on_change: Takes a new value, or refuses it with an `FdcoreError`.
        options: The widget's keywords. Its `options` may be a dict that gives each its title.
    """
    if isinstance(titled := options.get("options"), dict):
        options |= {"options": list(titled), "format_func": titled.get}
    low = high = None
    # Given its limits, a number field would show a refused number without sending it.
    if getattr(widget, "func", widget) == st.number_input:
        low, high = options.pop("min_value", None), options.pop("max_value", None)
    screen, field = workspace().screen, _field(key, value, options)
    widget_key = f"{key}--{field.token}"

    def offer(new: Any) -> None:
        field.shown, field.error = new, None
        try:
            _check_limits(label, new, low, high)
            on_change(new)
        except FdcoreError as error:
            field.error = error

    def offer_if_changed() -> None:
        # After an early rerun, Streamlit reports unchanged and retired widgets as changed.
        is_on_screen = screen.fields.get(key) is field
        if is_on_screen and not _same(st.session_state[widget_key], field.shown):
            offer(st.session_state[widget_key])

    if field.error:
        offer(field.shown)
        if not field.error:  # Another setting has made room for it.
            st.rerun()
    options |= _starting_at(field.shown, widget, options)
    entered = widget(label, key=widget_key, on_change=offer_if_changed, **options)
    if not _same(entered, field.shown):  # It changed while Streamlit held no callback for it.
        offer(entered)
        st.rerun()
    if field.error:
        show_error(field.error, then="This value is not in use.")


def _field(key: str, value: Any, options: dict[str, Any]) -> Field:
    """Return the field on screen, or a new one if its value or options were set elsewhere.

    The browser would keep an old widget's text, and send it back as a change.
    """
    screen = workspace().screen
    titles = list(map(options.get("format_func", str), options.get("options", ())))
    old = screen.fields.get(key)
    if not (old and old.titles == titles and _same(value, old.in_use if old.error else old.shown)):
        screen.fields[key] = Field(value, value, titles)
    screen.fields[key].in_use = value
    screen.drawn.add(key)
    return screen.fields[key]


def _starting_at(value: Any, widget: Callable[..., Any], options: dict[str, Any]) -> dict[str, Any]:
    """Streamlit's widgets take their first value under one of three names."""
    parameters = inspect.signature(widget).parameters
    if "index" in parameters:
        return {"index": None if value is None else list(options["options"]).index(value)}
    return {"default" if "default" in parameters else "value": value}


def _check_limits(label: str, number: float | None, low: float | None, high: float | None) -> None:
    if number is not None and low is not None and number < low:
        raise InputError(f"{label} must be at least {low:,}; got {number:,}.")
    if number is not None and high is not None and number > high:
        raise InputError(f"{label} must be at most {high:,}; got {number:,}.")


def remembered(
    widget: Callable[..., Any], label: str, *, key: str, default: T, **options: Any
) -> T:
    """Draw a page's own widget and return its value. Set it through `workspace().inputs[key]`."""
    values = workspace().inputs
    value: T = values.get(key, default)
    if not _is_offered(value, options):
        value = default
    bound(
        widget, label, key=key, value=value, on_change=lambda new: values.update({key: new}),
        **options,
    )  # fmt: skip
    return value


def choose(
    label: str, titles: dict[T, str], *, key: str, default: T | None = None, **options: Any
) -> T:
    """A remembered select box over the keys of `titles`, which are shown as plain text."""
    first = next(iter(titles)) if default is None else default
    # The browser sends back the title, so equal ones would all stand for one key.
    counts = Counter(titles.values())
    titles = {
        choice: title if counts[title] == 1 else f"{title} (no. {number})"
        for number, (choice, title) in enumerate(titles.items(), start=1)
    }
    return remembered(st.selectbox, label, key=key, default=first, options=titles, **options)


def view_picker(names: list[str], *, key: str) -> str:
    """A row of tabs of which only the chosen one is computed."""
    return remembered(
        st.segmented_control, "View", key=key, default=names[0], options=names, required=True,
        label_visibility="collapsed",
    )  # fmt: skip


def typed_path(label: str, *, key: str) -> str:
    """A path on this computer, without the quotes that Windows copies it with."""
    return remembered(st.text_input, label, key=key, default="").strip().strip('"')


def bound_optional_number(
    label: str,
    *,
    key: str,
    value: float | None,
    on_change: Callable[[float | None], None],
    **options: Any,
) -> None:
    """Like `bound`, for a number that may be left empty."""

    def read(text: str) -> None:
        if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text.strip()):
            raise InputError(f"{text!r} could be two numbers. Leave out a thousands separator.")
        try:
            number = float(text.replace("−", "-")) if text.strip() else None
        except ValueError:
            number = math.nan
        if number is not None and not math.isfinite(number):
            raise InputError(f"{text!r} is not a number. Write it like 12000 or 0.5.")
        on_change(number)

    text = "" if value is None else f"{value:.12g}"
    bound(st.text_input, label, key=key, value=text, on_change=read, **options)


def _same(first: Any, second: Any) -> bool:
    several = isinstance(first, list | tuple) and isinstance(second, list | tuple)
    return bool(list(first) == list(second) if several else first == second)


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
