"""Text to model: running text in a file or a folder of files, or a table's column with a document in each row."""

from collections.abc import Iterator
from pathlib import Path

from rnnsuite.datamodules.formats.folders import is_about_the_data, nothing_to_read, walk
from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.records import Passage, Place
from rnnsuite.datamodules.formats.sources import Part, read_splits
from rnnsuite.datamodules.formats.tables import is_table, names, read_table
from rnnsuite.datamodules.formats.tables.cells import as_list
from rnnsuite.datamodules.formats.tables.columns import one_column
from rnnsuite.datamodules.formats.tables.rows import Row, as_text, convert_rows
from rnnsuite.datamodules.formats.text import empty_file_error, normalise_cell, read_lines, suffix_of
from rnnsuite.datamodules.settings import Reading
from rnnsuite.datamodules.unicode import normalised

# In characters. Running text is cut into passages at line ends, and a longer line after a space.
_SHORTEST, _LONGEST = 200, 2000
_TEXT_SUFFIXES = ("", ".txt", ".text", ".md", ".raw", ".tokens", ".train", ".valid", ".dev", ".test")


def read(source: object, reading: Reading, problems: Problems) -> dict[str, Iterator[Passage]]:
    return read_splits(source, _is_data, lambda part: _read_part(part, reading, problems), reading)


def _is_data(path: Path) -> bool:
    return path.is_dir() or is_table(path) or suffix_of(path) in _TEXT_SUFFIXES


def _read_part(part: Part, reading: Reading, problems: Problems) -> Iterator[Passage]:
    if isinstance(part, Path) and part.is_dir():
        found = [path for path in walk(part) if _is_data(path)]
        if not (files := [path for path in found if not is_about_the_data(path)] or found):
            raise nothing_to_read(part, "text file or table")
        for path in files:
            yield from _read_part(path, reading, problems) if is_table(path) else _running(path, reading.encoding)
    elif isinstance(part, Path) and not is_table(part):
        passages = _running(part, reading.encoding)
        if not (first := next(passages, None)):
            raise empty_file_error(Place(str(part)))
        yield first
        yield from passages
    else:
        table = read_table(part, reading, problems)
        column = one_column(table, reading, names.DOCUMENT)
        yield from convert_rows(table.rows, lambda row: _document(row, column), problems, "text")


def _document(row: Row, column: str) -> Passage | None:
    lines = as_list(row.value(column))
    text = row.text(column) if lines is None else normalise_cell("\n".join(map(as_text, lines)))
    return Passage(row.place, text, whole=True) if text else None


def _running(path: Path, encoding: str | None) -> Iterator[Passage]:
    text, line, continues = "", 1, False
    for _, part in read_lines(path, encoding, keep_ends=True, parts=_LONGEST):
        text += part
        # A part of the greatest length may end between a CR and its LF.
        if len(text) - text.count("\r\n") < _SHORTEST or (len(part) == _LONGEST and part.endswith("\r")):
            continue
        cut = len(text) if text[-1] in "\r\n" else text.rfind(" ", _SHORTEST // 2) + 1 or len(text)
        passage = _plain(text[:cut])
        yield Passage(Place(str(path), line), passage, continues)
        text, line, continues = text[cut:], line + passage.count("\n"), True
    if text.strip() or (text and continues):
        yield Passage(Place(str(path), line), _plain(text), continues)


def _plain(text: str) -> str:
    return normalised("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))
