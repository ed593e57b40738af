"""A workbook's sheet as a table."""

import datetime
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.tables.headers import Cells, Start, find_start, is_blank, name_cells
from rnnsuite.datamodules.formats.tables.rows import Table, check_sizes
from rnnsuite.datamodules.formats.text import empty_file_error, file_errors
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import Error, choices_hint

_MOST_CELLS = 100_000_000
_LAST_CELL = re.compile(r'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,8})"')


def read_workbook(path: Path, reading: Reading, problems: Problems) -> Table:
    place = Place(str(path))
    with file_errors(path), path.open("rb") as file, _damage(place):
        _check_extent(place, file)
        book = CalamineWorkbook.from_filelike(file)
        sheets = {name: book.get_sheet_by_name(name) for name in _candidates(book, place, reading.sheet)}
        starts: dict[str, Start] = {}
        for name, sheet in sheets.items():
            if sample := list(islice(_rows(place, sheet), 300)):
                starts[name] = find_start(sample, reading)
    if not starts:
        raise empty_file_error(place)
    # A sheet of notes beside the data leaves no doubt; two sheets with customary names do.
    best = max(min(start.known_names, 2) for start in starts.values())
    names = [name for name, start in starts.items() if min(start.known_names, 2) == best]
    if len(names) > 1:
        message = f'Several sheets hold a table: {", ".join(names)}. Pick one, as with --sheet "{names[0]}".'
        raise SourceError(place, message)
    return name_cells(place, starts[names[0]], _rows(place, sheets[names[0]]), problems)


def sheet_names(path: Path) -> list[str]:
    with file_errors(path), path.open("rb") as file, _damage(Place(str(path))):
        return CalamineWorkbook.from_filelike(file).sheet_names


def _check_extent(place: Place, file: BinaryIO) -> None:
    """The reader lays out a sheet's whole rectangle, so one stray cell far away would exhaust memory."""
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as parts:
            for name in (name for name in parts.namelist() if name.startswith("xl/worksheets/sheet")):
                with parts.open(name) as sheet:
                    corner = _LAST_CELL.search(sheet.read(4096).decode("ascii", "ignore"))
                width = (
                    sum((ord(letter) - 64) * 26**power for power, letter in enumerate(corner[1][::-1])) if corner else 0
                )
                if corner and width * int(corner[2]) > _MOST_CELLS:
                    raise SourceError(
                        place,
                        f"A sheet reaches to cell {corner[1]}{corner[2]}, past the limit of 100 million "
                        "cells. Delete the stray rows and columns, or save the table as .csv.",
                    )
    file.seek(0)


def _candidates(book: CalamineWorkbook, place: Place, given: str | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if given is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    names = [sheet.name for sheet in sheets]
    by_name = [name for name in names if name.strip().casefold() == given.strip().casefold()]
    if found := by_name or [name for number, name in enumerate(names, 1) if str(number) == given]:
        return found[:1]
    raise SourceError(place, f"There is no sheet {given!r} for --sheet. {choices_hint(given, names)}")


def _rows(place: Place, sheet: CalamineSheet) -> Iterator[Cells]:
    if sheet.start is None:
        return
    for number, values in enumerate(sheet.iter_rows(), 1):
        if not is_blank(values):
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
