"""Parquet tables, with a column for each signal."""

import pyarrow as pa
import pyarrow.parquet as pq

from fdcore.core.errors import InputError
from fdcore.data import limits
from fdcore.data.metadata import Metadata
from fdcore.data.readers.grid import read_body
from fdcore.data.readers.header import in_titles
from fdcore.data.readers.layout import Layout
from fdcore.data.readers.table import Table, sample_place


def read(data: bytes, given: Metadata) -> Table:
    file = pq.ParquetFile(pa.BufferReader(data))
    groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
    limits.check_unpacked_file(sum(group.total_byte_size for group in groups))
    limits.check_samples(
        sum(group.column(i).num_values for group in groups for i in range(group.num_columns))
    )
    arrow = file.read()
    if not arrow.num_rows:
        return Table()
    if nested := [field.name for field in arrow.schema if pa.types.is_nested(field.type)]:
        raise InputError(
            f"Its column {nested[0]} holds a list in each row. Save each recording as a file of "
            "its own, with a sample in each row, or pass the lists to Dataset.from_arrays."
        )
    # pandas keeps a table's attrs, such as its sample rate, in this entry.
    attributes = (file.metadata.metadata or {}).get(b"PANDAS_ATTRS", b"").decode()
    body = [column.to_pandas() for column in arrow.columns]
    table = read_body(body, Layout(names=arrow.column_names), ".", sample_place, given)
    table.stated = table.stated.within(in_titles(attributes.split(", ")))
    return table
