"""A header of several rows, as finance sites and spreadsheets write them."""

import re
from dataclasses import replace
from itertools import takewhile

from rnnsuite.datamodules.formats.tables import names
from rnnsuite.datamodules.formats.tables.numbers import holds_quantities
from rnnsuite.datamodules.formats.tables.rows import Row, Table, peek
from rnnsuite.datamodules.formats.time_series.dates import looks_like_time

_MOST_FURTHER_HEADERS = 4


def without_further_headers(table: Table) -> Table:
    """Rows without a number right below the header are more of it. They name the columns that share a name."""
    further = list(takewhile(_is_a_heading, table.sample[:_MOST_FURTHER_HEADERS])) if table.headed else []
    if not further or len(further) == len(table.sample):
        return table
    # The header's second "Close" was given the name "Close (3)", and a merged cell's neighbour its number.
    own = [re.sub(rf"^{at}$| \({at}\)$", "", name) for at, name in enumerate(table.columns, 1)]
    for at in range(2, len(own)):
        own[at] = own[at] or own[at - 1]
    renamed = {}
    for column, name in zip(table.columns, own, strict=True):
        below = [row.text(column) for row in further if row.text(column)]
        is_shared = own.count(name) > 1 or not name
        renamed[column] = next(iter(names.TIME.among(below)), " ".join([name, *below[: int(is_shared)]]).strip())
    if len(set(renamed.values()) - {""}) < len(renamed):
        renamed = {}
    remaining = (
        row._replace(cells={renamed.get(column, column): cell for column, cell in row.cells.items()})
        for row in table.rows
        if row.place.line not in {each.place.line for each in further}
    )
    sample, rows = peek(remaining)
    columns = [renamed.get(column, column) for column in table.columns]
    return replace(table, columns=columns, rows=rows, sample=[row for row in sample if not row.fault])


def _is_a_heading(row: Row) -> bool:
    cells = [str(cell).strip() for cell in row.cells.values() if cell is not None]
    return not any(holds_quantities([cell]) or looks_like_time(cell) for cell in cells)
