"""Pen strokes with their text: tables such as JSON Lines, InkML, and IAM-OnDB's XML."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from rnnsuite.datamodules.formats.folders import data_files, nothing_to_read, walk
from rnnsuite.datamodules.formats.handwriting.ink_xml import xml_rows
from rnnsuite.datamodules.formats.media import IMAGE_SUFFIXES, is_media
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Ink, Place
from rnnsuite.datamodules.formats.sources import Part, read_splits
from rnnsuite.datamodules.formats.tables import is_table, names, read_table
from rnnsuite.datamodules.formats.tables.cells import as_list
from rnnsuite.datamodules.formats.tables.columns import find_columns, optional_column
from rnnsuite.datamodules.formats.tables.rows import Row, Table, convert_rows
from rnnsuite.datamodules.formats.text import quoted, suffix_of
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError

XML_SUFFIXES = (".inkml", ".xml", ".ink")
_PICTURES = (*IMAGE_SUFFIXES, ".svg", ".pdf")
_NOT_A_PICTURE = (
    "A picture of handwriting does not show how the pen moved. Record the strokes with a tablet, "
    "a stylus or a mouse, and save them as InkML or as JSON Lines: "
    '{"text": "hi", "strokes": [[[x, y], [x, y], ...], ...]}.'
)


def read(source: object, reading: Reading, problems: Problems) -> dict[str, Iterator[Ink]]:
    # An XML file is one sample, so a name like test.inkml makes no split.
    return read_splits(
        source, lambda path: path.is_dir() or is_table(path), lambda part: _read_part(part, reading, problems), reading
    )


def _read_part(part: Part, reading: Reading, problems: Problems) -> Iterator[Ink]:
    if isinstance(part, Path):
        if part.is_dir():
            return _from_folder(part, reading, problems)
        if suffix_of(part) in _PICTURES:
            raise SourceError(Place(str(part)), _NOT_A_PICTURE)
        if suffix_of(part) in XML_SUFFIXES:
            return convert_rows(xml_rows(part, reading.encoding), _ink, problems, "text")
    return _from_table(read_table(part, reading, problems), reading, problems)


def _from_folder(folder: Path, reading: Reading, problems: Problems) -> Iterator[Ink]:
    if tables := data_files(folder, is_table):
        for path in tables:
            yield from _read_part(path, reading, problems)
        return
    files = list(walk(folder))
    if not (samples := [path for path in files if suffix_of(path) in XML_SUFFIXES]):
        if any(suffix_of(path) in _PICTURES for path in files):
            raise SourceError(Place(str(folder)), _NOT_A_PICTURE)
        raise nothing_to_read(folder, "JSON Lines, InkML or IAM-OnDB files")

    def rows() -> Iterator[Row]:
        for path in samples:
            try:
                yield from xml_rows(path, reading.encoding)
            except SourceError as error:
                yield Row(error.problem.place, {}, error.problem.message)

    yield from convert_rows(rows(), _ink, problems, "text")


def _from_table(table: Table, reading: Reading, problems: Problems) -> Iterator[Ink]:
    has_strokes = bool(reading.target or names.STROKES.among(table.columns))
    if not has_strokes and any(is_media(cell, _PICTURES) for row in table.sample[:5] for cell in row.cells.values()):
        raise SourceError(table.place, _NOT_A_PICTURE)
    (text,), strokes = find_columns(table, reading, names.WRITTEN, names.STROKES)
    writer = optional_column(table, names.WRITER)
    y = next((column for column in table.columns if column.strip().lower() == "y"), "y")
    rows = table.rows
    if _lists_each_axis(table, strokes):
        # QuickDraw's y grows downward.
        direction = {y: "down"} if names.key_of(strokes) == "drawing" else {}
        rows = (row._replace(cells=direction | row.cells | {strokes: _by_axis(row.cells.get(strokes))}) for row in rows)
    return convert_rows(rows, lambda row: _ink(row, text, strokes, writer, y), problems, "text")


def _lists_each_axis(table: Table, column: str) -> bool:
    """QuickDraw writes a stroke as a list of x, a list of y and perhaps one of times, which could pass for points."""
    strokes = [stroke for cell in table.values(column)[:100] for stroke in as_list(cell) or ()]
    if not all(isinstance(stroke, list) and all(isinstance(axis, list) for axis in stroke) for stroke in strokes):
        return False
    lengths = {len(stroke[0]) for stroke in strokes if stroke}
    is_unlike_points = len(lengths) > 1 or max(lengths, default=0) > 3 or names.key_of(column) == "drawing"
    counts = {len(stroke) for stroke in strokes if stroke}
    return (counts == {2} and (is_unlike_points or lengths == {3})) or (counts == {3} and is_unlike_points)


def _by_axis(cell: Any) -> Any:
    strokes = as_list(cell) or ()
    return [
        dict(zip("xy", each, strict=False)) if isinstance(each, list) and each else each for each in strokes
    ] or cell


def _ink(
    row: Row, text: str = "text", strokes: str = "strokes", writer: str | None = "writer", y: str = "y"
) -> Ink | None:
    if not (written := row.text(text)):
        return None
    if (direction := row.text(y).lower()) not in ("", "up", "down"):
        raise DataError(f'"y" is {quoted(direction)}. Write "down" where y grows downward, as on a screen, or "up".')
    cell = row.value(strokes)
    if is_media(cell, _PICTURES):
        raise DataError(_NOT_A_PICTURE)
    listed = as_list(cell)
    if listed is None and cell not in (None, ""):
        raise DataError(f"{quoted(cell)} is not a list of strokes. Write them as [[[x, y], [x, y], ...], ...].")
    arrays = tuple(_points(stroke, number) for number, stroke in enumerate(listed or [], 1) if stroke != [])
    if not arrays:
        raise DataError("There are no strokes. Record the sample again, or remove it.")
    if direction == "down":
        arrays = tuple(points * (1, -1) for points in arrays)
    return Ink(row.place, written, arrays, row.text(writer) or None)


def _points(stroke: Any, number: int) -> np.ndarray:
    """(points, 2). A point may go on with its time and pressure, or be an object with `x` and `y`.

    The stroke may be such an object too, with a list of each.
    """
    try:
        if isinstance(stroke, dict):
            stroke = list(zip(stroke["x"], stroke["y"], strict=True))
        elif isinstance(stroke[0], dict):
            stroke = [(point["x"], point["y"]) for point in stroke]
        points = np.array(stroke, dtype=np.float64)
        if points.ndim == 2 and 2 <= points.shape[1] <= 5 and np.isfinite(points[:, :2]).all():
            return np.ascontiguousarray(points[:, :2])
    except (TypeError, ValueError, LookupError, OverflowError):
        pass
    raise DataError(f"Stroke {number} is not a list of points: {quoted(stroke)}. Write it as numbers, [[x, y], ...].")
