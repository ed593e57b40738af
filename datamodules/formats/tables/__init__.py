"""Any table, by the kind of its file."""

from pathlib import Path

from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.tables.arrow import parquet_rows
from rnnsuite.datamodules.formats.tables.delimited import DELIMITED, read_delimited
from rnnsuite.datamodules.formats.tables.json_tables import read_json
from rnnsuite.datamodules.formats.tables.memory import InMemory
from rnnsuite.datamodules.formats.tables.rows import Table, table_of
from rnnsuite.datamodules.formats.tables.splits import TableSplit
from rnnsuite.datamodules.formats.tables.tmx import tmx_rows
from rnnsuite.datamodules.formats.tables.workbooks import read_workbook
from rnnsuite.datamodules.formats.text import suffix_of
from rnnsuite.datamodules.settings import Reading

JSON = {".json", ".jsonl", ".ndjson", ".manifest"}
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
TABLES = DELIMITED | JSON | WORKBOOKS | {".parquet", ".tmx"}


def is_table(path: str | Path) -> bool:
    """By its extension alone: a `.txt` file is not one."""
    return suffix_of(Path(path)) in TABLES


def read_table(source: str | Path | InMemory | TableSplit, reading: Reading, problems: Problems) -> Table:
    """Open a table, whose rows are then read as they are asked for. An unknown extension is delimited text.

    `table.rows` has every row that is not blank, in order. A malformed one is there in its place, with
    `row.fault` set, and is not put into `problems`, which gets only warnings. A fault of the whole file
    is a `SourceError`, now or when the rows reach it.

    Cells are as they lie: strings from delimited text, strings and numbers from a workbook, and any value
    from JSON or Parquet. A JSON row has only its own keys, which may include some that `table.columns`,
    taken from the first 1,000 rows, lacks.
    """
    if isinstance(source, TableSplit):
        # Its warnings are the whole file's, and are given once.
        return source.of(read_table(source.source, reading, problems if source.split == "train" else Problems()))
    if isinstance(source, InMemory):
        return table_of(Place(source.name), source.rows())
    path = Path(source)
    suffix = suffix_of(path)
    if suffix in JSON:
        table = read_json(path, reading.encoding)
    elif suffix in WORKBOOKS:
        table = read_workbook(path, reading, problems)
    elif suffix == ".parquet":
        table = table_of(Place(str(path)), parquet_rows(path))
    elif suffix == ".tmx":
        table = table_of(Place(str(path)), tmx_rows(path))
    else:
        table = read_delimited(path, reading, problems)
    table.folder = path.parent
    return table
