"""The rows of delimited text, parsed by pandas in pieces on all threads."""

import io
import re
from itertools import pairwise

import pandas as pd

from fdcore.core.errors import InputError
from fdcore.core.workers import thread_map
from fdcore.data.readers.dialect import SPACES, Dialect

PIECE_BYTES = 6 * 10**6


def parse_body(
    data: bytes, encoding: str, dialect: Dialect, start: int, n_columns: int, *, padded: bool
) -> pd.DataFrame:
    """Return the cells from line `start` on. `padded` says that spaces precede quotes."""
    if encoding != "utf-8":
        data = data.decode(encoding, errors="replace").encode()
    # Skipping by pandas would stumble over a lone quote in a title.
    titles = re.match(rb"(?:[^\r\n]*(?:\r\n?|\n)){%d}" % start, data)
    assert titles is not None
    cuts = _cuts(data, titles.end())
    # pandas takes extra cells in a first row for an index, so each piece gets a harmless one.
    lead = dialect.separator.join(["0"] * n_columns).encode() + b"\n"

    def parse(span: tuple[int, int]) -> pd.DataFrame:
        try:
            return pd.read_csv(
                io.BytesIO(lead + memoryview(data)[slice(*span)]),
                sep=r"\s+" if dialect.separator == SPACES else dialect.separator,
                decimal=dialect.decimal,
                header=None,
                names=range(n_columns),
                skipinitialspace=padded,  # It slows the parser by a third.
                keep_default_na=False,
                na_values=[""],
                encoding_errors="replace",
                low_memory=False,
            ).iloc[1:]
        except pd.errors.ParserError as error:
            if long_row := re.search(r"in line (\d+), saw", str(error)):
                row = start + data.count(b"\n", cuts[0], span[0]) + int(long_row[1]) - 1
                message = f"There are more cells in row {row} than in the others."
                raise InputError(message) from error
            raise

    return pd.concat(thread_map(parse, pairwise(cuts)), ignore_index=True)


def _cuts(data: bytes, first: int) -> list[int]:
    """Return where pieces begin and end: at line ends, unless one might lie between quotes."""
    cuts = [first]
    if data.find(b'"', first) < 0:
        while 0 < (cut := data.find(b"\n", cuts[-1] + PIECE_BYTES) + 1) < len(data):
            cuts.append(cut)
    return [*cuts, len(data)]
