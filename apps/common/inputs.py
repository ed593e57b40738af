"""What `predict` reads: arguments, lines, tables, folders and data sets."""

import base64
import logging
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

from rnnsuite.datamodules.codecs.text.words import join_words
from rnnsuite.datamodules.formats.folders import is_about_the_data, split_of, walk
from rnnsuite.datamodules.formats.input_folders import files_below, split_files
from rnnsuite.datamodules.formats.media import AUDIO_SUFFIXES, IMAGE_SUFFIXES, MediaFinder
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Media, Place
from rnnsuite.datamodules.formats.sources import Part, set_splits
from rnnsuite.datamodules.formats.tables import DELIMITED, is_table, label_studio, names, read_table
from rnnsuite.datamodules.formats.tables.arrow import is_saved_set
from rnnsuite.datamodules.formats.tables.cells import Tokens, holds_tokens, tokens_in
from rnnsuite.datamodules.formats.tables.columns import input_columns, join_cells, media_input, named_column
from rnnsuite.datamodules.formats.tables.memory import InMemory
from rnnsuite.datamodules.formats.tables.rows import Row, Table
from rnnsuite.datamodules.formats.tagging.untagged import conll_sentences, is_named_conll
from rnnsuite.datamodules.formats.text import read_lines, suffix_of
from rnnsuite.datamodules.formats.texts.labelled import PLAIN_SUFFIXES, are_fasttext, is_document
from rnnsuite.datamodules.formats.texts.unlabelled import fasttext_table, first_lines, have_columns
from rnnsuite.datamodules.formats.unread import refuse_if_unread
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError, UsageError
from rnnsuite.files import note_input

log = logging.getLogger(__name__)
Widget = Literal["text", "audio", "image", "files"]


