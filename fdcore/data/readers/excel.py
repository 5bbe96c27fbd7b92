"""Excel workbooks. Each sheet with numbers adds its channels."""

import io
import re
import zipfile
from dataclasses import replace

import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum

from fdcore.core.errors import about
from fdcore.data import limits
from fdcore.data.archives import check_unpacked_size
from fdcore.data.metadata import Metadata
from fdcore.data.readers.cells import kind_of
from fdcore.data.readers.grid import read_across, read_body, runs_across, without_blank_rows
from fdcore.data.readers.header import in_titles
from fdcore.data.readers.layout import HEAD_ROWS, Rows, find_layout
from fdcore.data.readers.table import MAX_SETTINGS, Table

_COLUMN_PAST_Z = re.compile(rb' r="([A-Z]{2,})\d+"[^>/]*>')
_FILLED_ROW = re.compile(rb' r="[A-Z]+(\d+)"[^>/]*>')


def read(data: bytes, given: Metadata) -> Table:
    if data.startswith(b"PK"):
        _check_size(data)
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
        sheets = {}
        for sheet in workbook.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet:
                cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
                sheets[sheet.name] = cells.to_python(skip_empty_area=False, preserve_errors=True)
    sizes = {name: max(len(rows), len(rows[0])) for name, rows in sheets.items() if rows}
    # A small sheet beside the samples describes them.
    covers = [n for n, size in sizes.items() if size <= 2 * MAX_SETTINGS < max(sizes.values())]
    cover = in_titles("\t".join(map(str, row)) for name in covers for row in sheets[name])
    table = Table(notes=[f"Sheet {name} is too small to hold a signal." for name in covers])
    for name in (name for name in sizes if name not in covers):
        with about(f"Sheet {name}"):
            part = _read_sheet(name, sheets[name], given)
        table.parts.append(replace(part, name=name, stated=part.stated.within(cover)))
    return table


def _read_sheet(name: str, rows: Rows, given: Metadata) -> Table:
    texts = [cell for row in rows[:HEAD_ROWS] for cell in row[:HEAD_ROWS] if isinstance(cell, str)]
    commas = any(kind_of(text, ",") == "number" != kind_of(text, ".") for text in texts)
    decimal = given.decimal or ("," if commas else ".")
    width = max(sum(cell != "" for cell in row) for row in rows[:HEAD_ROWS])
    if runs_across(len(rows), width):
        return read_across(rows, decimal, given)
    layout = find_layout(rows[:HEAD_ROWS], decimal, given.header_row)
    if layout is None:
        return Table(notes=[f"Sheet {name} holds no columns of numbers."])
    table = pd.DataFrame(rows[layout.start :], dtype=object)
    body = [cells for _, cells in table.mask(table == "").infer_objects().items()]

    def place(index: int) -> str:
        return f"row {layout.start + index + 1} of sheet {name}"

    # In a single column, an empty row is as likely a lost sample.
    body, its_place = without_blank_rows(body, place) if width > 1 else (body, place)
    return read_body(body, layout, decimal, its_place, given)


def _check_size(data: bytes) -> None:
    """A sheet is held as a full rectangle, so one far cell can make a small file huge."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_unpacked_size(archive)
        sheets = (name for name in archive.namelist() if name.endswith(".xml"))
        cells = sum(_cells_if_wide(archive.read(name)) for name in sheets)
        limits.check_limit("cells", cells, limits.MAX_SHEET_CELLS)


def _cells_if_wide(sheet: bytes) -> int:
    """Go by the filled cells, since the size that a sheet declares is often stale."""
    columns = set(_COLUMN_PAST_Z.findall(sheet))
    if not columns:
        return 0
    last = max(columns, key=lambda letters: (len(letters), letters))
    width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(last[::-1]))
    return width * max(map(int, _FILLED_ROW.findall(sheet)))
