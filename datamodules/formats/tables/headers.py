"""Finding a table's header among its first rows, and naming the rows' cells by it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import median
from typing import Any, NamedTuple

from rnnsuite.datamodules.formats.problems import NoRowsError, Problems, SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.tables.names import CUSTOMARY, TIME, key_of, language_of
from rnnsuite.datamodules.formats.tables.rows import Row, Table, as_text, numbered, peek
from rnnsuite.datamodules.formats.text import normalise_cell
from rnnsuite.datamodules.settings import Reading

_MOST_NOTES = 30
_STOPS = ".!?。！？"
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")
_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T].{0,20})?")
_FILE_NAME = re.compile(r".*\w\.[A-Za-z][A-Za-z0-9]{2,3}(#\d+)?")
_NAME = re.compile(r"[^\W\d][\w #/()-]{0,39}")


class Cells(NamedTuple):
    """A row before its cells have names."""

    line: int
    values: list[Any]
    fault: str | None = None


class Start(NamedTuple):
    """Where a table starts, below any title or notes: at its header, or else at its first row."""

    row: Cells
    width: int
    needed: int  # the fewest cells that a row may have: Excel leaves out empty ones at the end
    used: int  # the width without the empty columns that a closing delimiter leaves
    headed: bool
    known_names: int
    regularity: float  # the share of rows that are as wide as the table
    upper: Cells | None = None  # a row above the header, which tells its repeated names apart


def is_blank(values: Iterable[Any]) -> bool:
    return not any(value.strip() if isinstance(value, str) else value is not None for value in values)


def header_line(reading: Reading) -> int | None:
    return int(reading.header) if reading.header and reading.header != "none" else None


def no_header_error(place: Place, reading: Reading) -> SourceError:
    return SourceError(
        place, f"Line {reading.header} is empty, or past the end. Give --header the header's line, from 1."
    )


def find_start(sample: Sequence[Cells], reading: Reading) -> Start:
    """`sample` is the first rows that are not blank, of which there is at least one. None lies above `--header`."""
    grid = [[as_text(value).strip() for value in row.values] for row in sample]
    given = {key_of(name) for name in (*reading.source, reading.target) if name and not name.isdecimal()}
    top, known = 0, 0
    for index, cells in enumerate(grid[: 0 if reading.header else _MOST_NOTES]):
        count = _known_names(cells, given)
        if count > known and _may_be_header(grid, index, count, sample):
            top, known = index, count
    if reading.header:
        headed = reading.header != "none"
        known = max(1, _known_names(grid[0], given)) if headed else 0
    else:
        top = top if known else _first_full_row(grid)
        headed = bool(known) or _is_unlike_the_rest(grid[top], grid[top + 1 :])
    width = len(grid[top]) if headed else _commonest(len(cells) for cells in grid[top:])
    regular = sum(len(cells) >= width and not any(cells[width:]) for cells in grid[top:])
    numbers = [int(name) for name in (*reading.source, reading.target) if name and name.isdecimal() and len(name) < 9]
    filled = (at for cells in grid[top:] if len(cells) == width for at, cell in enumerate(cells, 1) if cell)
    used = min(width, max([1, *numbers, *filled]))
    needed = _needed(grid[top], grid[top + 1 :], given) if headed else used
    names = [name for name in grid[top] if name]
    has_upper = headed and top and len(set(names)) < len(names) and _filled(grid[top - 1]) > 1
    upper = sample[top - 1] if has_upper else None
    return Start(sample[top], width, needed, used, headed, known, regular / len(grid[top:]), upper)


def name_cells(place: Place, start: Start, rows: Iterable[Cells], problems: Problems) -> Table:
    """The table of `rows`, which are those from the top of the file that are not blank."""
    columns = _column_names(start.row.values, start.upper) if start.headed else numbered(start.width)
    first, named = peek(_named_rows(place.file, columns, start, rows, problems))
    # In a header of several rows, the time's name may be in a later one.
    headings = [*columns, *(str(row.cells.get(columns[0])) for row in first[:3])]
    if start.headed and not start.known_names and not TIME.among(headings):
        message = "This line is taken as the header. If it is data, add --header none."
        problems.warn(Place(place.file, start.row.line), message)
    if not first:
        raise NoRowsError(place, "There is a header and no rows under it. Add some, or check the export.")
    return Table(place, columns[: start.used], named, [row for row in first if not row.fault], start.headed)


def _named_rows(
    file: str, columns: list[str], start: Start, rows: Iterable[Cells], problems: Problems
) -> Iterator[Row]:
    width, needed, top = start.width, start.needed, start.row.line
    header = start.row.values if start.headed and width > 1 else None
    for line, values, fault in rows:
        place = Place(file, line)
        if line <= top:
            could_be_a_row = width == 1 or 1 < needed <= sum(value != "" for value in values) <= width
            if line < top and line != (start.upper and start.upper.line) and (could_be_a_row or not start.known_names):
                problems.warn(place, "This line lies above the table, and is left out as a title or note.")
            if line < top or start.headed:
                continue
        elif values == header:
            problems.warn(place, "This line repeats the header, and is left out.")
            continue
        if len(values) != width:
            if not fault and (len(values) < needed or (len(values) > width and not is_blank(values[start.used :]))):
                fault = _wrong_width(len(values), start.used)
            values = values + [""] * (width - len(values))
        kept = start.used if start.used == width or is_blank(values[start.used :]) else width
        yield Row(place, dict(zip(columns[:kept], values, strict=False)), fault)


def _needed(header: list[str], rows: list[list[str]], given: set[str]) -> int:
    """Up to the last column that has a customary name, or is filled in most rows."""
    for count in range(len(header), 1, -1):
        name, filled = header[count - 1], sum(len(row) >= count and row[count - 1] != "" for row in rows)
        if name and (2 * filled >= len(rows) or _known_names([name], given) or count == 2):
            return count
    return 1


def _wrong_width(count: int, width: int) -> str:
    cause = f"The row has {count} {'cell' if count == 1 else 'cells'}, and the table has {width} columns."
    if count > width:
        return f"{cause} Put double quotes round a cell that holds the delimiter."
    return f"{cause} Add what is missing, or put double quotes round a cell that holds a line break."


def _column_names(header: list[Any], upper: Cells | None) -> list[str]:
    own, group = [normalise_cell(as_text(value)) for value in header], ""
    names: dict[str, None] = {}
    for number, name in enumerate(own, 1):
        if upper:  # A merged cell stands in its first column alone.
            group = normalise_cell("".join(map(as_text, upper.values[number - 1 : number]))) or group
        name = (f"{group} {name}".strip() if name and own.count(name) > 1 else name) or str(number)
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)


def _known_names(cells: list[str], given: set[str]) -> int:
    names = {cell for cell in cells if 0 < len(cell) < 200}
    # "Text." and "Hi!" are sentences.
    plain = {name for name in names if name[-1] not in _STOPS}
    known = (set(map(key_of, names)) & given) | (set(map(key_of, plain)) & CUSTOMARY)
    languages = set(filter(None, map(language_of, plain)))
    return len(known | languages if len(languages) > 1 else known)


def _may_be_header(grid: list[list[str]], index: int, known: int, sample: Sequence[Cells]) -> bool:
    """A row of data may hold a word such as `question` too."""
    cells = grid[index]
    if known > 1:
        return True
    others = [row for row in grid if row != cells]
    if any(cell and cell == other for row in others for cell, other in zip(cells, row, strict=False)):
        return False
    if any(len(cell) > 60 or _FILE_NAME.fullmatch(cell) for cell in cells):
        return False
    if index == 0:
        # A title such as "Reviews" has a wider header under it.
        below = [row for row in grid[1:_MOST_NOTES] if _filled(row) > 1]
        return _filled(cells) > 1 or len(below) < max(2, 0.8 * len(grid[1:_MOST_NOTES]))
    gaps = [i for i in range(1, len(sample)) if sample[i].line > sample[i - 1].line + 1]
    after_gap = (
        gaps[-1:] == [index] and index < min(10, len(grid) / 2) and (_filled(cells) > 1 or max(map(_filled, grid)) == 1)
    )
    return after_gap or all(_filled(row) < _filled(cells) for row in grid[:index])


def _first_full_row(grid: list[list[str]]) -> int:
    width, filled = _commonest(map(len, grid)), _commonest(map(_filled, grid))
    full = (i for i, row in enumerate(grid[:_MOST_NOTES]) if len(row) >= width and _filled(row) >= min(filled, 2))
    return next(full, 0) if width > 1 else 0


def _is_unlike_the_rest(first: list[str], rest: list[list[str]]) -> bool:
    """Whether a first row with no customary name in it is a header all the same."""
    if not all(_NAME.fullmatch(cell) and len(cell.split()) <= 3 for cell in first if cell) or not rest:
        return False
    unlike = False
    for index, name in enumerate(first):
        values = [row[index] for row in rest if len(row) > index and row[index] and row != first]
        if not name or not values:
            continue
        if name in values:
            return False
        is_of_a_kind = any(all(map(kind.fullmatch, values)) for kind in (_NUMBER, _FILE_NAME, _DATE))
        has_few_values = len(set(values)) <= 0.7 * len(values)
        is_prose = len(name.split()) <= 2 and median(map(len, values[:20])) > max(20, 2 * len(name))
        is_punctuated = len(values) > 1 and sum(value[-1] in _STOPS for value in values) >= 0.9 * len(values)
        unlike = unlike or is_of_a_kind or has_few_values or is_prose or is_punctuated
    return unlike


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _commonest(numbers: Iterable[int]) -> int:
    counts = Counter(numbers)
    return max(counts, key=lambda number: (counts[number], number))
