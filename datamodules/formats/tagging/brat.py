"""brat's standoff format: a text in `x.txt`, and its entities in `x.ann`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place, TaggedText
from rnnsuite.datamodules.formats.tables.rows import Row, convert_rows
from rnnsuite.datamodules.formats.tagging.spans import SpanReader
from rnnsuite.datamodules.formats.text import quoted, read_lines
from rnnsuite.datamodules.settings import Reading

_PART = r"\d{1,12}\s+\d{1,12}"
_ENTITY = re.compile(rf"T\S*\s+(?P<label>\S+)\s+(?P<parts>{_PART}(?:;{_PART})*)(?:\s+(?P<text>.*))?")
Mark = dict[str, Any]


def is_brat(path: Path) -> bool:
    """Whether it is either file of a document."""
    return path.suffix.lower() == ".ann" or (path.suffix.lower() == ".txt" and path.with_suffix(".ann").is_file())


def from_brat(files: Iterable[Path], reading: Reading, problems: Problems) -> Iterator[TaggedText]:
    """An example for each line of the texts. Relations, events and notes are no part of the task."""
    texts = dict.fromkeys(path.with_suffix(".txt") for path in files if path.suffix.lower() in (".txt", ".ann"))
    rows = (row for path in texts for row in _rows(path, reading, problems))
    reader = SpanReader(problems)

    def convert(row: Row) -> TaggedText | None:
        return reader.tag(row.place, row.cells["text"], row.cells["spans"]) if row.cells else None

    yield from convert_rows(rows, convert, problems, ".ann file")
    reader.finish()


def _rows(path: Path, reading: Reading, problems: Problems) -> Iterator[Row]:
    if not (notes := path.with_suffix(".ann")).is_file():
        yield Row(Place(str(path)), {})
        return
    if not path.is_file():
        raise SourceError(Place(str(notes)), f"These are brat's annotations of {path.name}. Put that text beside them.")
    marks = sorted(_marks(notes, reading, problems), key=lambda mark: -mark["start"])
    lines = [line for _, line in read_lines(path, reading.encoding, keep_ends=True)]
    # Some versions count a line break as one character, however it is written.
    readings = (lines, [line.replace("\r\n", "\n") for line in lines])
    lines = max(readings, key=lambda each: _fitting("".join(each), marks))
    start, text, first, own = 0, "", 1, []
    for number, line in enumerate(lines, 1):
        text += line
        while marks and (marks[-1]["start"] < start + len(text) or number == len(lines)):
            own.append(marks.pop())
        if number < len(lines) and any(mark["end"] > start + len(text) for mark in own):
            continue
        if own or text.strip():
            spans = [mark | {"start": mark["start"] - start, "end": mark["end"] - start} for mark in own]
            yield Row(Place(str(path), first), {"text": text, "spans": spans})
        start, text, first, own = start + len(text), "", number + 1, []


def _fitting(text: str, marks: list[Mark]) -> int:
    return sum(text[mark["start"] : mark["end"]] == mark["text"] for mark in marks)


def _marks(path: Path, reading: Reading, problems: Problems) -> Iterator[Mark]:
    for number, line in read_lines(path, reading.encoding):
        if not line.startswith("T"):
            continue
        place = Place(str(path), number)
        if not (entity := _ENTITY.fullmatch(line.rstrip())):
            problems.bad_row(place, f"{quoted(line)} is not an entity. Write it as T1, a tab, and TYPE START END.")
            continue
        parts: list[list[int]] = []
        for start, end in sorted([*map(int, part.split())] for part in entity["parts"].split(";")):
            # An entity that runs over a line break is written in two parts.
            if parts and start - parts[-1][1] <= 2:
                parts[-1][1] = end
            else:
                parts.append([start, end])
        if len(parts) > 1:
            problems.warn(place, "This entity has a gap in it, so each of its parts is read as an entity.")
        text = entity["text"] if ";" not in entity["parts"] else None
        yield from ({"start": start, "end": end, "label": entity["label"], "text": text} for start, end in parts)
