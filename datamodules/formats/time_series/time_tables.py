"""A table with a time column, as series."""

import logging
import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import accumulate, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rnnsuite.datamodules.formats.folders import SPLITS, data_files, nothing_to_read
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.sources import Part, read_splits
from rnnsuite.datamodules.formats.tables import is_table, names, read_table
from rnnsuite.datamodules.formats.tables.columns import ambiguous_column_error, named_column
from rnnsuite.datamodules.formats.tables.numbers import NumberReader, holds_quantities
from rnnsuite.datamodules.formats.tables.rows import Row, Table, convert_rows, peek
from rnnsuite.datamodules.formats.time_series.categories import categories_in, code_of
from rnnsuite.datamodules.formats.time_series.dates import kind_of, looks_like_time, read_times
from rnnsuite.datamodules.formats.time_series.keys import find_keys, key_in
from rnnsuite.datamodules.formats.time_series.series import VALUE_COLUMN, Series, TimeStep, on_steps
from rnnsuite.datamodules.formats.time_series.steps import Time
from rnnsuite.datamodules.formats.time_series.time_columns import TimeColumns, find_time
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError

log = logging.getLogger(__name__)
_MOST_FURTHER_HEADERS = 4


class _Columns(NamedTuple):
    """`numbered` are the `keys` whose values say nothing without their column's name."""

    time: TimeColumns
    targets: list[str]
    inputs: list[str]
    keys: list[str]
    numbered: set[str]

    def name_of(self, key: Mapping[str, str], column: str) -> str:
        name = " ".join(f"{each} {value}" if each in self.numbered else value for each, value in key.items())
        return (name if self.targets == [column] else f"{name} {column}".strip()) or column


def read(source: object, reading: Reading, problems: Problems) -> dict[str, Iterator[TimeStep]]:
    """A split that begins where the one before it ends can look back into that one."""
    splits = read_splits(source, _is_data, lambda part: [read_series(part, reading, problems)])
    found: dict[str, list[Series]] = {}

    def series_of(split: str) -> list[Series]:
        if split not in found:
            earlier = [name for name in SPLITS[: SPLITS.index(split)] if name in splits] if split in SPLITS else []
            before = series_of(earlier[-1])[-1:] if earlier else []
            found[split] = [_after(before[0], each) if before else each for each in splits[split]]
        return found[split]

    def moments(split: str) -> Iterator[TimeStep]:
        for series in series_of(split):
            for index, line in enumerate(series.lines[: series.known]):
                if line is not None:
                    cells = series.values[index].tobytes() + series.outside[index].tobytes()
                    time = str(series.step.written(series.time(index)))
                    yield TimeStep(Place(series.place.file, line), time, cells, series, index)

    return {split: moments(split) for split in splits}


def read_series(part: Part, reading: Reading, problems: Problems) -> Series:
    """`--target` names the series, parted by commas, and `--source` the outside inputs. By default all are series."""
    if isinstance(part, Path) and part.is_dir():
        if len(files := data_files(part, is_table)) != 1:
            raise nothing_to_read(part, "single table, and none named train")
        part = files[0]
    table = _without_further_headers(read_table(part, reading, problems))
    rows = list(table.rows)
    columns = _find_columns(table, rows, reading, problems)
    whole = [row for row in rows if not row.fault]
    texts = list(map(columns.time.text_of, whole))
    try:
        times = read_times(texts, reading.date_order, "date" in names.key_of(columns.time.columns[0]))
    except DataError as error:
        raise SourceError(table.place, str(error)) from None
    # Where dates have dots, thousands often have too.
    has_dots = any(re.match(r"\d\d?\.\d\d?\.\d\d", each) for each in texts[:10])
    categories = {column: found for column in columns.inputs if (found := categories_in(whole, column))}
    measured = columns.targets + columns.inputs
    quantities = [column for column in measured if column not in categories]
    numbers = NumberReader(table.place, rows, quantities, reading.decimal, has_dots)
    cells: dict[Time, dict[str, float]] = {}
    lines: dict[Time, int | None] = {}
    is_input: dict[str, bool] = {}
    keys: dict[str, dict[str, str]] = {}
    waiting = zip(texts, times, strict=True)

    def convert(row: Row) -> Row:
        (written, when), key = next(waiting), {name: key_in(row, name) for name in columns.keys}
        if isinstance(when, DataError):
            raise when
        for name in (name for name in columns.numbered if not key[name].isdecimal() and not reading.series):
            raise DataError(f"{name!r} has no whole number here, and says which series the row is of. Fill it in.")
        if cells and kind_of(when) != kind_of(next(iter(cells))):
            raise DataError(
                f"This time is {kind_of(when)}, and the first is {kind_of(next(iter(cells)))}. Write them alike."
            )
        named = {
            columns.name_of(key, each): code_of(key_in(row, each)) if each in categories else numbers.read(row, each)
            for each in measured
        }
        if named.keys().isdisjoint(cells.setdefault(when, {})):
            cells[when] |= named
        elif _may_come_twice(when, cells):
            problems.warn(
                row.place, f"The clock seems to be put back here. Of the two rows at {written}, this is left out."
            )
        else:
            remedy = "If the rows are of several series, name the columns that tell them apart with --series."
            raise DataError(f"The time {written} is also on line {lines[when]}. {remedy} Otherwise keep one row.")
        lines.setdefault(when, row.place.line)
        for name, column in zip(named, measured, strict=True):
            is_input[name], keys[name] = column in columns.inputs, key | {VALUE_COLUMN: column}
        return row

    list(convert_rows(rows, convert, problems))
    return replace(on_steps(table.place, cells, lines, is_input, problems), keys=keys, categories=categories)


