"""How far a workbook's filled cells reach. Its reader lays out each sheet's whole rectangle in memory.

A sheet's stated size is no guide, since it counts cells that are only formatted, and may be missing or wrong.
"""

import re
import struct
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import IO, BinaryIO
from xml.parsers import expat

from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Place

MOST_CELLS, MOST_EMPTY_CELLS = 100_000_000, 8_000_000
_CELLS_FOR_EACH_FILLED = 20
_NO_SHEET = re.compile(r"(.*/)?(sharedStrings|styles|calcChain|theme\d*)\.\w+|.*(pivotCache|externalLinks)/.*")
_BINARY_SHEET = re.compile(r"xl/worksheets/[^/]*\.bin")
# The kinds of record in a binary sheet that begin a row, and that hold a cell's value.
_ROW, _VALUES = 0, range(2, 12)


@dataclass
class _Extent:
    """`row` and `column` are those being read, from 1."""

    row: int = 0
    column: int = 0
    rows: int = 0
    columns: int = 0
    filled: int = 0

    def fill(self) -> None:
        self.rows, self.columns = max(self.rows, self.row), max(self.columns, self.column)
        self.filled += 1


def check_extent(place: Place, file: BinaryIO) -> None:
    """The old .xls is no archive, and its sheets are too small to matter."""
    sheets = list(_sheets(zipfile.ZipFile(file))) if zipfile.is_zipfile(file) else []
    file.seek(0)
    cells, filled = sum(each.rows * each.columns for each in sheets), sum(each.filled for each in sheets)
    if cells > min(MOST_CELLS, max(MOST_EMPTY_CELLS, _CELLS_FOR_EACH_FILLED * filled)):
        largest = max(sheets, key=lambda each: each.rows * each.columns)
        limit = "100 million cells" if cells > MOST_CELLS else "8 million cells for sheets that are nearly empty"
        raise SourceError(
            place,
            f"A sheet reaches to cell {_letters(largest.columns)}{largest.rows}, past the limit of {limit}. "
            "Delete the stray rows and columns (Ctrl+End goes to the last), or copy the table to a new workbook.",
        )


def _sheets(parts: zipfile.ZipFile) -> Iterator[_Extent]:
    for name in parts.namelist():
        with parts.open(name) as part:
            if name == "content.xml":
                yield from _open_document(part)
            elif _BINARY_SHEET.fullmatch(name):
                yield _binary(part)
            elif name.lower().endswith(".xml") and not _NO_SHEET.fullmatch(name):
                yield _excel(part)


def _excel(part: IO[bytes]) -> _Extent:
    extent = _Extent()

    def start(tag: str, attributes: dict[str, str]) -> None:
        tag, name = tag.rpartition(":")[2], attributes.get("r", "")
        if tag == "c" and (letters := name.rstrip("0123456789")) != name:
            extent.row, extent.column = int(name[len(letters) :]), _number(letters)
        elif tag == "c":
            extent.column += 1
        elif tag in ("v", "is"):
            extent.fill()
        elif tag == "row":
            extent.row, extent.column = int(name or extent.row + 1), 0

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(part)
    return extent


def _open_document(part: IO[bytes]) -> list[_Extent]:
    """Here one element may stand for a run of equal rows or cells."""
    sheets = [_Extent()]

    def start(tag: str, attributes: dict[str, str]) -> None:
        extent = sheets[-1]
        if tag == "table:table":
            sheets.append(_Extent())
        elif tag == "table:table-row":
            extent.row, extent.column = extent.row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            extent.column += int(attributes.get("table:number-columns-repeated", 1))
            if any(name.startswith("office:") or name == "table:formula" for name in attributes):
                extent.fill()

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(part)
    return sheets


def _binary(part: IO[bytes]) -> _Extent:
    def number() -> int:
        """Seven bits to a byte, of which the eighth says that more follow. It is -1 at the file's end."""
        value = 0
        for shift in range(0, 28, 7):
            if not (byte := part.read(1)):
                return -1
            value |= (byte[0] & 127) << shift
            if byte[0] < 128:
                break
        return value

    extent = _Extent()
    while (kind := number()) >= 0:
        content = part.read(max(0, number()))
        if kind == _ROW:
            extent.row = struct.unpack_from("<I", content)[0] + 1
        elif kind in _VALUES:
            extent.column = struct.unpack_from("<I", content)[0] + 1
            extent.fill()
    return extent


@lru_cache(maxsize=1024)
def _number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[:8].upper()[::-1]))


def _letters(column: int) -> str:
    return _letters((column - 1) // 26) + chr(65 + (column - 1) % 26) if column else ""
