"""Where files go, and writing one whole or not at all, and never over what the same call has read."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import count, takewhile
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_cache_path

from rnnsuite.errors import UsageError

PARTIAL_FILES = ".*.partial.*"
# In seconds. On Windows, a viewer or a virus scanner keeps a file from being replaced while it reads it.
_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8)
# The device and number of each file that the current call has read. No link or other name hides these.
_inputs: ContextVar[set[tuple[int, int]] | None] = ContextVar("inputs", default=None)


def cache_folder() -> Path:
    """Holds only what can be made again, so it may be deleted between runs."""
    return Path(os.environ.get("RNNSUITE_CACHE") or user_cache_path("rnnsuite")).expanduser()


def is_taken(folder: Path) -> bool:
    return folder.is_file() or (folder.is_dir() and any(folder.iterdir()))


def numbered(first: Path, number: int) -> Path:
    """The name of a further page or picture, counted from 1: page.svg, page-2.svg and so on."""
    return first.with_stem(f"{first.stem}-{number}") if number > 1 else first


def pages_of(first: Path) -> list[Path]:
    """The file, and those that are `numbered` after it."""
    return [first, *takewhile(Path.exists, (numbered(first, number) for number in count(2)))]


@contextmanager
def keeping_inputs() -> Iterator[None]:
    """For the length of a call, `write_output` replaces no file that `note_input` has seen."""
    token = _inputs.set(set() if (outer := _inputs.get()) is None else outer)
    try:
        yield
    finally:
        _inputs.reset(token)


def note_input(source: str | Path | BinaryIO) -> None:
    """A stream counts where it comes from a file, as standard input may."""
    if (inputs := _inputs.get()) is not None:
        with suppress(OSError, ValueError):
            found = os.stat(source if isinstance(source, str | Path) else source.fileno())  # noqa: PTH116
            if found.st_ino:  # Some network drives give every file the number 0.
                inputs.add((found.st_dev, found.st_ino))


def open_input(path: Path) -> BinaryIO:
    note_input(path)
    return path.open("rb")


def require_no_input(output: Path) -> None:
    with suppress(OSError):
        if ((found := output.stat()).st_dev, found.st_ino) in (_inputs.get() or ()):
            raise UsageError(f"Writing {output} would overwrite the input. Choose another name.")


@contextmanager
def write_output(path: Path) -> Iterator[Path]:
    """`atomic_write` for a file that the user has named."""
    require_no_input(path)
    with atomic_write(path) as partial:
        yield partial
        for number in range(len(pages_of(partial))):
            require_no_input(numbered(path, number + 1))


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Give a hidden path beside `path` to write to, which takes its place and its permissions if the block succeeds.

    Files that are `numbered` after that one follow it.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.stem[:100]}.{secrets.token_hex(4)}.partial{path.suffix}")
    try:
        if path.is_file():  # What is private must not be open to all while it is written.
            partial.touch(path.stat().st_mode & 0o777 | 0o600)
        yield partial
        for number, page in enumerate(pages_of(partial), 1):
            with page.open("rb+") as written:
                os.fsync(written.fileno())
            _replace(page, numbered(path, number))
    finally:
        for page in pages_of(partial):
            page.unlink(missing_ok=True)


def _replace(new: Path, old: Path) -> None:
    with suppress(OSError):  # There is no old file, or its drive has no permissions.
        shutil.copymode(old, new)
    for pause in _PAUSES:
        with suppress(PermissionError):
            new.replace(old)
            return
        time.sleep(pause)
    new.replace(old)