class Item(NamedTuple):
    """`value` is what the model gets, or a DataError. `cells` is what a table of results shows beside them."""

    value: object
    cells: dict[str, Any]
    place: Place | None = None
    file: str | None = None  # for a text that is a whole file, whose result would not say which
    tokens: Sequence[str] | None = None  # for a text that came in tokens, and was joined from them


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
    # Whether what is typed there is the next turn of a conversation.
    takes_turns: ClassVar[bool] = False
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
        """`source` is a file, a folder, `hf:NAME`, or - for standard input."""
        if source == "-":
            note_input(sys.stdin.buffer)
            return Inputs(self.lines(read_lines(sys.stdin.buffer, self.reading.encoding), "standard input", Path()))
        if source.startswith("hf:"):
            return self.from_parts(set_splits(source))
        if not os.path.exists(source):  # noqa: PTH110 (Path.exists raises for a text that is too long to be a name)
            raise UsageError(
                f"--input: there is no file or folder {source[:200]!r}. To predict for a text, leave out --input."
            )
        return self.from_path(Path(source))

    def streamed(self, arguments: Sequence[str], source: str | None) -> Inputs:
        """What `--stream` reads."""
        return self.from_arguments(arguments) if arguments else self.from_source(source or "-")

    def from_path(self, path: Path) -> Inputs:
        if not path.is_dir():
            return self.from_part(path)
        if is_saved_set(path):
            return self.from_parts(set_splits(path))
        if files := self.data_files(path):
            log.info(f"Reading {', '.join(file.name for file in files[:10])}{', ...' * (len(files) > 10)} in {path}.")
            return self.from_parts(files)
        return self.from_folder(path)

    def from_folder(self, folder: Path) -> Inputs:
        """Each file is one input."""
        files = self.files(folder)
        return Inputs(map(self._document, files), ["file"], len(files))

    def from_parts(self, parts: Sequence[Part]) -> Inputs:
        """A data set's files or splits, one after the other. Of several, each input says which it came from."""
        opened = (self.from_part(part, isinstance(part, Path) and bool(split_of(part.name))) for part in parts)
        first = next(opened)
        if len(parts) == 1:
            return first
        files = (part.name if isinstance(part, InMemory) else str(part) for part in parts)
        items = (
            item._replace(cells={"file": file, **item.cells}, file=file)
            for file, inputs in zip(files, chain([first], opened), strict=True)
            for item in inputs.items
        )
        return Inputs(items, first.columns and list(dict.fromkeys(["file", *first.columns])))

    def from_part(self, part: Part, is_split: bool = False) -> Inputs:
        """A file that holds many inputs, or a split of a `datasets` set."""
        if isinstance(part, Path):
            refuse_if_unread(part)
        if isinstance(part, Path) and self.is_conll(part):
            return self.from_sentences(conll_sentences(part, self.reading))
        if isinstance(part, Path) and not is_table(part) and not self._is_delimited(part, is_split):
            if self.kind == "text" and are_fasttext(first_lines(part, self.reading.encoding)):
                return self.from_table(fasttext_table(part, self.reading.encoding), Reading(source=("text",)))
            return self.from_lines(part, is_split)
        table = self.flattened(self._read_table(part, problems := Problems()))
        found = self.from_table(table, self._reading_for(table))
        has_lines = isinstance(part, Path) and suffix_of(part) in {*DELIMITED, ".jsonl"} and found.columns
        return Inputs(
            _warning(found.items, problems), found.columns, _line_count(Path(str(part))) if has_lines else None
        )

    def from_lines(self, path: Path, is_split: bool) -> Inputs:
        if self.kind == "text" and have_columns(first_lines(path, self.reading.encoding)):
            log.warning(f"Each line of {path} is read whole. To read one of its columns, add --source and its number.")
        lines = read_lines(path, self.reading.encoding)
        return Inputs(self.lines(lines, str(path), path.parent), total=_line_count(path))

    def from_table(self, table: Table, reading: Reading) -> Inputs:
        value_of = self.row_input(table, reading)
        return Inputs((self._row_item(attempt(value_of, row), row) for row in table.rows), table.columns)

    def from_sentences(self, rows: Iterable[Row]) -> Inputs:
        """Rows that a reader has made of each sentence's `tokens`, which are shown as a text."""

        def item(row: Row) -> Item:
            found = self._row_item(attempt(tokens_in, row, "tokens"), row)
            cells = {name: cell for name, cell in row.cells.items() if name != "tokens"}
            return found._replace(cells=cells | {"text": found.value if found.tokens else ""})

        return Inputs(map(item, rows))

    def from_json(self, value: object) -> object:
        """What the model gets for one of a request's inputs. It is never a path, since the sender is a stranger."""
        return value

    def uploaded(self, files: Sequence[Media], folder: Path) -> Inputs:
        """The inputs in a request's files, which may be written into the empty `folder`."""
        first, *others = saved_into(folder, files)
        inputs = self.from_path(first)
        return replace(inputs, items=chain(inputs.items, *(self.from_path(path).items for path in others)))

    def item(self, given: str, place: Place | None = None) -> Item:
        return Item(given, {self.kind: given}, place)

    def lines(self, lines: Iterable[tuple[int, str]], name: str, folder: Path) -> Iterator[Item]:
        return (self.item(line, Place(name, number)) for number, line in lines)

    def row_input(self, table: Table, reading: Reading) -> Callable[[Row], object]:
        """The function from a row to what the model gets."""
        columns = input_columns(table, reading, self.column, self.unnamed_column)
        if len(columns) == 1 and holds_tokens(table, columns[0]):
            return partial(tokens_in, column=columns[0])
        return partial(join_cells, columns=columns)

    def unnamed_column(self, table: Table) -> str:
        """Which of two columns with no header is the input."""
        return table.columns[0]

    def flattened(self, table: Table) -> Table:
        """The table, with the fields that its rows nest as its columns."""
        return label_studio.fields_of(table) if label_studio.is_export(table) else table

    def joined(self, tokens: Sequence[str]) -> str:
        """The text that the model gets for a sentence that came in tokens."""
        return join_words(tokens)

    def is_conll(self, path: Path) -> bool:
        return self.kind == "text" and is_named_conll(path)

    def is_data(self, path: Path) -> bool:
        """Whether a file in a data set's folder is one to read."""
        return is_table(path) or is_named_conll(path) or suffix_of(path) in PLAIN_SUFFIXES

    def data_files(self, folder: Path) -> list[Path]:
        """The files to read, where a folder is a data set. There are none where each of its files is one input."""
        if is_saved_set(folder):
            return list(walk(folder))
        documents = self.documents(folder)
        if splits := split_files(folder, self.is_data, documents):
            return splits
        if not documents:
            return files_below(folder, lambda path: self.is_data(path) and bool(path.suffix))
        with suppress(SourceError):  # A document that cannot be read gets its error in its place.
            if self.is_conll(documents[0]) or are_fasttext(first_lines(documents[0], self.reading.encoding)):
                return documents
        return []

    def documents(self, folder: Path) -> list[Path]:
        """The files that could each be one input. In a subfolder, as a label's is, any that training reads counts."""

        def is_input(path: Path) -> bool:
            if self.kind == "text" and path.parent != folder and is_document(path):
                return not is_about_the_data(path.with_suffix(""))
            return suffix_of(path) in self.suffixes and not is_about_the_data(path)

        return list(filter(is_input, walk(folder)))

    def files(self, folder: Path) -> list[Path]:
        if not (files := self.documents(folder)):
            raise UsageError(
                f"{folder} holds no {self.kind} files ({', '.join(self.suffixes)}). Name a file or another folder."
            )
        return files

    def _read_table(self, part: Part, problems: Problems) -> Table:
        """The columns that the model was trained on tell the header, and a workbook's sheet, as `--source` does."""
        return read_table(part, replace(self.reading, source=self.reading.source or tuple(self.trained_on)), problems)

    def _reading_for(self, table: Table) -> Reading:
        # A column's number says nothing about a table that has names.
        if (
            self.trained_on
            and not self.reading.source
            and not (table.headed and any(map(str.isdigit, self.trained_on)))
        ):
            with suppress(SourceError):
                columns = tuple(named_column(table, name, "--source") for name in self.trained_on)
                log.info(f"Reading {' and '.join(columns)}, as the model was trained.")
                return replace(self.reading, source=columns)
        return self.reading

    def _is_delimited(self, path: Path, is_split: bool) -> bool:
        """A text file is a table where its first line names the input's column, or it is known to have columns."""
        if not (lines := first_lines(path, self.reading.encoding)):
            return False
        if self.reading.names_a_layout:
            return True
        if have_columns(lines) and (is_split or self.reading.source):
            return not are_fasttext(lines)
        known = {*self.column.tiers[0], *map(names.key_of, self.reading.source or self.trained_on)}
        if known.isdisjoint(map(names.key_of, re.split("[\t,;|]", lines[0][:2000]))):
            return False
        with suppress(SourceError):
            table = self._read_table(path, Problems())
            return table.headed and len(table.columns) > 1
        return False

    def _row_item(self, value: object, row: Row) -> Item:
        # A set's recording or picture is no cell for a table of results.
        cells = {name: _without_bytes(cell) for name, cell in row.cells.items()}
        if isinstance(value, Tokens):
            return Item(self.joined(value.words), cells, row.place, tokens=value.words)
        return Item(value, cells, row.place)

    def _document(self, path: Path) -> Item:
        # Line ends are kept, so that offsets index the file's own text.
        text = attempt(lambda: "".join(line for _, line in read_lines(path, self.reading.encoding, keep_ends=True)))
        return Item(text, {"file": str(path)}, Place(str(path)), str(path))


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

    def uploaded(self, files: Sequence[Media], folder: Path) -> Inputs:
        return Inputs(Item(file, {self.kind: file.name}) for file in files)

    def not_opened(self) -> DataError:
        return DataError(f"The server opens no path or URL. Upload the {self.kind}, or send {self.as_json}")

    def from_arguments(self, arguments: Sequence[str]) -> Inputs:
        paths = self.paths(arguments)
        return Inputs(map(self.item, paths), total=len(paths))

    def paths(self, arguments: Sequence[str]) -> list[str]:
        """A folder stands for its files."""
        return [str(path) for name in arguments for path in (self.files(Path(name)) if os.path.isdir(name) else [name])]  # noqa: PTH112

    def from_path(self, path: Path) -> Inputs:
        if not path.is_dir() and path.suffix.lower() in self.suffixes:
            return self.from_arguments([str(path)])
        return super().from_path(path)

    def from_folder(self, folder: Path) -> Inputs:
        return self.from_arguments([str(folder)])

    def is_data(self, path: Path) -> bool:
        return is_table(path)

    def data_files(self, folder: Path) -> list[Path]:
        """A folder's tables are read only where it has none of the files that they would name."""
        return [] if self.documents(folder) else super().data_files(folder)

    def finder(self, file: Path, folder: Path) -> MediaFinder:
        return MediaFinder(folder, self.reading, self.suffixes)

    def lines(self, lines: Iterable[tuple[int, str]], name: str, folder: Path) -> Iterator[Item]:
        finder = self.finder(Path(name), folder)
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
    column = names.AUDIO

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
    column = names.IMAGE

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


def _warning(items: Iterable[Item], problems: Problems) -> Iterator[Item]:
    """The items, with the warnings that reading them gives."""
    for item in chain(items, [None]):
        for warning in problems.warnings:
            log.warning(warning)
        problems.warnings.clear()
        if item:
            yield item


def _without_bytes(cell: object) -> object:
    if isinstance(cell, dict) and "bytes" in cell:
        return cell.get("path")
    return None if isinstance(cell, bytes) else cell


def _line_count(path: Path) -> int | None:
    if path.suffix.lower() == ".gz" or not path.is_file() or not os.access(path, os.R_OK):
        return None
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(partial(file.read, 1 << 20), b""))
