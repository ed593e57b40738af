"""A workbook's sheet as a table."""

import datetime
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.tables.extent import check_extent
from rnnsuite.datamodules.formats.tables.headers import (
    Cells,
    Start,
    find_start,
    header_line,
    is_blank,
    name_cells,
    no_header_error,
)
from rnnsuite.datamodules.formats.tables.rows import Table, check_sizes
from rnnsuite.datamodules.formats.text import empty_file_error, file_errors
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import Error, choices_hint
from rnnsuite.files import open_input
from rnnsuite.terminal import as_flag


def read_workbook(path: Path, reading: Reading, problems: Problems) -> Table:
    place, top = Place(str(path)), header_line(reading) or 0
    with file_errors(path), open_input(path) as file, _damage(place):
        check_extent(place, file)
        book = CalamineWorkbook.from_filelike(file)
        sheets = {name: book.get_sheet_by_name(name) for name in _candidates(book, place, reading.sheet)}
        starts: dict[str, Start] = {}
        for name, sheet in sheets.items():
            if sample := list(islice(_rows(place, sheet, top), 300)):
                starts[name] = find_start(sample, reading)
    if not starts:
        raise no_header_error(place, reading) if top else empty_file_error(place)
    # A sheet of notes beside the data leaves no doubt; two sheets with customary names do.
    best = max(min(start.known_names, 2) for start in starts.values())
    names = [name for name, start in starts.items() if min(start.known_names, 2) == best]
    if len(names) > 1:
        message = f"Several sheets hold a table: {', '.join(names)}. Pick one, as with {as_flag('sheet', names[0])}"
        raise SourceError(place, message)
    if top not in (0, starts[names[0]].row.line):
        raise no_header_error(place, reading)
    return name_cells(place, starts[names[0]], _rows(place, sheets[names[0]], top), problems)


def sheet_names(path: Path) -> list[str]:
    with file_errors(path), open_input(path) as file, _damage(Place(str(path))):
        return CalamineWorkbook.from_filelike(file).sheet_names


def _candidates(book: CalamineWorkbook, place: Place, given: str | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if given is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    names = [sheet.name for sheet in sheets]
    by_name = [name for name in names if name.strip().casefold() == given.strip().casefold()]
    if found := by_name or [name for number, name in enumerate(names, 1) if str(number) == given]:
        return found[:1]
    raise SourceError(place, f"There is no sheet {given!r} for --sheet. {choices_hint(given, names)}")


def _rows(place: Place, sheet: CalamineSheet, top: int) -> Iterator[Cells]:
    if sheet.start is None:
        return
    for number, values in enumerate(sheet.iter_rows(), 1):
        if number >= top and not is_blank(values):
            check_sizes(Place(place.file, number), values)
            yield Cells(number, [value if isinstance(value, str) else _as_shown(value) for value in values])


def _as_shown(value: Any) -> str | int | float:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return str(value)
    return int(value) if float(value).is_integer() else value


@contextmanager
def _damage(place: Place) -> Iterator[None]:
    try:
        yield
    except (Error, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in the Rust reader is no Exception
        raise SourceError(
            place,
            f"The workbook cannot be opened ({error}). It may be damaged, locked with a password, "
            "or another kind of file under this name. Save it again as .xlsx or .csv.",
        ) from None
