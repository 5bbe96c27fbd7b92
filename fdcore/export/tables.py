"""Tables as CSV that spreadsheets open safely."""

import csv
from pathlib import Path

import pandas as pd

from fdcore.core.display import Displayable
from fdcore.core.folders import write_file
from fdcore.data.manifest import FORMULA_STARTS


def csv_bytes(table: pd.DataFrame) -> bytes:
    """Return UTF-8 with the mark that Excel needs. Text that looks like a formula is quoted."""
    if not pd.api.types.is_integer_dtype(table.index) or table.index.name is not None:
        table = table.reset_index()
    guarded = table.astype(object).map(_as_text).rename(columns=_as_text)
    return guarded.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC).encode("utf-8-sig")


def write_csv(table: pd.DataFrame | Displayable, path: str | Path) -> None:
    """Save a table as CSV that spreadsheets open safely.

    Args:
        table: A table, or a result that has one, such as a batch of diagnoses.
        path: The file to write.
    """
    if isinstance(table, Displayable):
        table = table.table()
    write_file(path, csv_bytes(table))


def _as_text(cell: object) -> object:
    if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS):
        return f"'{cell}"
    return cell
