"""Pictures with captions: tables, COCO's JSON, the Flickr8k layout, and `x.txt` beside `x.jpg`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from rnnsuite.datamodules.formats.folders import data_files, nothing_to_read, walk
from rnnsuite.datamodules.formats.media import IMAGE_SUFFIXES, MediaFinder
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import CaptionedImage, Media, Place
from rnnsuite.datamodules.formats.sidecars import is_sidecar, sidecar_rows, stands_alone, text_beside
from rnnsuite.datamodules.formats.sources import Part, local_path, read_splits
from rnnsuite.datamodules.formats.tables import is_table, label_studio, names, prodigy, read_table
from rnnsuite.datamodules.formats.tables.cells import as_list
from rnnsuite.datamodules.formats.tables.columns import find_columns, media_reader
from rnnsuite.datamodules.formats.tables.rows import Row, Table, as_text, convert_rows
from rnnsuite.datamodules.formats.text import file_errors, normalise_cell, read_lines, suffix_of
from rnnsuite.datamodules.settings import Reading

_CAPTION_FOLDERS = ("annotations", "Flickr8k_text")
CAPTION_NUMBER = re.compile(r"#\d+$")
_NUMBERED_COLUMN = re.compile(r"caption_?\d+")


def read(source: object, reading: Reading, problems: Problems) -> dict[str, Iterator[CaptionedImage]]:
    if folder := local_path(source):
        with file_errors(folder):
            inner = [folder / name for name in _CAPTION_FOLDERS if (folder / name).is_dir()]
            if inner and not data_files(folder, _is_data):
                source = inner[0]
    return read_splits(source, _is_data, lambda part: _read_part(part, reading, problems), reading)


def _is_data(path: Path) -> bool:
    if path.name.startswith(("instances_", "person_keypoints_")):  # COCO's other tasks
        return False
    is_list = suffix_of(path) in (".txt", ".token") and not is_sidecar(path, IMAGE_SUFFIXES)
    return stands_alone(path) if path.is_dir() else is_table(path) or is_list


def _read_part(part: Part, reading: Reading, problems: Problems) -> Iterator[CaptionedImage]:
    if isinstance(part, Path):
        if part.is_dir():
            return _from_folder(part, reading, problems)
        if part.suffix.lower() in IMAGE_SUFFIXES:
            return _from_sidecars(part, [part], reading, problems)
        if _is_list_of_pictures(part, reading):
            return _from_list(part, reading, problems)
    table = read_table(part, reading, problems)
    return _grouped(_from_table(table, reading, problems))


def _from_table(table: Table, reading: Reading, problems: Problems) -> Iterator[CaptionedImage]:
    """A record for each row."""
    table, reading = label_studio.annotated(table, reading, problems, label_studio.texts)
    image, captions = _find_columns(table, reading)
    picture = media_reader(table, image, picture_finder(Path(table.place.file), table.folder, reading))

    def convert(row: Row) -> CaptionedImage | None:
        if not (texts := _captions(row, captions)):
            return None
        return CaptionedImage(
            row.place, picture(row._replace(cells=row.cells | {image: picture_in(row, image)})), texts
        )

    return convert_rows(prodigy.accepted(table, captions[0], problems), convert, problems, "caption")


def _find_columns(table: Table, reading: Reading) -> tuple[str, list[str]]:
    numbered = [column for column in table.columns if _NUMBERED_COLUMN.fullmatch(names.key_of(column))]
    if numbered and not reading.target:
        return find_columns(table, replace(reading, target=numbered[0]), names.IMAGE, names.CAPTION)[0][0], numbered
    first_cells = [] if table.headed or reading.source else table.values("1")
    if first_cells and CAPTION_NUMBER.search(str(first_cells[0])):
        reading = replace(reading, source=("1",))
    (image,), caption = find_columns(table, reading, names.IMAGE, names.CAPTION)
    return image, [caption]


def picture_finder(file: Path, folder: Path, reading: Reading) -> MediaFinder:
    """COCO keeps the pictures of `annotations/captions_val2017.json` in `val2017`."""
    own = file.name.partition(".")[0].removeprefix("captions_")
    also = [own, f"images/{own}"]
    if folder.resolve().name in _CAPTION_FOLDERS:
        also += [f"../{name}" for name in (*also, "images", "Flicker8k_Dataset")]
    return MediaFinder(folder, reading, IMAGE_SUFFIXES, also)


def picture_in(row: Row, column: str) -> Any:
    """Flickr8k numbers a picture's captions, as `dog.jpg#0`."""
    cell = row.value(column)
    return CAPTION_NUMBER.sub("", cell.strip()) if isinstance(cell, str) else cell


