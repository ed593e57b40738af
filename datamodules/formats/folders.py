"""What a folder holds, and which of it is which split."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.text import file_errors, suffix_of
from rnnsuite.datamodules.formats.unread import refuse_if_unread

ARCHIVES = (".zip", ".tar", ".tgz", ".7z", ".rar", ".bz2", ".xz", ".zst")
SPLITS = ("train", "dev", "test")
SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "val", "valid", "validation", "devel", "development", "testa"), "dev"),
    **dict.fromkeys(("test", "testing", "testb"), "test"),
}
_CLUTTER = re.compile(r"\..*|~\$.*|thumbs\.db|desktop\.ini|__macosx|__pycache__", re.IGNORECASE)
_ABOUT = re.compile(
    r"(readme|licen[cs]e|copying|notice|citation|changelog)([-_.].*)?|.*\.(md|rst)|dataset_infos?\.json",
    re.IGNORECASE,
)
_SHARD = re.compile(r"[-_.]?\d+(-of-\d+.*)?(?=\.|$)")


def entries(folder: Path) -> list[Path]:
    """A folder's files and folders in order, without hidden ones and the clutter that systems leave."""
    with file_errors(folder):
        return sorted(path for path in folder.iterdir() if not _CLUTTER.fullmatch(path.name))


def walk(folder: Path) -> Iterator[Path]:
    """The files in a folder and below it. A link back to a folder already seen is not followed."""
    seen, waiting = set(), [folder]
    while waiting:
        if (real := (current := waiting.pop()).resolve()) not in seen:
            seen.add(real)
            found = entries(current)
            yield from (path for path in found if not path.is_dir())
            waiting += reversed([path for path in found if path.is_dir()])


def is_about_the_data(path: Path) -> bool:
    return _ABOUT.fullmatch(path.name) is not None


def data_files(folder: Path, is_data: Callable[[Path], bool]) -> list[Path]:
    return [path for path in entries(folder) if not path.is_dir() and not is_about_the_data(path) and is_data(path)]


def split_of(name: str) -> tuple[str, int] | None:
    """The split that a name speaks of, and how loosely: 0 for `train.csv`, 1 with a prefix, 2 otherwise."""
    stem = name.partition(".")[0]
    if stem.lower() in SPLIT_WORDS:
        return SPLIT_WORDS[stem.lower()], 0
    found = [SPLIT_WORDS[word] for word in _words(name) if word in SPLIT_WORDS]
    if len(set(found)) != 1:
        return None
    return found[0], 1 if re.split(r"[\W\d_]", stem.lower())[-1] in SPLIT_WORDS else 2


def find_splits(folder: Path, is_data: Callable[[Path], bool]) -> dict[str, list[Path]]:
    """The files, or else the folders, that are named as splits and that `is_data` accepts, if any."""
    named = [path for path in entries(folder) if split_of(path.name) and not is_about_the_data(path)]
    files = [path for path in named if not path.is_dir() and is_data(path)]
    if files:
        return {split: _one_file(folder, split, paths) for split, paths in by_split(files).items()}
    if folders := [path for path in named if path.is_dir() and is_data(path)]:
        return by_split(folders)
    # An archive is often unpacked into a folder of its own.
    inner = [path for path in entries(folder) if path.is_dir() and not path.is_symlink()]
    if len(inner) == 1 and not data_files(folder, is_data):
        splits = find_splits(inner[0], is_data)
        return splits if len(splits) > 1 else {}
    return {}


def by_split(paths: list[Path]) -> dict[str, list[Path]]:
    """For each split, the paths whose names speak of it most exactly."""
    splits = {}
    for split in SPLITS:
        ranks = {path: found[1] for path in paths if (found := split_of(path.name)) and found[0] == split}
        if ranks:
            splits[split] = [path for path, rank in ranks.items() if rank == min(ranks.values())]
    return splits


def files_to_read(folder: Path, is_data: Callable[[Path], bool], expected: str) -> list[Path]:
    if not (files := data_files(folder, is_data)):
        raise nothing_to_read(folder, expected)
    return files


def nothing_to_read(folder: Path, expected: str) -> SourceError:
    found = entries(folder)
    for path in found:
        refuse_if_unread(path)
    if archives := [path.name for path in found if suffix_of(path) in ARCHIVES]:
        remedy = f"Unpack {archives[0]} first."
    elif inner := [path.name for path in found if path.is_dir()]:
        remedy = f"Name a file, or one of the folders in it: {', '.join(inner[:10])}."
    else:
        remedy = "Name the file itself if it has another extension."
    return SourceError(Place(str(folder)), f"The folder holds no {expected}. {remedy}")


def _one_file(folder: Path, split: str, paths: list[Path]) -> list[Path]:
    """Numbered shards count as one."""
    if len({_SHARD.sub("", path.name) for path in paths}) > 1:
        names = ", ".join(path.name for path in paths)
        message = f"Several files could be the {split} split: {names}. Name the one you mean, or move the others."
        raise SourceError(Place(str(folder)), message)
    return paths


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
