"""Where files go, and writing one whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, takewhile
from pathlib import Path

from platformdirs import user_cache_path

PARTIAL_FILES = ".*.partial.*"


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
def atomic_write(path: Path) -> Iterator[Path]:
    """Give a hidden path beside `path` to write to, which takes its place if the block succeeds.

    Files that are `numbered` after that one follow it.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.stem[:100]}.{secrets.token_hex(4)}.partial{path.suffix}")
    try:
        yield partial
        for number, page in enumerate(pages_of(partial), 1):
            with page.open("rb+") as written:
                os.fsync(written.fileno())
            page.replace(numbered(path, number))
    finally:
        for page in pages_of(partial):
            page.unlink(missing_ok=True)
