"""The outputs of a frozen network, kept for each input by its content.

Another split or fold of the same data finds them again, and work that was interrupted goes on where it stopped.
"""

import sqlite3
import weakref
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Generic, TypeVar

from safetensors import numpy as safetensors

from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.datamodules.pipeline.cache import content_hash
from rnnsuite.errors import Error
from rnnsuite.files import cache_folder

T = TypeVar("T")
# Raise this when the same network gives other outputs for the same input.
_VERSION = 1
_SECONDS_TO_WAIT_FOR_OTHER_RUNS = 600


class Memo(Generic[T]):
    """`key` tells the network from others. `compute` gets inputs whose `size`s add up to about `at_once`."""

    def __init__(
        self, key: object, compute: Callable[[list[T]], Iterable[Example]], at_once: int, size: Callable[[T], int]
    ) -> None:
        self._compute, self._at_once, self._size = compute, at_once, size
        self._path = cache_folder() / "outputs" / f"{content_hash(key)[:40]}-{_VERSION}.sqlite"
        with self._errors():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._file = sqlite3.connect(self._path, _SECONDS_TO_WAIT_FOR_OTHER_RUNS, check_same_thread=False)
            weakref.finalize(self, self._file.close)
            self._file.execute("CREATE TABLE IF NOT EXISTS outputs (input TEXT UNIQUE, arrays BLOB)")

    def outputs(self, inputs: Iterable[T]) -> "Outputs":
        rows = array("q")
        for batch in self._batches(inputs):
            keys = [content_hash(each)[:32] for each in batch]
            if missing := {key: each for key, each in zip(keys, batch, strict=True) if not self._row(key)}:
                found = list(zip(missing, map(safetensors.save, self._compute(list(missing.values()))), strict=True))
                with self._errors(), self._file:
                    self._file.executemany("INSERT OR IGNORE INTO outputs VALUES (?, ?)", found)
            rows.extend(map(self._row, keys))
        return Outputs(self, rows)

    def read(self, row: int) -> Example:
        with self._errors():
            (arrays,) = self._file.execute("SELECT arrays FROM outputs WHERE rowid = ?", (row,)).fetchone()
        return safetensors.load(arrays)

    def _row(self, key: str) -> int:
        """From 1, and 0 for an input that is new."""
        with self._errors():
            found = self._file.execute("SELECT rowid FROM outputs WHERE input = ?", (key,)).fetchone()
        return found[0] if found else 0

    def _batches(self, inputs: Iterable[T]) -> Iterator[list[T]]:
        batch, size = [], 0
        for each in inputs:
            batch.append(each)
            if (size := size + self._size(each)) >= self._at_once:
                yield batch
                batch, size = [], 0
        yield batch

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise Error(
                f"Cannot use the cache {self._path}: {getattr(error, 'strerror', None) or error}. "
                "Delete that file, or set RNNSUITE_CACHE to a folder that can be written and has room."
            ) from error


class Outputs:
    """Random access to the outputs of some inputs, which stay on disk."""

    def __init__(self, memo: Memo, rows: Sequence[int]) -> None:
        self._memo, self._rows = memo, rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: int) -> Example:
        return self._memo.read(self._rows[index])

    def __iter__(self) -> Iterator[Example]:
        return map(self._memo.read, self._rows)
