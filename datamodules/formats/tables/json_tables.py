"""JSON and JSON Lines as tables. The content tells which it is, as manifests named `.json` hold lines."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.tables.json_values import JsonReader, parse_json
from rnnsuite.datamodules.formats.tables.label_studio import is_task
from rnnsuite.datamodules.formats.tables.rows import Row, Table, row_of, table_of
from rnnsuite.datamodules.formats.text import open_text, read_lines, suffix_of
from rnnsuite.errors import DataError

# Lists of objects that belong to one record, and so are not the rows of a table.
_PARTS_OF_A_RECORD = {"spans", "entities", "tokens", "strokes", "label", "labels", "relations", "messages"}


def read_json(path: Path, encoding: str | None) -> Table:
    read = _line_rows if _holds_lines(path, encoding) else _document_rows
    return table_of(Place(str(path)), read(path, encoding))


def _holds_lines(path: Path, encoding: str | None) -> bool:
    named_so = suffix_of(path) != ".json"
    try:
        lines = list(islice(filter(None, (line.strip() for _, line in read_lines(path, encoding))), 3))
    except SourceError:
        # A document may be one line of any length. Any other fault is met again, and reported.
        return named_so
    whole = [_is_a_record(line) for line in lines]
    if len(lines) > 1 and (whole[0] or whole[1:] == [True, True]):
        return True
    return named_so and bool(lines) and lines[0] != "{" and not lines[0].startswith("[")


def _is_a_record(line: str) -> bool:
    try:
        return isinstance(parse_json(line), dict | list)
    except DataError:
        return False


def _line_rows(path: Path, encoding: str | None) -> Iterator[Row]:
    name = str(path)
    for number, line in read_lines(path, encoding):
        # Files joined end to end leave byte-order marks inside.
        if line := line.lstrip("\ufeff").strip():
            try:
                yield row_of(Place(name, number), parse_json(line.removesuffix(",")))
            except DataError as error:
                yield Row(Place(name, number), {}, str(error))


def _document_rows(path: Path, encoding: str | None) -> Iterator[Row]:
    with open_text(path, encoding) as text:
        reader = JsonReader(text, str(path), encoding)
        while opening := reader.next_character():
            if opening == "[":
                yield from (row_of(*element) for element in reader.elements())
            elif opening == "{":
                yield from _object_rows(reader)
            else:
                yield row_of(reader.place, reader.value())


def _object_rows(reader: JsonReader) -> Iterator[Row]:
    """An object is one record, or wraps the records, or holds the table column by column."""
    place, members, lists = reader.place, {}, {}
    for key in reader.keys():  # noqa: SIM118
        if reader.next_character() != "[":
            members[key] = reader.value()
            continue
        elements = list(reader.elements())
        members[key] = [value for _, value in elements]
        if elements and isinstance(elements[0][1], dict) and key not in _PARTS_OF_A_RECORD:
            lists[key] = [row_of(*element) for element in elements]
    if "images" in lists and "annotations" in members:
        yield from _coco_rows(lists["images"], lists.get("annotations", []))
    elif _is_one_record(members):
        yield Row(place, members)
    elif len(lists) > 1:
        message = f"It holds several lists of records ({', '.join(lists)}). Save each as a file of its own."
        raise SourceError(Place(place.file), message)
    elif lists:
        yield from lists.popitem()[1]
    else:
        records = _by_column(members)
        yield from (row_of(Place(place.file, number), record) for number, record in enumerate(records, 1))


def _is_one_record(members: dict[str, Any]) -> bool:
    is_graph = "nodes" in members and bool(members.keys() & {"edges", "links"})
    return isinstance(members.get("text"), str) or is_graph or (len(members) > 1 and is_task(members))


def _by_column(members: dict[str, Any]) -> list[Any]:
    """The records in the layouts that pandas writes; failing those, the object itself."""
    columns = list(members.values())
    if isinstance(members.get("columns"), list) and isinstance(members.get("data"), list):
        names = list(map(str, members["columns"]))
        return [dict(zip(names, row, strict=False)) if isinstance(row, list) else row for row in members["data"]]
    if columns and all(isinstance(column, dict) for column in columns):
        if not all(key.isdecimal() for key in columns[0]):
            return columns
        return [{name: column.get(key) for name, column in members.items()} for key in columns[0]]
    is_grid = all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns)
    if is_grid and not {"tokens", "strokes"} & members.keys():
        return [dict(zip(members, row, strict=True)) for row in zip(*columns, strict=True)]
    return [members]


def _coco_rows(images: list[Row], annotations: list[Row]) -> Iterator[Row]:
    """Each annotation with its image's file name, and then the images that have none."""
    names = {str(image.cells.get("id")): image.cells.get("file_name") for image in images}
    annotated = set()
    for row in annotations:
        annotated.add(key := str(row.cells.get("image_id")))
        fault = None if key in names else f'The image_id {key} is not among the "images". Add it there.'
        yield Row(row.place, {"file_name": names.get(key), **row.cells}, row.fault or fault)
    for image in images:
        if str(image.cells.get("id")) not in annotated:
            yield Row(image.place, {"file_name": image.cells.get("file_name")}, image.fault)
