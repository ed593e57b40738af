"""A source of any kind as its splits: a file, a folder, a Hub set, or data in memory."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from rnnsuite.datamodules.formats.folders import ARCHIVES, by_split, data_files, entries, find_splits, split_of
from rnnsuite.datamodules.formats.media import AUDIO_SUFFIXES, IMAGE_SUFFIXES, is_media
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.tables import is_table, read_table
from rnnsuite.datamodules.formats.tables.arrow import is_saved_set, load_hub_set, load_saved_set
from rnnsuite.datamodules.formats.tables.memory import InMemory
from rnnsuite.datamodules.formats.tables.rows import numbered
from rnnsuite.datamodules.formats.tables.splits import TableSplit, own_splits
from rnnsuite.datamodules.formats.text import file_errors, suffix_of
from rnnsuite.datamodules.formats.unread import refuse_if_unread
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import choices_hint
from rnnsuite.files import atomic_write

Part = Path | InMemory | TableSplit
R = TypeVar("R")


def is_in_memory(source: Any) -> bool:
    return not isinstance(source, str | os.PathLike)


def local_path(source: Any) -> Path | None:
    """The file or folder that a source names, if it names one."""
    if is_in_memory(source) or str(source).startswith("hf:"):
        return None
    # Path.expanduser raises for a name like ~notes.csv.
    return Path(os.path.expanduser(source))  # noqa: PTH111


def read_splits(
    source: Any,
    is_data: Callable[[Path], bool],
    read_part: Callable[[Part], Iterable[R]],
    reading: Reading | None = None,
) -> dict[str, Iterator[R]]:
    """The records of each split, read when first asked for; under "all" where no splits are named.

    `is_data` says whether a file or folder that is named as a split is of a kind that this task reads.
    `read_part` gets a file, a split that is held in memory, or a folder with no splits in it.
    Given the `reading`, a single table is parted by its own column of splits.
    """
    found = _find_parts(source, is_data)
    if reading and "all" in found:
        found = _own_splits(found["all"][0], is_data, reading) or found
    return {split: _records(parts, read_part) for split, parts in found.items()}


def set_splits(source: str | Path) -> list[InMemory]:
    """Every split of a saved set's folder or of `hf:NAME`, whatever it is called."""
    data = load_saved_set(source) if isinstance(source, Path) else load_hub_set(source)
    if isinstance(data, Mapping):
        return [InMemory(f"{source}[{split}]", each) for split, each in data.items()]
    return [InMemory(str(source), data)]


def held_parts(source: Any) -> list[InMemory]:
    """Every split of data that is held in memory."""
    return [part for parts in _held_splits(_name_of(source), source).values() for part in parts]


def save_source(source: Any, folder: Path, name: str) -> Path:
    """Write data that is held in memory into `folder` as JSON Lines, and give the path that reads the same.

    Media paths that work from the current folder become absolute, and media held as bytes become files.
    """
    splits = _held_splits(_name_of(source), source)
    for split, parts in splits.items():
        path = folder / f"{name}.jsonl" if split == "all" else folder / name / f"{split}.jsonl"
        rows = (row for part in parts for row in part.rows())
        with (
            atomic_write(path) as partial,
            partial.open("w", encoding="utf-8", errors="backslashreplace") as file,
        ):
            for number, row in enumerate(rows, 1):
                cells = {
                    column: _saved_cell(cell, path.with_name(f".{path.stem}-media") / f"{number}-{index}")
                    for index, (column, cell) in enumerate(row.cells.items(), 1)
                }
                record = list(cells.values()) if list(cells) == numbered(len(cells)) else cells
                file.write(json.dumps(None if row.fault else record, ensure_ascii=False, default=str) + "\n")
    return folder / f"{name}.jsonl" if "all" in splits else folder / name


def _saved_cell(cell: Any, media_file: Path) -> Any:
    content = cell.get("bytes") if isinstance(cell, dict) else cell
    if isinstance(content, bytes):
        media_file.parent.mkdir(parents=True, exist_ok=True)
        media_file.write_bytes(content)
        return {"bytes": None, "path": f"{media_file.parent.name}/{media_file.name}"}
    if isinstance(cell, dict) and "path" in cell:
        return {**cell, "path": _saved_cell(cell["path"], media_file)}
    is_path = isinstance(cell, str) and is_media(cell, AUDIO_SUFFIXES + IMAGE_SUFFIXES)
    return str(Path(cell).resolve()) if is_path and os.path.isfile(cell) else cell  # noqa: PTH113


def _records(parts: Iterable[Part], read_part: Callable[[Part], Iterable[R]]) -> Iterator[R]:
    for part in parts:
        with file_errors(part if isinstance(part, Path) else part.name):
            yield from read_part(part)


def _own_splits(part: Part, is_data: Callable[[Path], bool], reading: Reading) -> dict[str, list[Part]]:
    if isinstance(part, Path) and part.is_dir() and len(files := data_files(part, is_data)) == 1:
        part = files[0]
    # A pipe can be read only once.
    if isinstance(part, InMemory) or (isinstance(part, Path) and is_table(part) and part.is_file()):
        with suppress(SourceError):  # Its reader will say what is wrong with it.
            return {each.split: [each] for each in own_splits(part, read_table(part, reading, Problems()), reading)}
    return {}


def _find_parts(source: Any, is_data: Callable[[Path], bool]) -> Mapping[str, Sequence[Part]]:
    if is_in_memory(source):
        return _held_splits(_name_of(source), source)
    if (path := local_path(source)) is None:
        return _held_splits(str(source), load_hub_set(str(source)))
    with file_errors(path):
        if not path.exists():
            raise _missing(path)
        if not path.is_dir():
            if suffix_of(path) in ARCHIVES:
                raise SourceError(Place(str(path)), "This is an archive. Unpack it, and name what it held.")
            refuse_if_unread(path)
            return {"all": [path]}
        if is_saved_set(path):
            return _held_splits(str(path), load_saved_set(path))
        return find_splits(path, is_data) or {"all": [path]}


def _held_splits(name: str, data: Any) -> dict[str, list[InMemory]]:
    if not isinstance(data, Mapping) or not data:
        return {"all": [InMemory(name, data)]}
    is_sets = all(hasattr(each, "with_format") or hasattr(each, "itertuples") for each in data.values())
    if not is_sets and not all(split_of(str(key)) for key in data):
        return {"all": [InMemory(name, data)]}
    held = {Path(str(key)): InMemory(f"{name}[{key}]", each) for key, each in data.items()}
    if splits := by_split(list(held)):
        return {split: [held[key] for key in keys] for split, keys in splits.items()}
    if len(held) > 1:
        message = f"None of its splits ({', '.join(map(str, data))}) is train, dev or test. Rename them."
        raise SourceError(Place(name), message)
    return {"all": list(held.values())}


def _name_of(data: Any) -> str:
    return (
        "records"
        if isinstance(data, list | tuple | dict) and type(data).__module__ == "builtins"
        else type(data).__name__
    )


def _missing(path: Path) -> SourceError:
    message = "There is no such file or folder."
    if str(path).startswith(("http:", "https:")):
        message += " A URL is not fetched: download the file, or write hf:NAME for a set on the Hub."
    elif path.parent.is_dir() and 0 < len(names := [each.name for each in entries(path.parent)]) <= 20:
        message += f" {choices_hint(path.name, names)}"
    else:
        message += " Check the path, or write hf:NAME for a set on the Hub."
    return SourceError(Place(str(path)), message)
