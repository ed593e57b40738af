"""Finding the recordings and pictures that a table names."""

import os
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Media, Place
from rnnsuite.datamodules.formats.tables.rows import as_text
from rnnsuite.datamodules.formats.text import quoted
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError

AUDIO_SUFFIXES = (
    ".wav",
    ".flac",
    ".ogg",
    ".mp3",
    ".m4a",
    ".webm",
    ".opus",
    ".oga",
    ".aac",
    ".aiff",
    ".aif",
    ".sph",
)
IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".heic", ".heif", ".bmp", ".gif", ".tif", ".tiff")
# Where Common Voice, LJSpeech, Flickr8k and their like keep the files that they name bare.
_CUSTOMARY_FOLDERS = ("clips", "wavs", "audio", "images", "Images", "Flicker8k_Dataset", "Flickr8k_Dataset")
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://|data:")


def is_media(value: Any, suffixes: tuple[str, ...]) -> bool:
    """Whether a cell holds a file, or names one of this kind."""
    if isinstance(value, dict):
        return "bytes" in value
    return isinstance(value, bytes) or (isinstance(value, str) and value.strip().lower().endswith(suffixes))


class MediaFinder:
    """Paths start from `--media`, or else from `folder`, which holds the file that names them.

    `also` names further folders to look in, relative to that one.
    """

    def __init__(self, folder: Path, reading: Reading, suffixes: tuple[str, ...], also: Iterable[str] = ()) -> None:
        self._base, self._suffixes = Path(reading.media).expanduser() if reading.media else folder, suffixes
        if reading.media and not os.path.isdir(self._base):  # noqa: PTH112
            raise SourceError(Place(reading.media), "There is no such folder. Check the path after --media.")
        others = [self._base / name for name in (*also, *_CUSTOMARY_FOLDERS)]
        self._folders = [self._base.resolve(), *(other.resolve() for other in others if other.is_dir())]

    def find(self, cell: Any, place: Place) -> Media:
        """The file that a cell names or holds, or a `DataError`."""
        if isinstance(cell, bytes):
            return Media(str(place), cell)
        if isinstance(cell, dict):
            if isinstance(cell.get("bytes"), bytes):
                return Media(str(cell.get("path") or place), cell["bytes"])
            cell = cell.get("path")
        name = as_text(cell).strip()
        if not name:
            raise DataError("The row names no file. Fill in its path.")
        if _URL.match(name):
            raise DataError(f"{quoted(name)} is a URL, and nothing is fetched. Download it, and give its path.")
        for spelling in self._spellings(name):
            for folder in self._folders:
                # Unlike Path.is_file, this never raises for a name that the system cannot take.
                if os.path.isfile(path := folder / spelling):  # noqa: PTH113
                    return Media(os.path.normpath(path) if ".." not in spelling else str(path.resolve()))
        if archive := self._archived.get(Path(name).name):
            raise SourceError(
                Place(str(archive)),
                f"The file {quoted(name)} is still inside this archive. Unzip each archive into {self._base}, "
                "or into another folder that you name with --media.",
            )
        raise DataError(
            f"The file {name[:300]!r} is not found from {self._folders[0]}. "
            "Correct the path, or name the folder that it starts from with --media."
        )

    def _spellings(self, name: str) -> Iterator[str]:
        """The name, then as another system writes it, then with the extension that it may lack."""
        yield name
        name = name.replace("\\", "/")
        yield from (unicodedata.normalize(form, name) for form in ("NFC", "NFD"))
        if not name.lower().endswith(self._suffixes):
            yield from (name + suffix for suffix in self._suffixes)

    @cached_property
    def _archived(self) -> dict[str, Path]:
        archived: dict[str, Path] = {}
        for archive in self._base.glob("*.zip"):
            with (
                suppress(OSError, ValueError, NotImplementedError, zipfile.BadZipFile),
                zipfile.ZipFile(archive) as zipped,
            ):
                archived |= {Path(name).name: archive for name in zipped.namelist()}
        return archived