def _captions(row: Row, columns: list[str]) -> tuple[str, ...]:
    texts = []
    for cell in map(row.value, columns):
        for each in [cell] if (listed := as_list(cell)) is None else listed:
            text = each.get("raw", each.get("caption", each)) if isinstance(each, dict) else each
            texts.append(" ".join(normalise_cell(as_text(text)).split()))
    return tuple(filter(None, texts))


def _grouped(records: Iterable[CaptionedImage]) -> Iterator[CaptionedImage]:
    """One record for each picture. Pictures held as bytes are too large to keep, so only neighbours join."""
    groups: dict[str | bytes, tuple[CaptionedImage, list[str]]] = {}
    for record in records:
        key = record.image.content or record.image.name
        if isinstance(key, bytes) and key not in groups:
            yield from (replace(first, captions=tuple(captions)) for first, captions in groups.values())
            groups.clear()
        groups.setdefault(key, (record, []))[1].extend(record.captions)
    yield from (replace(first, captions=tuple(captions)) for first, captions in groups.values())


def _is_list_of_pictures(path: Path, reading: Reading) -> bool:
    if is_table(path) or not path.is_file():
        return False
    first = next((line.strip() for _, line in read_lines(path, reading.encoding) if line.strip()), "")
    return first.lower().endswith(IMAGE_SUFFIXES) and not re.search(r"[\t,;|]", first)


def _from_list(path: Path, reading: Reading, problems: Problems) -> Iterator[CaptionedImage]:
    """Flickr8k: a split is a list of file names, and one file beside it has the captions of all splits."""
    beside = [each for each in data_files(path.parent, _is_data) if not _is_list_of_pictures(each, reading)]
    beside = [each for each in beside if "token" in each.name and "lemma" not in each.name] or beside
    if len(beside) != 1:
        message = "This lists pictures only. Keep one file of captions beside it, as Flickr8k.token.txt is."
        raise SourceError(Place(str(path)), message)
    table = read_table(beside[0], reading, problems)
    image, columns = _find_columns(table, reading)
    captions: dict[str, tuple[str, ...]] = {}
    for name, texts in convert_rows(
        table.rows, lambda row: (as_text(picture_in(row, image)), _captions(row, columns)), problems
    ):
        captions[name] = captions.get(name, ()) + texts
    finder = picture_finder(path, path.parent, reading)

    def convert(row: Row) -> CaptionedImage | None:
        texts = captions.get(row.cells["name"])
        return CaptionedImage(row.place, finder.find(row.cells["name"], row.place), texts) if texts else None

    lines = read_lines(path, reading.encoding)
    rows = (Row(Place(str(path), number), {"name": line.strip()}) for number, line in lines if line.strip())
    return convert_rows(rows, convert, problems, "caption")


def _from_folder(folder: Path, reading: Reading, problems: Problems) -> Iterator[CaptionedImage]:
    tables = data_files(folder, _is_data)
    for path in tables:
        yield from _read_part(path, reading, problems)
    if not tables:
        if not (pictures := [path for path in walk(folder) if path.suffix.lower() in IMAGE_SUFFIXES]):
            raise nothing_to_read(folder, "pictures, and no table that names some")
        yield from _from_sidecars(folder, pictures, reading, problems)


def _from_sidecars(
    source: Path, pictures: list[Path], reading: Reading, problems: Problems
) -> Iterator[CaptionedImage]:
    if not any(map(text_beside, pictures)):
        raise SourceError(
            Place(str(source)),
            "There are no captions. List the pictures in a table with the columns image and caption, "
            f"or write those of {pictures[0].name} into {pictures[0].stem}.txt beside it, one a line.",
        )

    def convert(row: Row) -> CaptionedImage | None:
        texts = tuple(" ".join(line.split()) for line in row.cells["text"].split("\n") if line.strip())
        return CaptionedImage(row.place, Media(row.cells["file"]), texts) if texts else None

    return convert_rows(sidecar_rows(pictures, reading.encoding), convert, problems, "caption")
