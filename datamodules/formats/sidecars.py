"""Folders in which `x.txt` holds the text of the recording or picture `x.*` beside it."""

from collections.abc import Iterator
from pathlib import Path

from rnnsuite.datamodules.formats.folders import data_files, walk
from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.tables import is_table
from rnnsuite.datamodules.formats.tables.rows import Row
from rnnsuite.datamodules.formats.text import read_text

_TEXT_SUFFIXES = (".txt", ".TXT", ".lab", ".normalized.txt")


def text_beside(media: Path) -> Path | None:
    names = (stem + suffix for stem in (media.stem, media.name) for suffix in _TEXT_SUFFIXES)
    return next(filter(Path.is_file, map(media.with_name, names)), None)


def is_sidecar(path: Path, suffixes: tuple[str, ...]) -> bool:
    return any(path.with_suffix(each).is_file() for suffix in suffixes for each in (suffix, suffix.upper()))


def stands_alone(folder: Path) -> bool:
    """A folder called `train` is no split if it has only media, and a table beside it names them."""
    has_texts = (is_table(path) or path.name.endswith(_TEXT_SUFFIXES) for path in walk(folder))
    return not data_files(folder.parent, is_table) or any(has_texts)


def sidecar_rows(media_files: list[Path], encoding: str | None) -> Iterator[Row]:
    """A row of `file` and `text` for each file; the text is empty where there is none beside it."""
    for path in media_files:
        place, beside = Place(str(path)), text_beside(path)
        try:
            yield Row(place, {"file": str(path.resolve()), "text": read_text(beside, encoding) if beside else ""})
        except SourceError as error:
            yield Row(error.problem.place, {}, error.problem.message)
