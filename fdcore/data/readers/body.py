"""The rows of delimited text, parsed by pandas in pieces on all threads."""

import io
import re
from itertools import pairwise

import numpy as np
import pandas as pd

from fdcore.core.workers import thread_map
from fdcore.data.readers.cells import Cells, kind_of
from fdcore.data.readers.dialect import SPACES, Dialect
from fdcore.data.readers.grid import more_cells_error

PIECE_BYTES = 2 * 10**6
MAX_FOOTER_LINES = 20
MAX_FOOTER_WIDTH = 1000


def parse_body(
    data: bytes, encoding: str, dialect: Dialect, start: int, n_columns: int, *, padded: bool
) -> tuple[list[Cells], list[str]]:
    """Return the columns from line `start` on, and any words below them.

    `padded` says that spaces precede quotes.
    """
    if encoding.lower().startswith(("utf-16", "utf-32")):  # Their line ends are no single bytes.
        data, encoding = data.decode(encoding, errors="replace").encode(), "utf-8"
    # Skipping by pandas would stumble over a lone quote in a title.
    titles = re.match(rb"(?:\xef\xbb\xbf)?(?:[^\r\n]*(?:\r\n?|\n)){%d}" % start, data)
    assert titles is not None
    end, footer = _footer(data, titles.end(), dialect, encoding)
    cuts = _cuts(data, titles.end(), end)
    # pandas takes extra cells in a first row for an index, so each piece gets a harmless one.
    lead = dialect.separator.join(["0"] * n_columns).encode() + b"\n"

    def parse(span: tuple[int, int]) -> list[Cells]:
        try:
            piece = pd.read_csv(
                io.BytesIO(lead + memoryview(data)[slice(*span)]),
                sep=r"\s+" if dialect.separator == SPACES else dialect.separator,
                decimal=dialect.decimal,
                header=None,
                names=range(n_columns),
                skipinitialspace=padded,  # It slows the parser by a third.
                keep_default_na=False,
                na_values=[""],
                encoding=encoding,
                encoding_errors="replace",
                low_memory=False,
            )
        except pd.errors.ParserError as error:
            if long_row := re.search(r"in line (\d+), saw", str(error)):
                row = start + data.count(b"\n", cuts[0], span[0]) + int(long_row[1]) - 1
                raise more_cells_error(f"row {row}") from error
            raise
        return [_below_lead(column) for _, column in piece.items()]

    # Each column's pieces are let go as soon as they are joined.
    pieces = list(thread_map(parse, pairwise(cuts)))
    return [_joined([piece.pop(0) for piece in pieces]) for _ in range(n_columns)], footer


def _below_lead(cells: pd.Series) -> Cells:
    """Copy a column out of its piece. Counts would take twice the room of their text."""
    if cells.dtype.kind not in "if":
        return cells.iloc[1:].copy()
    values = cells.to_numpy()[1:]
    is_small = values.dtype.kind == "i" and np.abs(values).max(initial=0) < 2**30
    return values.astype(np.int32 if is_small else values.dtype)


def _joined(pieces: list[Cells]) -> Cells:
    if all(isinstance(piece, np.ndarray) for piece in pieces):
        return np.concatenate(pieces)
    return pd.concat(map(pd.Series, pieces), ignore_index=True)


def _footer(data: bytes, first: int, dialect: Dialect, encoding: str) -> tuple[int, list[str]]:
    """Return where the numbers end, and the comments or words that follow."""
    end, words = len(data), list[str]()
    while end > first and len(words) < MAX_FOOTER_LINES:
        earliest = max(first, end - MAX_FOOTER_WIDTH)
        start = max(data.rfind(mark, earliest, end - 1) for mark in (b"\n", b"\r")) + 1
        line = data[start or earliest : end].decode(encoding, errors="replace").strip()
        cells = dialect.split(line)
        kinds = {kind_of(cell, mark) for cell in cells for mark in {".", dialect.decimal}}
        is_comment = re.match(r"(#|%|//|;) ?[^\W\d]|(#|%|//) ", line) and "missing" not in kinds
        if not start or (kinds - {"text", "blank"} and not is_comment):
            break
        end, words = start, [line] * ("text" in kinds) + words
    return end, words


def _cuts(data: bytes, first: int, end: int) -> list[int]:
    """Return where pieces begin and end: at line ends that lie between no quotes."""
    cuts, cut = [first], first
    while 0 < (cut := data.find(b"\n", cut + PIECE_BYTES) + 1) < end:
        if data.find(b'"', cuts[-1], cut) < 0 or data.count(b'"', cuts[-1], cut) % 2 == 0:
            cuts.append(cut)
    return [*cuts, end]
