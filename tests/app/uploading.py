"""Dropping files into an upload's table and editing it, without a browser."""

from dataclasses import replace

from fdcore.ui.storage.upload_table import UploadTable


def files(*paths, header="acc", start=2):
    return [
        (path, f"{header}\n1\n{n}.5\n-3\n0.2\n".encode()) for n, path in enumerate(paths, start)
    ]


def drop(*drops, onto=None):
    table = onto or UploadTable()
    for dropped in drops:
        table = table.with_files(
            list(dict(dropped).items() if hasattr(dropped, "keys") else dropped)
        )
    return table


def edit(table, name, **cells):
    return table.edited({row.key: cells for row in table.all_rows if row.member.name == name})


def column(table, name):
    return {row.member.name: row.cells.get(name) for row in table.rows}


def ticked(table, *, test=False):
    return [row.member.name for row in table.side(test=test)]


def reasons(table):
    return {member.name: str(member.problem) for member in table.left_out}


def at_1000_hz(table):
    return replace(table, fills=table.fills | {"sample_rate": 1000})
