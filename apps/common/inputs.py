"""What `predict` reads: arguments, lines, tables and folders."""

import base64
import logging
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

from rnnsuite.datamodules.formats.folders import is_about_the_data, walk
from rnnsuite.datamodules.formats.media import AUDIO_SUFFIXES, IMAGE_SUFFIXES, MediaFinder
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Media, Place
from rnnsuite.datamodules.formats.tables import DELIMITED, is_table, names, read_table
from rnnsuite.datamodules.formats.tables.columns import media_input, named_column, text_input
from rnnsuite.datamodules.formats.tables.rows import Row, Table
from rnnsuite.datamodules.formats.text import read_lines, suffix_of
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError, UsageError

log = logging.getLogger(__name__)
Widget = Literal["text", "audio", "image", "files"]


class Item(NamedTuple):
    """`value` is what the model gets, or a DataError. `cells` is what a table of results shows beside them."""

    value: object
    cells: dict[str, Any]
    place: Place | None = None
    file: str | None = None  # for a text that is a whole file, whose result would not say which


@dataclass(frozen=True)
class Inputs:
    """`columns` are the user's own, where the input has any. `total` may be an estimate."""

    items: Iterator[Item]
    columns: list[str] | None = None
    total: int | None = None


class TextInputs:
    """Reads texts. An app with another kind of input names a subclass. `trained_on` is the model's own `--source`."""

    kind: ClassVar[str] = "text"
    # How the web page asks for one.
    widget: ClassVar[Widget] = "text"
    suffixes: ClassVar[tuple[str, ...]] = (".txt", ".text", ".md")
    column: ClassVar[names.Role] = names.TEXT
    # What to type at the prompt, and after the model's name in a command.
    typed: ClassVar[str] = "a text"
    usage: ClassVar[str] = '"TEXT"'
    # What one of a request's inputs is.
    as_json: ClassVar[str] = "a text"

    def __init__(self, reading: Reading, trained_on: Sequence[str] = ()) -> None:
        self.reading, self.trained_on = reading, trained_on

    def from_arguments(self, arguments: Sequence[str]) -> Inputs:
        for text in filter(os.path.isfile, arguments):
            log.warning(f"{text!r} is taken as text. To read that file, use --input {text}")
        return Inputs(map(self.item, arguments), total=len(arguments))

    def from_source(self, source: str) -> Inputs:
        """`source` is a file, a folder, or - for standard input."""
        if source == "-":
            return Inputs(self.lines(read_lines(sys.stdin.buffer, self.reading.encoding), "standard input", Path()))
        if not os.path.exists(source):  # noqa: PTH110 (Path.exists raises for a text that is too long to be a name)
            raise UsageError(
                f"--input: there is no file or folder {source[:200]!r}. To predict for a text, leave out --input."
            )
        return self.from_path(Path(source))

    def streamed(self, arguments: Sequence[str], source: str | None) -> Inputs:
        """What `--stream` reads."""
        return self.from_arguments(arguments) if arguments else self.from_source(source or "-")

    def from_path(self, path: Path) -> Inputs:
        if path.is_dir():
            files = self.files(path)
            return Inputs(map(self._document, files), ["file"], len(files))
        if is_table(path):
            return self._table(path)
        lines = read_lines(path, self.reading.encoding)
        return Inputs(self.lines(lines, str(path), path.parent), total=_line_count(path))

    def from_json(self, value: object) -> object:
        """What the model gets for one of a request's inputs. It is never a path, since the sender is a stranger."""
        return value

    def from_uploads(self, files: Sequence[Media], folder: Path) -> Iterator[object]:
        """The same for a request's files, which may be written into the empty `folder`."""
        return (item.value for path in saved_into(folder, files) for item in self.from_path(path).items)

    def item(self, given: str, place: Place | None = None) -> Item:
        return Item(given, {self.kind: given}, place)

    def lines(self, lines: Iterable[tuple[int, str]], name: str, folder: Path) -> Iterator[Item]:
        return (self.item(line, Place(name, number)) for number, line in lines)

    def row_input(self, table: Table, reading: Reading) -> Callable[[Row], object]:
        """The function from a row to what the model gets."""
        return text_input(table, reading, self.column)

    def files(self, folder: Path) -> list[Path]:
        files = [path for path in walk(folder) if suffix_of(path) in self.suffixes and not is_about_the_data(path)]
        if not files:
            raise UsageError(
                f"{folder} holds no {self.kind} files ({', '.join(self.suffixes)}). Name a file or another folder."
            )
        return files

    def _table(self, path: Path) -> Inputs:
        problems, reading = Problems(), self.reading
        table = read_table(path, reading, problems)
        if self.trained_on and not reading.source and not any(map(str.isdigit, self.trained_on)):
            with suppress(SourceError):
                columns = tuple(named_column(table, name, "--source") for name in self.trained_on)
                reading = replace(reading, source=columns)
                log.info(f"Reading {' and '.join(columns)}, as the model was trained.")
        value_of = self.row_input(table, reading)
        for warning in problems.warnings:
            log.warning(warning)
        items = (Item(attempt(value_of, row), row.cells, row.place) for row in table.rows)
        return Inputs(items, table.columns, _line_count(path) if suffix_of(path) in {*DELIMITED, ".jsonl"} else None)

    def _document(self, path: Path) -> Item:
        # Line ends are kept, so that offsets index the file's own text.
        text = attempt(lambda: "".join(line for _, line in read_lines(path, self.reading.encoding, keep_ends=True)))
        return Item(text, {"file": str(path)}, file=str(path))


