"""Records in any number. The first ones stay in memory, and the others wait in a temporary file."""

import mmap
import pickle
import tempfile
import weakref
from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from functools import cached_property
from itertools import pairwise
from operator import attrgetter
from typing import IO, Any, Generic, Self, TypeVar, overload

import numpy as np

from rnnsuite.datamodules.formats.records import Place, Record
from rnnsuite.datamodules.pipeline.cache import cache_error, content_hash
from rnnsuite.files import cache_folder

R = TypeVar("R")

HELD_IN_MEMORY = 100_000
_BLOCK = 1000


class _Columns(Generic[R]):
    """Records of one kind, field by field. They are much quicker to unpickle, and each is built only when it is used.

    Whole blocks of records would live long enough to set off full collections of garbage, again and again.
    """

    def __init__(self, records: Sequence[Any]) -> None:
        self.kind = type(records[0])
        places, *self.others = (list(map(attrgetter(each.name), records)) for each in fields(self.kind))
        self.files, self.lines = zip(*places, strict=True)

    def take(self, rows: Sequence[int]) -> Iterator[R]:
        files, lines, *others = (map(each.__getitem__, rows) for each in (self.files, self.lines, *self.others))
        return map(self.kind, map(Place, files, lines), *others)


def _packed(records: list[R]) -> list[R] | _Columns[R]:
    """The constructor of a record from another module may take other things than its fields."""
    kind, *others = set(map(type, records))
    return records if others or kind.__module__ != Record.__module__ else _Columns(records)


class Store(Generic[R]):
    """Records by their numbers, each with its size. Without `spills`, it holds all in memory."""

    def __init__(self, spills: bool = True) -> None:
        self.sizes, self._spills = array("q"), spills
        # A block is a list of records, or where in the file it lies.
        self._blocks: list[list[R] | slice] = [[]]
        self._open_block: tuple[int, list[R] | _Columns[R]] = -1, []
        self._file: IO[bytes] | None = None

    def add(self, record: R, size: int) -> None:
        last = self._blocks[-1]
        assert isinstance(last, list)
        last.append(record)
        self.sizes.append(size)
        if len(last) == _BLOCK:
            if self._spills and len(self.sizes) > HELD_IN_MEMORY:
                self._blocks[-1] = self._written(pickle.dumps(_packed(last), pickle.HIGHEST_PROTOCOL))
            self._blocks.append([])

    def __getitem__(self, number: int) -> R:
        at, row = divmod(number, _BLOCK)
        return next(self._from_block(at, [row]))

    def take(self, numbers: np.ndarray) -> Iterator[R]:
        """Quick in order, since the last block that was read is kept."""
        for start in range(0, len(numbers), _BLOCK):
            blocks, rows = np.divmod(numbers[start : start + _BLOCK], _BLOCK)
            cuts = [0, *np.flatnonzero(np.diff(blocks)) + 1, len(rows)]
            for first, stop in pairwise(cuts):
                yield from self._from_block(int(blocks[first]), rows[first:stop].tolist())

    def _from_block(self, at: int, rows: list[int]) -> Iterator[R]:
        if isinstance(block := self._blocks[at], slice) and self._open_block[0] != at:
            self._open_block = at, pickle.loads(self._read(block))
        records = self._open_block[1] if isinstance(block, slice) else block
        return map(records.__getitem__, rows) if isinstance(records, list) else records.take(rows)

    def _written(self, content: bytes) -> slice:
        with _file_errors():
            if self._file is None:
                cache_folder().mkdir(parents=True, exist_ok=True)
                # It has no name, so nothing is left of it however the process ends.
                self._file = tempfile.TemporaryFile(dir=cache_folder())  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            start = self._file.seek(0, 2)
            self._file.write(content)
            self._file.flush()
        return slice(start, start + len(content))

    def _read(self, block: slice) -> bytes:
        assert self._file
        # Forked processes share the file's position, and a map has none.
        start = block.start - block.start % mmap.ALLOCATIONGRANULARITY
        with mmap.mmap(self._file.fileno(), block.stop - start, access=mmap.ACCESS_READ, offset=start) as mapped:
            return mapped[block.start - start :]

    def __getstate__(self) -> dict[str, Any]:
        """A spawned process gets a file of its own."""
        blocks = [self._read(block) if isinstance(block, slice) else block for block in self._blocks]
        return vars(self) | {"_blocks": blocks, "_file": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._blocks = [self._written(block) if isinstance(block, bytes) else block for block in state["_blocks"]]


class Records(Sequence[R]):
    """Some of a store's records. Going through them in order is quick, and jumping about is not."""

    def __init__(self, store: Store[R], numbers: np.ndarray) -> None:
        self.store, self.numbers = store, numbers

    def __len__(self) -> int:
        return len(self.numbers)

    @overload
    def __getitem__(self, index: int) -> R: ...
    @overload
    def __getitem__(self, index: slice | np.ndarray) -> Self: ...
    def __getitem__(self, index: int | slice | np.ndarray) -> R | Self:
        if isinstance(index, slice | np.ndarray):
            return type(self)(self.store, self.numbers[index])
        return self.store[int(self.numbers[index])]

    def __iter__(self) -> Iterator[R]:
        return self.store.take(self.numbers)

    def __add__(self, other: Self) -> Self:
        return type(self)(self.store, np.concatenate([self.numbers, other.numbers]))

    @property
    def sizes(self) -> np.ndarray:
        return np.frombuffer(self.store.sizes, np.int64)[self.numbers]

    @cached_property
    def digest(self) -> str:
        return content_hash(iter(self))


def digest_of(records: Sequence[Any]) -> str:
    return records.digest if isinstance(records, Records) else content_hash(iter(records))


@contextmanager
def _file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise cache_error(error) from error
