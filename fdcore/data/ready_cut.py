"""Ready-cut windows, a row each with a label, as a data set.

Rows that overlap are joined into the recording that they were cut from. No split can then put a
sample on both of its sides.
"""

import io
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from fdcore.core.checks import Floats
from fdcore.core.display import listed
from fdcore.core.errors import InputError, SettingName
from fdcore.core.progress import check_cancelled
from fdcore.data import limits
from fdcore.data.dataset import Dataset, Entry
from fdcore.data.files import read_bytes
from fdcore.data.metadata import Metadata
from fdcore.data.readers.body import parse_body
from fdcore.data.readers.contents import WindowsError
from fdcore.data.readers.dialect import find_dialect
from fdcore.data.readers.formats import TEXT, format_of, parse
from fdcore.data.readers.table import COUNTER, LABEL
from fdcore.data.recording import Recording
from fdcore.data.spelling import as_text, encoding_of, one_spelling, plain_name

MIN_OVERLAP = 8
_FACTS = ("condition", "specimen", "rpm")


def holds_windows(path: Path, given: Metadata) -> bool:
    try:
        parse(read_bytes(path), path.name, given)
    except InputError as error:
        return isinstance(error, WindowsError)
    return False


def load_windows(path: Path, given: Metadata) -> Dataset:
    if given.sample_rate is None:
        raise InputError("Ready-cut windows state no rate. Give ", SettingName("sample_rate"), ".")
    if unfit := sorted(given.facts.keys() & {"channel", "tacho_channel", "start", "stop"}):
        raise InputError("Ready-cut windows take no ", SettingName(unfit[0]), ".")
    table = _table(path, given).dropna(how="all").dropna(how="all", axis=1)
    limits.check_limit("rows", len(table), limits.MAX_MEMBERS)
    facts, samples = _columns(table, given.label_column)
    windows = table[samples].apply(pd.to_numeric, errors="coerce").to_numpy(np.float64)
    cells = table[list(facts.values())].to_numpy(object)
    rows = [dict(zip(facts, map(as_text, row), strict=True)) for row in cells]
    for number, window, row in zip(table.index, windows, rows, strict=True):
        if not (row["label"] and np.isfinite(window).all()):
            raise InputError(f"The window in row {number} lacks its label or a number.")
    spelt = one_spelling(str(row["label"]) for row in rows)
    rows = [row | {"label": spelt[str(row["label"])]} for row in rows]
    entries, shared, length = [], given.only("reading", "machine"), len(samples)
    for starts in _chains(windows):
        first, *rest = starts
        signal = np.empty(max(starts.values()) + length)
        places = sliding_window_view(signal, length, writeable=True)
        for index, start in starts.items():
            places[start] = windows[index]
        for index, start in starts.items():
            if rows[index] != rows[first] or not np.array_equal(places[start], windows[index]):
                raise InputError(
                    f"Rows {table.index[first]} and {table.index[index]} overlap, directly or not, "
                    "but cannot be from one recording of one class. Remove one of them."
                )
        name = f"row {table.index[first]}" + (f" and {len(rest)} more" if rest else "")
        known = shared.overlaid(Metadata.of("file", **rows[first]))
        entry = Entry.from_recording(Recording(signal, ["channel 0"], None, name, known))
        entries.append(replace(entry, window_length=length))
    notes = [f"Its rows are ready-cut windows of {length:,} samples."]
    others = [str(c) or "(no name)" for c in table.columns.drop([*samples, *facts.values()])]
    if unused := [name for name in others if not COUNTER.fullmatch(plain_name(name))]:
        notes.append(f"These columns were not used: {listed(unused)}.")
    return Dataset(tuple(entries), path.stem, notes=tuple(notes))


