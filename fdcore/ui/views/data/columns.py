"""A file's first rows as they were understood, and the means to overrule the reader."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit import column_config

from fdcore.core.errors import FdcoreError
from fdcore.data.readers.contents import FileInfo
from fdcore.data.units import UNITS
from fdcore.ui.messages import note, show_error
from fdcore.ui.runtime.state import workspace
from fdcore.ui.storage.roles import ROLES, TIME_UNITS, Use, cells_for, column_uses
from fdcore.ui.storage.upload_table import Row, UploadTable
from fdcore.ui.widgets.details import bound_field
from fdcore.ui.widgets.inputs import choose

MAX_COLUMNS_SHOWN = 64
_TRIMMING = ("start", "stop")
_FIELDS = (*_TRIMMING, "header_row", "delimiter", "decimal", "encoding")

# Takes the rows to change, and their new cells.
Change = Callable[[list[Row], dict[str, Any]], None]


def reading_panel(table: UploadTable, key: str, grid: str, change: Change) -> None:
    rows = {row.key: row for row in table.all_rows}
    titles = {
        row.key: row.member.name + (" (left out)" if row.problem else "")
        for row in sorted(rows.values(), key=lambda row: not row.problem)
    }
    row = rows[choose("File", titles, key=f"{key}-file")]
    workspace().inputs[f"{key}-file"] = row.key  # It stays in view once it is no longer left out.
    alike, cells, info = table.rows_like(row), row.cells, row.info

    def change_field(name: str, value: Any) -> None:
        change([row] if name in _TRIMMING else alike, {name: value})

    if info:
        _columns(
            info,
            column_uses(info, cells),
            f"{grid}-roles-{row.key}",
            partial(change, alike),
        )
        note(" ".join(info.notes))
    for place, name in zip(st.columns(len(_FIELDS)), _FIELDS, strict=True):
        with place:
            label = f"Trim: {name} (s)" if name in _TRIMMING else None
            bound_field(f"{key}-file", name, cells, change_field, "automatic", label)
    others = f"all {len(alike)} files with these columns" if len(alike) > 1 else "it too"
    st.caption(f"Trimming holds for this file alone, and the other choices for {others}.")


def _columns(
    info: FileInfo, uses: dict[str, Use], key: str, change: Callable[[dict[str, Any]], None]
) -> None:
    shown = (*info.others, *info.channels)[:MAX_COLUMNS_SHOWN]
    rows, roles = st.columns([3, 2])
    first_rows = pd.DataFrame({column.name: pd.Series(column.first_values) for column in shown})
    rows.container(key="first-rows").dataframe(first_rows, hide_index=True, placeholder="")
    table = pd.DataFrame(
        [(column.name, *uses[column.name]) for column in shown], columns=["name", *Use._fields]
    )
    edited = roles.container(key="column-roles").data_editor(
        table,
        key=key,
        hide_index=True,
        placeholder="",
        column_config={
            "name": column_config.TextColumn("Column", disabled=True),
            "role": column_config.SelectboxColumn("Role", options=ROLES, required=True),
            "unit": column_config.SelectboxColumn("Unit", options=[*UNITS, *TIME_UNITS]),
        },
    )
    for name, role, unit in edited.fillna("").itertuples(index=False):
        if Use(role, unit) != uses[name]:
            try:
                change(cells_for(uses, name, Use(role, unit)))
            except FdcoreError as error:
                show_error(error)
            else:
                st.rerun()