def _is_data(path: Path) -> bool:
    return path.is_dir() or is_table(path)


def _after(before: Series, series: Series) -> Series:
    """`series` with the steps of `before` ahead of its own, as history, if it goes on from there."""
    alike = (before.names, before.inputs, before.step) == (series.names, series.inputs, series.step)
    if not alike or kind_of(before.start) != kind_of(series.start) or before.time(len(before.lines)) != series.time(0):
        return series
    values, outside = np.vstack([before.values, series.values]), np.vstack([before.outside, series.outside])
    start, lines = series.step.after(series.start, -len(before.lines)), [None] * len(before.lines) + series.lines
    categories = before.categories | {
        column: before.categories.get(column, {}) | own for column, own in series.categories.items()
    }
    return replace(series, start=start, values=values, outside=outside, lines=lines, categories=categories)


def _may_come_twice(time: Time, earlier: Container[Time]) -> bool:
    """Whether a table without a zone repeats this time as summer time ends, which is early on a Sunday."""
    if isinstance(time, int) or time.tzinfo or time.weekday() != 6 or time.month not in (3, 4, 10, 11):
        return False
    return 1 <= time.hour <= 3 and any(time + timedelta(hours=hours) in earlier for hours in (-1, 1))


def _without_further_headers(table: Table) -> Table:
    """Rows without a number right below the header are more of it. They name the columns that share a name."""
    further = list(takewhile(_is_a_heading, table.sample[:_MOST_FURTHER_HEADERS])) if table.headed else []
    if not further or len(further) == len(table.sample):
        return table
    # The header's second "Close" was given the name "Close (3)", and a merged cell's neighbour its number.
    own = [re.sub(rf"^{at}$| \({at}\)$", "", name) for at, name in enumerate(table.columns, 1)]
    own = [*own[:1], *accumulate(own[1:], lambda before, name: name or before)]
    renamed = {}
    for column, name in zip(table.columns, own, strict=True):
        below = [row.text(column) for row in further if row.text(column)]
        is_shared = own.count(name) > 1 or not name
        renamed[column] = next(iter(names.TIME.among(below)), " ".join([name, *below[: int(is_shared)]]).strip())
    if len(set(renamed.values()) - {""}) < len(renamed):
        renamed = {}
    rows = (
        row._replace(cells={renamed.get(column, column): cell for column, cell in row.cells.items()})
        for row in table.rows
        if row.place.line not in {each.place.line for each in further}
    )
    sample, rows = peek(rows)
    columns = [renamed.get(column, column) for column in table.columns]
    return replace(table, columns=columns, rows=rows, sample=[row for row in sample if not row.fault])


def _is_a_heading(row: Row) -> bool:
    cells = [str(cell).strip() for cell in row.cells.values() if cell is not None]
    return not any(holds_quantities([cell]) or looks_like_time(cell) for cell in cells)


def _find_columns(table: Table, rows: Sequence[Row], reading: Reading, problems: Problems) -> _Columns:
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
    return _Columns(time, targets, inputs, keys, {key for key in keys if key not in texts})


def _is_identifier(column: str) -> bool:
    return names.key_of(column).rpartition("_")[2] in ("id", "index")
