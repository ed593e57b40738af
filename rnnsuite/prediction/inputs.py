"""What `predict` reads: arguments, lines, tables and folders."""

import logging
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from rnnsuite.apps.common.app import App
from rnnsuite.datamodules.formats import names
from rnnsuite.datamodules.formats.columns import media_input, named_column, text_input
from rnnsuite.datamodules.formats.folders import is_about_the_data, walk
from rnnsuite.datamodules.formats.media import AUDIO_SUFFIXES, IMAGE_SUFFIXES, MediaFinder
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.tables import DELIMITED, is_table, read_table
from rnnsuite.datamodules.formats.text import read_lines, suffix_of
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError, UsageError

log = logging.getLogger(__name__)
_SUFFIXES = {"text": (".txt", ".text", ".md"), "audio": AUDIO_SUFFIXES, "image": IMAGE_SUFFIXES}


class Item(NamedTuple):
    """`value` is what the model gets, or a DataError. `cells` is what a table of results shows beside them."""

    value: Any
    cells: dict[str, Any]
    place: Place | None = None
    file: str | None = None  # for a text that is a whole file, whose result would not say which


@dataclass(frozen=True)
class Inputs:
    """`columns` are the user's own, where the input has any. `total` may be an estimate."""

    items: Iterator[Item]
    columns: list[str] | None = None
    total: int | None = None


def from_arguments(app: App, arguments: Sequence[str]) -> Inputs:
    if app.input == "text":
        for text in filter(os.path.isfile, arguments):
            log.warning(f"{text!r} is taken as text. To read that file, use --input {text}")
        return Inputs((Item(text, {"text": text}) for text in arguments), total=len(arguments))
    paths = [path for name in arguments for path in (_files(app, Path(name)) if os.path.isdir(name) else [name])]  # noqa: PTH112
    return Inputs((Item(str(path), {app.input: str(path)}) for path in paths), total=len(paths))


def from_source(app: App, source: str, reading: Reading, trained_on: Sequence[str] = ()) -> Inputs:
    """`source` is a file, a folder, or - for standard input. `trained_on` is the model's own `--source`."""
    if source == "-":
        return Inputs(_lines(app, read_lines(sys.stdin.buffer, reading.encoding), "standard input", Path(), reading))
    path = Path(source)
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a text that is too long to be a name)
        raise UsageError(
            f"--input: there is no file or folder {source[:200]!r}. To predict for a text, leave out --input."
        )
    if app.input != "text" and (path.is_dir() or path.suffix.lower() in _SUFFIXES[app.input]):
        return from_arguments(app, [source])
    if path.is_dir():
        files = _files(app, path)
        return Inputs((_document(file, reading) for file in files), ["file"], len(files))
    if is_table(path):
        return _table(app, path, reading, trained_on)
    return Inputs(
        _lines(app, read_lines(path, reading.encoding), source, path.parent, reading), total=_line_count(path)
    )


def _attempt(read: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return read(*arguments)
    except DataError as error:
        return error


def _lines(app: App, lines: Iterable[tuple[int, str]], name: str, folder: Path, reading: Reading) -> Iterator[Item]:
    finder = MediaFinder(folder, reading, _SUFFIXES[app.input])
    for number, line in lines:
        place = Place(name, number)
        yield Item(line if app.input == "text" else _attempt(finder.find, line, place), {app.input: line}, place)


def _table(app: App, path: Path, reading: Reading, trained_on: Sequence[str]) -> Inputs:
    problems = Problems()
    table = read_table(path, reading, problems)
    if trained_on and not reading.source and not any(map(str.isdigit, trained_on)):
        with suppress(SourceError):
            reading = replace(reading, source=tuple(named_column(table, name, "--source") for name in trained_on))
            log.info(f"Reading {' and '.join(reading.source)}, as the model was trained.")
    value_of: Callable[..., Any] = (
        text_input(table, reading, names.SOURCE if app.reads_parallel_text else names.TEXT)
        if app.input == "text"
        else media_input(table, reading, app.input)
    )
    for warning in problems.warnings:
        log.warning(warning)
    items = (Item(_attempt(value_of, row), row.cells, row.place) for row in table.rows)
    return Inputs(items, table.columns, _line_count(path) if suffix_of(path) in {*DELIMITED, ".jsonl"} else None)


def _document(path: Path, reading: Reading) -> Item:
    # Line ends are kept, so that offsets index the file's own text.
    text = _attempt(lambda: "".join(line for _, line in read_lines(path, reading.encoding, keep_ends=True)))
    return Item(text, {"file": str(path)}, file=str(path))


def _files(app: App, folder: Path) -> list[Path]:
    suffixes = _SUFFIXES[app.input]
    files = [path for path in walk(folder) if suffix_of(path) in suffixes and not is_about_the_data(path)]
    if not files:
        raise UsageError(f"{folder} holds no {app.input} files ({', '.join(suffixes)}). Name a file or another folder.")
    return files


def _line_count(path: Path) -> int | None:
    if path.suffix.lower() == ".gz" or not path.is_file() or not os.access(path, os.R_OK):
        return None
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(partial(file.read, 1 << 20), b""))