def _columns(table: pd.DataFrame, label: str | None) -> tuple[dict[str, Any], list[Any]]:
    """Return the column of each fact, and the columns of the samples."""
    names = {column: plain_name(str(column)) for column in table}
    facts = {name: column for column, name in names.items() if name in _FACTS}
    if label:
        labels = [column for column, name in names.items() if name == plain_name(label)]
    else:
        labels = [c for c, name in names.items() if LABEL.fullmatch(name) and name not in _FACTS]
    if len(labels) != 1:
        raise InputError(
            "Say which column holds the class, with ", SettingName("label_column"), "."
        )
    # Samples are headed by their numbers, behind one prefix if any: 1, 2, 3 or x0, x1, x2.
    numbered = defaultdict(list)
    for column, name in names.items():
        if column not in labels and (number := re.search(r"\d+(e\d+)?$", name)):
            numbered[name[: number.start()]].append(column)
    samples = max(numbered.values(), key=len, default=[])
    if len(samples) < 4 * MIN_OVERLAP:
        raise InputError("Its columns are not numbered like a window's samples: 1, 2, 3 and so on.")
    return facts | {"label": labels[0]}, samples


def _table(path: Path, given: Metadata) -> pd.DataFrame:
    """Return the cells under the header, indexed by the file's own row numbers."""
    data, header = read_bytes(path), given.header_row or 1
    kind, blanks = format_of(data, path.name), {"keep_default_na": False, "na_values": [""]}
    if kind.module == "parquet":
        table, header = pd.read_parquet(io.BytesIO(data)).reset_index(drop=True), 0
    elif kind.module == "excel":
        table = pd.read_excel(io.BytesIO(data), engine="calamine", header=header - 1, **blanks)
    elif kind is TEXT:
        return _text_table(data, given)
    else:
        raise InputError("Unpack it: ready-cut windows are read from text, Excel or Parquet.")
    return table.set_axis(table.index + header + 1)


def _text_table(data: bytes, given: Metadata) -> pd.DataFrame:
    encoding = given.encoding or encoding_of(data)
    lines = data.decode(encoding, errors="replace").lstrip("\ufeff").replace("−", "-").splitlines()
    dialect = find_dialect(lines[:100], given.delimiter, given.decimal)
    widths = [len([*filter(None, dialect.split(line))]) for line in lines[:100]]
    header = given.header_row or 1 + next(i for i, n in enumerate(widths) if 2 * n > max(widths))
    names, text = dialect.split(lines[header - 1]), "\n".join(lines).encode()
    body, _ = parse_body(text, "utf-8", dialect, header, len(names), padded=True)
    rows = [number for number, line in enumerate(lines[header:], header + 1) if line.strip(" ")]
    return pd.DataFrame(dict(zip(names, map(np.asarray, body), strict=True)), rows[: len(body[0])])


def _chains(windows: Floats) -> list[dict[int, int]]:
    """Group the rows that overlap, each with the sample at which it starts in its group."""
    weights = np.random.default_rng(0).integers(2**63, size=MIN_OVERLAP, dtype=np.uint64) | 1

    def keys(samples: Floats) -> np.ndarray:
        """Hash every stretch of `MIN_OVERLAP` samples."""
        bits = (samples + 0.0).view(np.uint64)
        return sliding_window_view(bits ^ (bits >> 32), MIN_OVERLAP, axis=-1) @ weights

    openings = defaultdict(list)
    for row, key in enumerate(keys(windows[:, :MIN_OVERLAP])[:, 0].tolist()):
        if np.ptp(windows[row, :MIN_OVERLAP]):  # Any two rows may share a silence.
            openings[key].append(row)
    known = np.sort(np.array([*openings, 0], np.uint64))
    links: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for row, window in enumerate(windows):
        check_cancelled()
        stretches = keys(window)
        opens_a_row = known[np.searchsorted(known, stretches) % len(known)] == stretches
        for shift in np.flatnonzero(opens_a_row).tolist():
            overlap = window[shift:]
            for other in openings[int(stretches[shift])]:
                if other != row and np.array_equal(overlap, windows[other, : len(overlap)]):
                    links[row].append((other, shift))
                    links[other].append((row, -shift))
    chains, taken = [], set[int]()
    for first in (row for row in range(len(windows)) if row not in taken):
        starts, queue = {first: 0}, [first]
        for row in queue:
            for other, shift in links[row]:
                if other not in starts:
                    starts[other] = starts[row] + shift
                    queue.append(other)
        taken |= starts.keys()
        earliest = min(starts.values())
        chains.append({row: start - earliest for row, start in starts.items()})
    return chains
