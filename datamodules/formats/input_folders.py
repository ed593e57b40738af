"""What a folder holds for predicting: files that are each one input, or a data set whose files each hold many."""

from collections.abc import Callable
from pathlib import Path

from rnnsuite.datamodules.formats.folders import find_splits, is_about_the_data, split_of, walk
from rnnsuite.datamodules.formats.problems import SourceError


def split_files(folder: Path, is_data: Callable[[Path], bool], documents: list[Path]) -> list[Path]:
    """The files of a folder's splits. A file such as `test.txt` among other `documents` is just one of those."""
    try:
        splits = find_splits(folder, lambda path: not path.is_dir() and is_data(path))
    except SourceError:
        if not documents or any(split_of(path.name) == ("train", 0) for path in documents):
            raise
        return []
    files = [path for paths in splits.values() for path in paths]
    signs = ("train" in splits) + (len(splits) > 1) + (set(documents) <= set(files))
    return files if signs > 1 or not documents else []


def files_below(folder: Path, is_data: Callable[[Path], bool]) -> list[Path]:
    return [path for path in walk(folder) if is_data(path) and not is_about_the_data(path)]
