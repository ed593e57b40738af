"""A table with a time column, as series."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np

from rnnsuite.datamodules.formats.folders import SPLITS, data_files, nothing_to_read
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.sources import Part, read_splits
from rnnsuite.datamodules.formats.tables import is_table, names, read_table
from rnnsuite.datamodules.formats.tables.numbers import NumberReader
from rnnsuite.datamodules.formats.tables.rows import Row, convert_rows
from rnnsuite.datamodules.formats.time_series.categories import categories_in, code_of
from rnnsuite.datamodules.formats.time_series.columns import find_columns
from rnnsuite.datamodules.formats.time_series.dates import kind_of, read_times
from rnnsuite.datamodules.formats.time_series.headings import without_further_headers
from rnnsuite.datamodules.formats.time_series.keys import key_in
from rnnsuite.datamodules.formats.time_series.series import VALUE_COLUMN, Series, TimeStep, on_steps
from rnnsuite.datamodules.formats.time_series.steps import Time
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError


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
    table = without_further_headers(read_table(part, reading, problems))
    rows = list(table.rows)
    columns = find_columns(table, rows, reading, problems)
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
