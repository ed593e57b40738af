"""CSV, TSV and their kin.

The `csv` module will not do: its limit on a cell is global state, and it lets one stray quote swallow
the rows below.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile
from pathlib import Path

from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.tables.headers import (
    Cells,
    Start,
    find_start,
    header_line,
    is_blank,
    name_cells,
    no_header_error,
)
from rnnsuite.datamodules.formats.tables.rows import Table
from rnnsuite.datamodules.formats.text import MAX_CHARACTERS, empty_file_error, read_lines, suffix_of
from rnnsuite.datamodules.settings import Reading

Line = tuple[int, str]

DELIMITED = {".csv", ".tsv", ".tab", ".psv"}
_DELIMITERS = "\t;|,"  # the rarer in prose, the more it means
_ONE_COLUMN = "\n"  # the delimiter of a table that has none
# Files with these quote their cells as a rule. With any other delimiter, a quote is more often text.
_QUOTING = ",; " + _ONE_COLUMN
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_INSIDE_QUOTES = re.compile(r'(?:[^"]++|"")*+')
_QUOTED = re.compile(r' *+"((?:[^"]++|"")*+)" *+')
_OPENING = re.compile(r' *+"')
_UNCLOSED = (
    "A quote opens a cell and is not closed before the next quote, the end of the file or the limit of "
    '16 million characters. Close it, and write a quote inside a cell as "".'
)


def read_delimited(path: Path, reading: Reading, problems: Problems) -> Table:
    place, lines = Place(str(path)), read_lines(path, reading.encoding, keep_ends=True)
    head = _first_lines(dropwhile(lambda line: line[0] < (header_line(reading) or 0), lines))
    delimiters = _DELIMITERS
    if head and (declared := _SEP_LINE.fullmatch(head[0][1])):
        delimiters, head = declared[1], head[1:]
    if not any(line.strip(_DELIMITERS + ' "\r\n').strip() for _, line in head):
        raise no_header_error(place, reading) if header_line(reading) else empty_file_error(place)
    delimiter, start = _find_layout(head, delimiters, suffix_of(path), reading)
    rows = _Splitter(chain(head, lines), delimiter, start.width).rows()
    if header_line(reading) not in (None, start.row.line):
        raise no_header_error(place, reading)
    return name_cells(place, start, rows, problems)


def _first_lines(lines: Iterator[Line]) -> list[Line]:
    head: list[Line] = []
    size = 0
    for number, line in lines:
        if head or line.strip():
            head.append((number, line))
            size += len(line)
        if len(head) == 300 or (size > 1_000_000 and len(head) > 2):
            break
    return head


def _find_layout(head: list[Line], delimiters: str, suffix: str, reading: Reading) -> tuple[str, Start]:
    """Tabs where they make regular rows. Else the delimiter that shows the most customary names, or the best rows."""
    starts = {}
    for delimiter in (reading.delimiter or delimiters) + _ONE_COLUMN:
        if any(delimiter in line for _, line in head) or delimiter == _ONE_COLUMN:
            counts = sorted(line.count(delimiter) for _, line in head if line.strip())
            if sample := list(_Splitter(head, delimiter, counts[len(counts) // 2] + 1).rows()):
                starts[delimiter] = find_start(sample, reading)
    if reading.delimiter in starts:
        return reading.delimiter, starts[reading.delimiter]

    # Features such as N;NOM;PL can look like a header of their own.
    if suffix != ".csv" and (tabbed := starts.get("\t")) and tabbed.width > 1 and tabbed.regularity >= 0.9:
        return "\t", tabbed

    def rank(delimiter: str) -> tuple[float, ...]:
        start = starts[delimiter]
        if delimiter == _ONE_COLUMN:
            # A plain text file is split by tabs alone, unless a header says otherwise.
            return start.known_names, 0.6 if suffix in DELIMITED else 1.05
        # Prose that lists "text, picture, audio" is no header.
        if start.width == 1 or (start.regularity < 0.8 and suffix not in DELIMITED and delimiter != "\t"):
            return (-1,)
        return start.known_names, start.regularity + (0.5 if delimiter == "\t" else 0)

    best = max(starts, key=rank)
    return best, starts[best]


class _Splitter:
    """Splits lines into cells, looking ahead only to find where a quoted cell ends."""

    def __init__(self, lines: Iterable[Line], delimiter: str, width: int) -> None:
        self.lines, self.delimiter, self.width = iter(lines), delimiter, width
        self.ahead: deque[Line] = deque()
        self.quotes = delimiter in _QUOTING

    def rows(self) -> Iterator[Cells]:
        while line := self._next_line():
            number, text = line
            if '"' in text:
                row = self._row_with_quotes(number, text)
            else:
                row = Cells(number, text.rstrip("\r\n").split(self.delimiter))
            if row.values[0].strip() or not is_blank(row.values):
                yield row

    def _next_line(self) -> Line | None:
        return self.ahead.popleft() if self.ahead else next(self.lines, None)

    def _row_with_quotes(self, number: int, text: str) -> Cells:
        whole_line = not self.quotes and text.count(self.delimiter) + 1 == self.width
        taken: list[Line] = []
        cells = None if whole_line and self._next_is_a_row() else self._cells(text, taken)
        if cells is not None and (not whole_line or len(cells) == self.width):
            # A file that quotes a delimiter, or every cell, is from a program whose quotes can be trusted.
            if self.delimiter != "\t" and len(cells) == self.width:
                self.quotes |= not whole_line or all(map(_QUOTED.fullmatch, text.rstrip().split(self.delimiter)))
            return Cells(number, cells)
        self.ahead.extendleft(reversed(taken))
        cells = [_unquoted(cell) for cell in text.rstrip("\r\n").split(self.delimiter)]
        return Cells(number, cells, _UNCLOSED if self.quotes and self.delimiter != _ONE_COLUMN else None)

    def _next_is_a_row(self) -> bool:
        """Whether the next line that is not blank has a row's number of delimiters, and so continues no cell."""
        seen = []
        while line := self._next_line():
            seen.append(line)
            if line[1].strip():
                break
        self.ahead.extendleft(reversed(seen))
        return line is None or line[1].count(self.delimiter) + 1 == self.width

    def _cells(self, text: str, taken: list[Line]) -> list[str] | None:
        """The row that starts with `text`, or None for an unclosed quote. Further lines go into `taken`."""
        cells, position, stop = [], 0, len(text.rstrip("\r\n"))
        while position <= stop:
            end = None
            if opening := _OPENING.match(text, position):
                if not (quoted := _QUOTED.match(text, position)):
                    text = self._until_closed(text[opening.end() - 1 :], taken)
                    position, stop = 0, len(text.rstrip("\r\n"))
                    quoted = _QUOTED.match(text)
                    if not quoted or (quoted.end() < stop and text[quoted.end()] != self.delimiter):
                        return None
                if quoted.end() == stop or text[quoted.end()] == self.delimiter:
                    cells.append(quoted[1].replace('""', '"'))
                    end = quoted.end()
            if end is None:
                end = found if (found := text.find(self.delimiter, position, stop)) >= 0 else stop
                cells.append(text[position:end])
            position = end + 1
        return cells

    def _until_closed(self, text: str, taken: list[Line]) -> str:
        parts, size = [text], len(text)
        while size <= MAX_CHARACTERS and (line := self._next_line()):
            taken.append(line)
            parts.append(line[1])
            size += len(line[1])
            if not _INSIDE_QUOTES.fullmatch(line[1]):
                break
        return "".join(parts) if size <= MAX_CHARACTERS else text


def _unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell
