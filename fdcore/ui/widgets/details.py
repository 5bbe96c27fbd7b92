"""The fields for what a file may not state: its rate, channel, speed and machine."""

from collections.abc import Callable, Mapping
from itertools import cycle
from typing import Any

import streamlit as st

from fdcore.data.manifest_columns import NUMBER_COLUMNS
from fdcore.data.metadata import COLUMNS, LAYOUT, OPTIONS
from fdcore.ui.runtime.state import workspace
from fdcore.ui.storage.upload_table import check_cells, filled_in
from fdcore.ui.widgets.inputs import bound, bound_optional_number

FIELDS_IN_VIEW = 4


def bound_details(
    key: str, cells: Mapping[str, Any], on_change: Callable[[str, Any], None], *, placeholder: str
) -> None:
    """Draw a row of fields that show `cells`, and report a change with its column."""
    *places, more, layout = st.columns([3] * FIELDS_IN_VIEW + [2, 2], vertical_alignment="bottom")
    more, layout = more.popover("More", width="stretch"), layout.popover("Layout", width="stretch")
    in_view = dict(zip(OPTIONS, places, strict=False))
    halves = cycle(layout.columns(2))
    for column in OPTIONS:
        with in_view.get(column) or (next(halves) if column in LAYOUT else more):
            hint = "automatic" if column in LAYOUT else placeholder
            bound_field(key, column, cells, on_change, hint)


def bound_field(
    key: str,
    column: str,
    cells: Mapping[str, Any],
    on_change: Callable[[str, Any], None],
    placeholder: str,
    label: str | None = None,
) -> None:
    def change(cell: Any) -> None:
        check_cells({column: cell})
        on_change(column, cell)

    options: dict[str, Any] = {"help": COLUMNS[column].help, "placeholder": placeholder}
    options |= {"key": f"{key}-{column}", "on_change": change}
    label = label or COLUMNS[column].title
    if column in NUMBER_COLUMNS:
        bound_optional_number(label, value=cells.get(column), **options)
    else:
        bound(st.text_input, label, value=cells.get(column, ""), **options)


def details(key: str, *, placeholder: str) -> dict[str, Any]:
    """Like `bound_details`, but remembered. Return the fields that are filled in."""
    values = workspace().inputs

    def keep(column: str, cell: Any) -> None:
        values[key] = values.get(key, {}) | {column: cell}

    bound_details(key, values.get(key, {}), keep, placeholder=placeholder)
    return filled_in(values.get(key, {}))
