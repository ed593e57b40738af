"""Which of a table's columns are its time, its series, their keys and the outside inputs."""

import logging
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.tables import names
from rnnsuite.datamodules.formats.tables.columns import ambiguous_column_error, named_column
from rnnsuite.datamodules.formats.tables.numbers import holds_quantities
from rnnsuite.datamodules.formats.tables.rows import Row, Table
from rnnsuite.datamodules.formats.time_series.keys import find_keys, key_in
from rnnsuite.datamodules.formats.time_series.time_columns import TimeColumns, find_time
from rnnsuite.datamodules.settings import Reading

log = logging.getLogger(__name__)


class Columns(NamedTuple):
    """`numbered` are the `keys` whose values say nothing without their column's name."""

    time: TimeColumns
    targets: list[str]
    inputs: list[str]
    keys: list[str]
    numbered: set[str]

    def name_of(self, key: Mapping[str, str], column: str) -> str:
        name = " ".join(f"{each} {value}" if each in self.numbered else value for each, value in key.items())
        return (name if self.targets == [column] else f"{name} {column}".strip()) or column


def find_columns(table: Table, rows: Sequence[Row], reading: Reading, problems: Problems) -> Columns:
    def listed(given: Sequence[str], flag: str) -> list[str]:
        wanted = (name for each in given for name in ([each] if each in table.columns else each.split(",")))
        return [named_column(table, name.strip(), flag) for name in wanted if name]

    inputs = [named_column(table, name, "--source") for name in reading.source]
    targets, keys = listed([reading.target or ""], "--target"), listed(reading.series, "--series")
    free = [column for column in table.columns if column not in (*targets, *keys) and table.values(column)]
    time = find_time(table, free)
    inputs = [column for column in inputs if column not in time.columns]
    rest = [column for column in free if column not in (*time.columns, *time.unused, *inputs)]
    texts = [each for each in (*keys, *rest) if not holds_quantities(table.values(each)) or _is_identifier(each)]
    # A column with no name is the index that pandas writes.
    numbers = [column for column in rest if column not in texts and not (table.headed and column == "1")]
    whole = [row for row in rows if not row.fault]
    if not keys and len(set(times := list(map(time.text_of, whole)))) < 0.6 * len(whole):
        cells = ({name: [key_in(row, name) for row in whole] for name in each} for each in (texts, numbers))
        keys = find_keys(times, *cells)
        if numbered := [each for each in keys if each in numbers]:
            log.info(f"Taking {' and '.join(map(repr, numbered))} to number the series; --series chooses otherwise.")
    if (unused := [column for column in texts if column not in keys]) and not targets:
        problems.warn(table.place, f"Left out, as they hold no numbers: {', '.join(map(repr, unused))}.")
    if not (targets := targets or [column for column in numbers if column not in keys]):
        raise ambiguous_column_error(table, "values to forecast", "--target COLUMN")
    return Columns(time, targets, inputs, keys, {key for key in keys if key not in texts})


def _is_identifier(column: str) -> bool:
    return names.key_of(column).rpartition("_")[2] in ("id", "index")
