"""A table that says in a column of its own which split each row is in."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rnnsuite.datamodules.formats.folders import SPLIT_WORDS, SPLITS
from rnnsuite.datamodules.formats.tables.memory import InMemory
from rnnsuite.datamodules.formats.tables.names import key_of
from rnnsuite.datamodules.formats.tables.rows import Row, Table, peek
from rnnsuite.datamodules.formats.text import quoted
from rnnsuite.datamodules.settings import Reading

_COLUMNS = {"split", "set", "subset", "partition", "data_split", "dataset", "data_type", "usage"}
# Karpathy's split of COCO trains on the rest of its validation pictures.
_WORDS = SPLIT_WORDS | {"restval": "train", "eval": "dev", "evaluation": "dev"}


class TableSplit(NamedTuple):
    source: Path | InMemory
    column: str
    split: str

    @property
    def name(self) -> str:
        return self.source.name if isinstance(self.source, InMemory) else str(self.source)

    def of(self, table: Table) -> Table:
        """Its rows of the whole `table`, without that column. A row of no known split is a fault of train's."""

        def own_rows() -> Iterator[Row]:
            for row in table.rows:
                cells = dict(row.cells)
                split = _split_in(given := cells.pop(self.column, None))
                if split == self.split or (not split and self.split == "train"):
                    unknown = f"Its {self.column} is {quoted(given or '')}. Write train, dev or test there."
                    yield Row(row.place, cells, row.fault or (None if split else unknown))

        first, rows = peek(own_rows())
        columns = [column for column in table.columns if column != self.column]
        return replace(table, columns=columns, rows=rows, sample=[row for row in first if not row.fault])


def own_splits(source: Path | InMemory, table: Table, reading: Reading) -> list[TableSplit]:
    """None, unless the table marks several. It is read to its end only if it has such a column."""
    taken = {key_of(name) for name in (*reading.source, reading.target) if name}
    for column in (column for column in table.columns if key_of(column) in _COLUMNS - taken):
        if 2 * sum(bool(_split_in(cell)) for cell in table.values(column)) > len(table.sample):
            found = {_split_in(row.cells.get(column)) for row in table.rows}
            splits = [split for split in SPLITS if split in found or (split == "train" and None in found)]
            return [TableSplit(source, column, split) for split in splits] if len(found - {None}) > 1 else []
    return []


def _split_in(cell: object) -> str | None:
    return _WORDS.get(str(cell).strip().lower())
