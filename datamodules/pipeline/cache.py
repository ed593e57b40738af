"""Encoded examples in a memory-mapped Arrow file, named by a hash of what they were made from."""

import hashlib
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache
from itertools import accumulate, chain
from operator import attrgetter
from pathlib import Path
from typing import Any, cast

import numpy as np
import pyarrow as pa

from rnnsuite.datamodules.formats.records import Media
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.errors import Error
from rnnsuite.files import atomic_write, cache_folder

# Raise this when a codec encodes the same record differently.
_ENCODING_VERSION = 1
_CHUNK_BYTES = 32 << 20
_CHUNK_EXAMPLES = 20_000
_LISTS, _PLAIN = (list, tuple), (str, int, float)


def content_hash(*values: Any) -> str:
    """A hash of records, codecs and plain values. Media count by their bytes, and places not at all."""
    digest = hashlib.sha256()
    media_hashes: dict[Media, bytes] = {}

    def add(value: Any) -> None:
        if _is_plain(value):  # most values, and so first
            digest.update(ascii(value).encode())
        elif isinstance(value, Media):
            if value not in media_hashes:
                with value.open() as file:
                    media_hashes[value] = hashlib.file_digest(file, "sha256").digest()  # type: ignore[call-overload]
            digest.update(media_hashes[value])
        elif isinstance(value, np.ndarray):
            digest.update(repr(value.shape).encode() + value.tobytes())
        elif (names := _compared(cast(type, type(value)))) is not None:
            for name in names:
                add(getattr(value, name))
        elif isinstance(value, dict):
            for item in sorted(value.items()):
                add(item[0])
                add(item[1])
        elif isinstance(value, (*_LISTS, Iterator)):
            for item in value:
                add(item)
        else:
            digest.update(ascii(value).encode())

    for value in values:
        add(value)
    return digest.hexdigest()


def _is_plain(value: object) -> bool:
    """A text or a number, or a list of such."""
    return isinstance(value, _PLAIN) or (isinstance(value, _LISTS) and (not value or isinstance(value[0], _PLAIN)))


@cache
def _compared(kind: type) -> tuple[str, ...] | None:
    """The fields that count, of a dataclass."""
    return tuple(each.name for each in fields(kind) if each.compare) if is_dataclass(kind) else None


class _Column:
    """One field of a chunk's examples."""

    def __init__(self, column: pa.StructArray) -> None:
        values, sides = column.field("values"), column.field("shape").values.to_numpy()
        self.values, self._axes = values.values.to_numpy(zero_copy_only=False), len(sides) // len(column)
        self._offsets, self._sides = values.offsets.to_numpy(), sides.reshape(len(column), self._axes)

    def __getitem__(self, row: int) -> np.ndarray:
        flat = self.values[self._offsets.item(row) : self._offsets.item(row + 1)]
        return flat if self._axes == 1 else flat.reshape(self._sides[row].tolist())


class CachedExamples:
    """Random access to the examples in one cache file, without copying them."""

    def __init__(self, path: Path) -> None:
        # Python opens both files, because Arrow cannot spell every path where the locale is not UTF-8.
        reader = pa.ipc.open_file(pa.py_buffer(np.memmap(path, mode="r")))
        chunks = [reader.get_batch(number) for number in range(reader.num_record_batches)]
        self._starts = [0, *accumulate(chunk.num_rows for chunk in chunks)]
        self._chunks = [
            {name: _Column(column) for name, column in zip(chunk.column_names, chunk.columns, strict=True)}
            for chunk in chunks
        ]

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> Example:
        chunk = bisect_right(self._starts, index) - 1
        row = index - self._starts[chunk]
        return {name: column[row] for name, column in self._chunks[chunk].items()}

    def values(self, name: str) -> Iterator[np.ndarray]:
        """All the numbers of one field, in a few flat arrays."""
        return (chunk[name].values for chunk in self._chunks)


def cached(key: str, encode: Callable[[], Iterable[Example]]) -> CachedExamples:
    """The examples stored under `key`. `encode` is called only if there are none, and gives at least one."""
    path = cache_folder() / "examples" / f"{key[:40]}-{_ENCODING_VERSION}.arrow"
    with suppress(OSError, ValueError):
        return CachedExamples(path)
    chunks = _chunks(encode())
    first = next(chunks)
    try:
        with atomic_write(path) as partial, partial.open("wb") as file, pa.ipc.new_file(file, first.schema) as writer:
            for chunk in chain([first], chunks):
                writer.write_batch(chunk)
    except OSError as error:
        # On Windows, a file that another run has just written and mapped cannot be replaced.
        with suppress(OSError, ValueError):
            return CachedExamples(path)
        raise cache_error(error) from error
    return CachedExamples(path)


def cache_error(error: OSError) -> Error:
    return Error(
        f"Cannot write the cache in {cache_folder()}: {error.strerror or error}. "
        "Set RNNSUITE_CACHE to a folder that can be written and has room."
    )


def _chunks(examples: Iterable[Example]) -> Iterator[pa.RecordBatch]:
    waiting: list[Example] = []
    size = 0
    for example in examples:
        if size > _CHUNK_BYTES or len(waiting) == _CHUNK_EXAMPLES:
            yield _chunk(waiting)
            waiting, size = [], 0
        waiting.append(example)
        for array in example.values():
            size += array.nbytes
    yield _chunk(waiting)


def _chunk(examples: list[Example]) -> pa.RecordBatch:
    columns = {}
    for name in examples[0]:
        arrays = [example[name] for example in examples]
        offsets = np.cumsum([0, *map(attrgetter("size"), arrays)])
        values = pa.LargeListArray.from_arrays(offsets, np.concatenate(arrays, axis=None))
        sides = np.fromiter(chain.from_iterable(map(attrgetter("shape"), arrays)), np.int64)
        shapes = pa.ListArray.from_arrays(np.arange(len(arrays) + 1, dtype=np.int32) * arrays[0].ndim, sides)
        columns[name] = pa.StructArray.from_arrays([values, shapes], ["values", "shape"])
    return pa.record_batch(columns)
