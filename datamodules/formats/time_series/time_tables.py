"""A table with a time column, as series."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from rnnsuite.datamodules.formats.folders import SPLITS, data_files, nothing_to_read
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.sources import Part, read_splits
from rnnsuite.datamodules.formats.tables import is_table, names, read_table
from rnnsuite.datamodules.formats.tables.columns import ambiguous_column_error, named_column
from rnnsuite.datamodules.formats.tables.numbers import NumberReader, holds_quantities
from rnnsuite.datamodules.formats.tables.rows import Row, Table, convert_rows
from rnnsuite.datamodules.formats.time_series.dates import Time, kind_of, parse_time, time_reader
from rnnsuite.datamodules.formats.time_series.series import Series, TimeStep, on_steps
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
    table = read_table(part, reading, problems)
    time, targets, inputs, others = _find_columns(table, reading)
    rows = list(table.rows)
    times = [str(row.cells.get(time) or "").strip() for row in rows]
    try:
        read_time = time_reader(times, reading.date_order, "date" in names.key_of(time))
    except DataError as error:
        raise SourceError(table.place, str(error)) from None
    numbers = NumberReader(table.place, rows, targets + inputs)
    # In a long table, one column says which series a row belongs to.
    repeats = len(set(times)) < 0.6 * len(rows)
    keys = others if repeats else []
    if unused := [column for column in others if column not in keys and not reading.target]:
        problems.warn(table.place, f"Left out, as they hold no numbers: {', '.join(map(repr, unused))}.")
    cells: dict[Time, dict[str, float]] = {}
    lines: dict[Time, int | None] = {}
    is_input: dict[str, bool] = {}

    def convert(row: Row) -> Row:
        when, key = read_time(row.text(time)), " ".join(row.text(column) for column in keys)
        if cells and kind_of(when) != kind_of(next(iter(cells))):
            raise DataError(
                f"This time is {kind_of(when)}, and the first is {kind_of(next(iter(cells)))}. Write them alike."
            )
        named = {(key if targets == [c] else f"{key} {c}".strip()) or c: numbers.read(row, c) for c in targets + inputs}
        if not named.keys().isdisjoint(cells.setdefault(when, {})):
            raise DataError(f"The time {row.text(time)} is also on line {lines[when]}. Keep one row, or add them up.")
        cells[when] |= named
        lines.setdefault(when, row.place.line)
        is_input.update({name: column in inputs for name, column in zip(named, targets + inputs, strict=True)})
        return row

    list(convert_rows(rows, convert, problems))
    return on_steps(table.place, cells, lines, is_input, problems)


def _is_data(path: Path) -> bool:
    return path.is_dir() or is_table(path)


def _after(before: Series, series: Series) -> Series:
    """`series` with the steps of `before` ahead of its own, as history, if it goes on from there."""
    alike = (before.names, before.inputs, before.step) == (series.names, series.inputs, series.step)
    if not alike or kind_of(before.start) != kind_of(series.start) or before.time(len(before.lines)) != series.start:
        return series
    values, outside = np.vstack([before.values, series.values]), np.vstack([before.outside, series.outside])
    return replace(
        series, start=before.start, values=values, outside=outside, lines=[None] * len(before.lines) + series.lines
    )


def _find_columns(table: Table, reading: Reading) -> tuple[str, list[str], list[str], list[str]]:
    """The time, the series, the outside inputs, and the columns of text."""
    inputs = [named_column(table, name, "--source") for name in reading.source]
    wanted = [reading.target] if reading.target in table.columns else (reading.target or "").split(",")
    targets = [named_column(table, name.strip(), "--target") for name in wanted if name]
    free = [column for column in table.columns if column not in targets and table.values(column)]
    dated = [column for column in free if _holds_dates(table, column)]
    times = names.TIME.among(dated) or dated or names.TIME.among(free) or names.ASIDE.among(free[:1])
    if not times:
        raise ambiguous_column_error(table, "time", "a column named date, which holds dates or counts the steps")
    inputs = [column for column in inputs if column != times[0]]
    rest = [column for column in free if column not in (times[0], *inputs, *dated)]
    labels = [column for column in rest if not holds_quantities(table.values(column)) or _is_identifier(column)]
    # A column with no name is the index that pandas writes.
    targets = targets or [column for column in rest if column not in labels and not (table.headed and column == "1")]
    if not targets:
        raise ambiguous_column_error(table, "values to forecast", "--target COLUMN")
    return times[0], targets, inputs, labels


def _is_identifier(column: str) -> bool:
    return names.key_of(column).rpartition("_")[2] in ("id", "index")


def _holds_dates(table: Table, column: str) -> bool:
    """Plain numbers never do: a column of years is known by its name."""
    dates, cells = 0, [str(cell).strip() for cell in table.values(column)[:20]]
    for cell in cells:
        with suppress(DataError):
            dates += not holds_quantities([cell]) and bool(parse_time(cell, day_first=False))
    return 2 * dates > len(cells)