class SourceTextInputs(TextInputs):
    """For a table whose input column is called `source`, or by a language."""

    column = names.SOURCE


class FileInputs(TextInputs):
    """Each input is a file, which an argument, a line or a cell names."""

    widget: ClassVar[Widget] = "files"
    typed, usage = "the path of a file", "FILE"
    as_json = "a file's bytes, as a data URL: data:;base64,..."

    def from_json(self, value: object) -> object:
        if isinstance(value, str) and (start := re.match(r"data:[^,]{0,200};base64,", value)):
            with suppress(ValueError):
                return Media("upload", base64.b64decode(value[start.end() :]))
        raise self.not_opened()

    def from_uploads(self, files: Sequence[Media], folder: Path) -> Iterator[object]:
        return iter(files)

    def not_opened(self) -> DataError:
        return DataError(f"The server opens no path or URL. Upload the {self.kind}, or send {self.as_json}")

    def from_arguments(self, arguments: Sequence[str]) -> Inputs:
        paths = self.paths(arguments)
        return Inputs(map(self.item, paths), total=len(paths))

    def paths(self, arguments: Sequence[str]) -> list[str]:
        """A folder stands for its files."""
        return [str(path) for name in arguments for path in (self.files(Path(name)) if os.path.isdir(name) else [name])]  # noqa: PTH112

    def from_path(self, path: Path) -> Inputs:
        if path.is_dir() or path.suffix.lower() in self.suffixes:
            return self.from_arguments([str(path)])
        return super().from_path(path)

    def lines(self, lines: Iterable[tuple[int, str]], name: str, folder: Path) -> Iterator[Item]:
        finder = MediaFinder(folder, self.reading, self.suffixes)
        for item in super().lines(lines, name, folder):
            yield item._replace(
                value=attempt(self.found, item.value, partial(finder.find, place=item.place or Place(name)))
            )

    def streamed(self, arguments: Sequence[str], source: str | None) -> Inputs:
        raise UsageError(f"--stream is for text and sound, and this model reads {self.kind} files. Leave it out.")

    def found(self, value: Any, find: Callable[[Any], Any]) -> Any:
        """A line's value, with the file that it names looked up."""
        return find(value)


class AudioInputs(FileInputs):
    kind, widget, suffixes = "audio", "audio", AUDIO_SUFFIXES

    def streamed(self, arguments: Sequence[str], source: str | None) -> Inputs:
        """A pipe carries the sound itself, not the names of files."""
        if [*arguments, *filter(None, [source])] not in ([], ["-"]):
            return TextInputs.streamed(self, arguments, source)
        if sys.stdin.isatty():
            raise UsageError(
                "--stream needs sound. Name a file, or pipe it in: arecord -f S16_LE -r 16000 | rnnsuite ..."
            )
        return Inputs(iter([Item(sys.stdin.buffer, {self.kind: "-"})]))

    def lines(self, lines: Iterable[tuple[int, str]], name: str, folder: Path) -> Iterator[Item]:
        try:
            yield from super().lines(lines, name, folder)
        except SourceError as error:
            hint = " A pipe is read as the names of files. If it carries sound, add --stream." * (
                name == "standard input"
            )
            raise DataError(f"{error}{hint}") from None

    def row_input(self, table: Table, reading: Reading) -> Callable[[Row], object]:
        return media_input(table, reading, "audio")


class ImageInputs(FileInputs):
    kind, widget, suffixes = "image", "image", IMAGE_SUFFIXES

    def row_input(self, table: Table, reading: Reading) -> Callable[[Row], object]:
        return media_input(table, reading, "image")


def saved_into(folder: Path, files: Sequence[Media]) -> list[Path]:
    """Readers go by a file's name, of which only harmless characters are kept."""
    paths = [folder / (re.sub(r"[^\w.-]", "_", file.name)[-60:].strip(".") or "upload") for file in files]
    if len(set(paths)) < len(paths):
        raise UsageError("Two of the files have the same name. Rename one.")
    for path, file in zip(paths, files, strict=True):
        path.write_bytes(file.content or b"")
    return paths


def attempt(read: Callable[..., Any], *arguments: Any) -> Any:
    """What `read` gives, or the DataError that it raises."""
    try:
        return read(*arguments)
    except DataError as error:
        return error


def _line_count(path: Path) -> int | None:
    if path.suffix.lower() == ".gz" or not path.is_file() or not os.access(path, os.R_OK):
        return None
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(partial(file.read, 1 << 20), b""))
