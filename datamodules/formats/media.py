"""Finding the recordings and pictures that a table names."""

import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Media, Place
from rnnsuite.datamodules.formats.tables.rows import as_text
from rnnsuite.datamodules.formats.text import quoted
from rnnsuite.datamodules.settings import Reading
from rnnsuite.datamodules.unicode import normalised
from rnnsuite.errors import DataError
from rnnsuite.files import note_input
from rnnsuite.terminal import as_flag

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
_IN_A_ZIP = re.compile(r"zip://(?P<name>.+)::(?P<archive>.+)")
_PLACEHOLDER = re.compile(r"(\$?\{\w+\}|\$\w+)/")
_LABEL_STUDIO = re.compile(r"/data/(?:local-files/?\?d=|upload/)(.+)")
_ENTRIES_SEEN, _LARGEST_MEMBER = 100, 10**9
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://|data:")


def is_media(value: Any, suffixes: tuple[str, ...]) -> bool:
    """Whether a cell holds a file, or names one of this kind."""
    if isinstance(value, dict):
        return "bytes" in value
    return isinstance(value, bytes) or (isinstance(value, str) and value.strip().lower().endswith(suffixes))


def _tails(name: str) -> Iterator[str]:
    """Ever shorter ends of a path that starts on another machine, on Label Studio's server, or at `{data_root}`."""
    if served := _LABEL_STUDIO.fullmatch(name):
        name = unquote(served[1])
    elif root := _PLACEHOLDER.match(name):
        yield name[root.end() :]
        return
    elif not re.match(r"/|[A-Za-z]:/", name) or os.path.isdir(name.rpartition("/")[0]):  # noqa: PTH112
        return
    parts = name.strip("/").split("/")[-20:]
    yield from ("/".join(parts[start:]) for start in range(len(parts)))
    if served:  # An upload gets eight random digits before its name.
        yield re.sub(r"^[0-9a-f]{8}-", "", parts[-1])


class MediaFinder:
    """Paths start from `--media`, or else from `folder`, which holds the file that names them.

    `also` names further folders to look in, relative to that one.
    """

    def __init__(self, folder: Path, reading: Reading, suffixes: tuple[str, ...], also: Iterable[str] = ()) -> None:
        self._base, self._suffixes = Path(reading.media).expanduser() if reading.media else folder, suffixes
        self._is_given = bool(reading.media)
        if reading.media and not os.path.isdir(self._base):  # noqa: PTH112
            raise SourceError(Place(reading.media), "There is no such folder. Check the path after --media.")
        self._roots = [folder, self._base, Path()]
        self._archives: dict[str, zipfile.ZipFile] = {}
        others = [self._base / name for name in (*also, *_CUSTOMARY_FOLDERS)]
        self._folders = [self._base.resolve(), *(other.resolve() for other in others if other.is_dir())]

    def find(self, cell: Any, place: Place, inside: str = "") -> Media:
        """The file that a cell names or holds, or a `DataError`. It is first looked for in the folder `inside`."""
        if isinstance(cell, bytes):
            return Media(str(place), cell)
        if isinstance(cell, dict):
            if isinstance(cell.get("bytes"), bytes):
                return Media(str(cell.get("path") or place), cell["bytes"])
            cell = cell.get("path")
        name = as_text(cell).strip()
        if not name:
            raise DataError("The row names no file. Fill in its path.")
        if (member := _IN_A_ZIP.fullmatch(name)) and not _URL.match(member["archive"]):
            return self._unzipped(member["name"], member["archive"])
        if _URL.match(name):
            raise DataError(f"{quoted(name)} is a URL, and nothing is fetched. Download it, and give its path.")
        for spelling in chain(self._spellings(f"{inside}/{name}") if inside else (), self._spellings(name)):
            for folder in self._folders:
                # Unlike Path.is_file, this never raises for a name that the system cannot take.
                if os.path.isfile(path := folder / spelling):  # noqa: PTH113
                    note_input(path)
                    return Media(os.path.normpath(path) if ".." not in spelling else str(path.resolve()))
        if archive := self._archived.get(Path(name).name):
            raise SourceError(
                Place(str(archive)),
                f"The file {quoted(name)} is still inside this archive. Unzip each archive into {self._base}, "
                "or into another folder that you name with --media.",
            )
        raise DataError(f"The file {name[:300]!r} is not found from {self._folders[0]}. {self._remedy(name)}")

    def _remedy(self, name: str) -> str:
        """`--media` is advised only with a folder from which the file is found."""
        path = name.replace("\\", "/")
        if home := next((each for each in self._nearby if os.path.isfile(each / path)), None):  # noqa: PTH113
            return f"It is found with {as_flag('media', home)}"
        return (
            "Correct the path."
            if self._is_given
            else "Correct the path, or name the folder that it starts from with --media."
        )

    @cached_property
    def _nearby(self) -> list[Path]:
        folders = []
        for root in dict.fromkeys(each for given in self._roots for each in (given.resolve(), given.resolve().parent)):
            with suppress(OSError):
                folders += [root, *sorted(path for path in islice(root.iterdir(), _ENTRIES_SEEN) if path.is_dir())]
        return folders

    def _unzipped(self, name: str, archive: str) -> Media:
        """`datasets` names a file inside an archive as zip://NAME::ARCHIVE."""
        try:
            if archive not in self._archives:
                note_input(self._base / archive)
                self._archives[archive] = zipfile.ZipFile(self._base / archive)
            if self._archives[archive].getinfo(name).file_size > _LARGEST_MEMBER:
                raise DataError(f"{quoted(name)} is over 1 GB. Unzip {archive}, and give the file's own path.")
            return Media(name, self._archives[archive].read(name))
        except (OSError, KeyError, ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise DataError(f"{quoted(name)} cannot be read from {archive} ({error}). Check both names.") from None

    def _spellings(self, name: str) -> Iterator[str]:
        """The name, as another system writes it, with the extension that it may lack, and without a foreign start."""
        yield name
        name = name.replace("\\", "/")
        yield from (normalised(form, name) for form in ("NFC", "NFD"))
        if not name.lower().endswith(self._suffixes):
            yield from (name + suffix for suffix in self._suffixes)
        yield from _tails(name)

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
