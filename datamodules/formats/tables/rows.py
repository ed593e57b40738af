"""A table, whatever it was read from, and the step from its rows to records."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.text import MAX_CHARACTERS, empty_file_error, normalise_cell, quoted, too_long_error
from rnnsuite.errors import DataError

SAMPLE_SIZE = 1000
T = TypeVar("T")
R = TypeVar("R")


class Row(NamedTuple):
    """A malformed row has a `fault`, which gives the cause and the remedy, and what cells could be read."""

    place: Place
    cells: dict[str, Any]
    fault: str | None = None

    def value(self, column: str | None) -> Any:
        """A cell as it lies, or None. A malformed row raises its fault as a `DataError`."""
        if self.fault:
            raise DataError(self.fault)
        return None if column is None else self.cells.get(column)

    def text(self, column: str | None) -> str:
        """A cell as tidy text, empty where there is none."""
        return normalise_cell(as_text(self.value(column)))


@dataclass
class Table:
    """`rows` can be gone through once. `sample` holds the first well-formed ones, to tell columns apart by.

    A column with no name, as are all where `headed` is false, is named by its number from 1.
    """

    place: Place
    columns: list[str]
    rows: Iterator[Row]
    sample: list[Row]
    headed: bool = True
    folder: Path = Path()  # where its media paths start from

    def values(self, column: str) -> list[Any]:
        """The sample's cells in a column, without the empty ones."""
        cells = (row.cells.get(column) for row in self.sample)
        return [cell for cell in cells if (cell.strip() if isinstance(cell, str) else cell not in (None, []))]


def peek(items: Iterable[T], count: int = SAMPLE_SIZE) -> tuple[list[T], Iterator[T]]:
    """The first items, and all the items still."""
    items = iter(items)
    first = list(islice(items, count))
    return first, chain(first, items)


def table_of(place: Place, rows: Iterable[Row]) -> Table:
    """A table of rows that each name their own cells. Its columns are those that the first rows name."""
    first, rows = peek(rows)
    sample = [row for row in first if not row.fault]
    if not first:
        raise empty_file_error(place)
    if not sample:
        raise SourceError(first[0].place, str(first[0].fault))
    columns = list(dict.fromkeys(column for row in sample for column in row.cells))
    return Table(place, columns, rows, sample, headed=columns != numbered(len(columns)))


def row_of(place: Place, value: Any) -> Row:
    """A row from a mapping of names to cells, or from a list of cells."""
    if isinstance(value, dict):
        return Row(place, value)
    if isinstance(value, list):
        return Row(place, dict(zip(numbered(len(value)), value, strict=True)))
    return Row(place, {}, f'{quoted(value)} is not a record. Write each as {{"name": value, ...}}.')


def numbered(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def check_sizes(place: Place, cells: Iterable[Any]) -> None:
    """The limit on a cell, for formats that have no lines to hold to it."""
    if any(isinstance(cell, str) and len(cell) > MAX_CHARACTERS for cell in cells):
        raise too_long_error(place, "cell")


def as_text(value: Any) -> str:
    """A string as it is, and a number as a person would type it: 1, never 1.0."""
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and value != value):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    # doccano and Label Studio put a single text into a list.
    if isinstance(value, list) and len(value) < 2 and all(isinstance(each, str) for each in value):
        return "".join(value)
    if isinstance(value, list | Mapping | bytes):
        raise DataError(f"The cell {quoted(value)} is not text. Put one text there, or choose another column.")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def convert_rows(
    rows: Iterable[Row], convert: Callable[[Row], R | None], problems: Problems, label: str = "label"
) -> Iterator[R]:
    """`convert` gives a row's record, None where it has no label yet, or a `DataError` if it is bad."""
    first, count = None, 0
    for row in rows:
        try:
            if row.fault:
                raise DataError(row.fault)
            record = convert(row)
        except SourceError:
            raise
        except DataError as error:
            problems.bad_row(row.place, str(error))
            continue
        if record is None:
            first, count = first or row.place, count + 1
        else:
            yield record
    if first and count == 1:
        problems.warn(first, f"1 row has no {label} yet, and is left out.")
    elif first:
        problems.warn(first, f"{count:,} rows have no {label} yet, and are left out. This is the first.")
