"""A row's labels, in all the ways that tools put several into a cell or spread them over columns."""

import logging
import math
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.tables import doccano, names, prodigy
from rnnsuite.datamodules.formats.tables.cells import as_value
from rnnsuite.datamodules.formats.tables.columns import named_column
from rnnsuite.datamodules.formats.tables.rows import Row, Table, as_text
from rnnsuite.datamodules.formats.text import normalise_cell, quoted
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError

log = logging.getLogger(__name__)
_FLAGS = {
    **dict.fromkeys(["1", "1.0", "1,0", "true", "yes", "y", "x", "✓", "wahr"], True),
    **dict.fromkeys(["0", "0.0", "0,0", "false", "no", "n", "", "falsch"], False),
}
# The keys under which tools wrap a cell's labels: Label Studio's, spaCy's and those of a pipeline's output.
_WRAPPERS = ("choices", "taxonomy", "rating", "number", "cats", "labels", "label")
_LONGEST_REMEMBERED = 200


class Given(NamedTuple):
    """`several` says that the row could have had any number of labels."""

    labels: tuple[str, ...]
    several: bool = False


# It gives None for a row that has no label yet.
LabelReader = Callable[[Row], Given | None]


def label_columns(table: Table, reading: Reading) -> list[str]:
    """The columns that each stand for one label: those that `--target` lists, or those of flags where it is clear."""
    if reading.target:
        listed = [] if reading.target in table.columns else reading.target.split(",")
        return [named_column(table, name.strip(), "--target") for name in listed] if len(listed) > 1 else []
    named = names.LABEL.among(table.columns)
    if not table.headed or any(not _holds_flags(table, column) for column in named) or len(named) == 1:
        return []
    given = {named_column(table, name, "--source") for name in reading.source}
    others = [
        each for each in table.columns if each not in given and table.values(each) and not names.ASIDE.among([each])
    ]
    flags = [column for column in others if _holds_flags(table, column)]
    # Another column of few values may well be the label, with the flags as notes on it.
    rivals = [
        each for each in others if each not in flags and 2 * len(set(map(str, table.values(each)))) <= len(table.sample)
    ]
    if len(flags) < 2 or rivals:
        return []
    log.info(f"Each of the columns {', '.join(map(quoted, flags))} is a label; --target chooses otherwise.")
    return flags


def from_columns(columns: list[str]) -> LabelReader:
    def read(row: Row) -> Given | None:
        cells = {column: row.text(column).lower() for column in columns}
        for column, cell in cells.items():
            if cell not in _FLAGS:
                raise DataError(f"{quoted(cell)} in {column!r} does not say whether that label applies. Write 1 or 0.")
        return _chosen([column for column in columns if _FLAGS[cells[column]]]) if any(cells.values()) else None

    return read


def from_column(table: Table, column: str, reading: Reading, problems: Problems) -> LabelReader:
    sample = [_unwrapped(cell) for cell in table.values(column)]
    if size := _flags_in_each(sample):
        problems.warn(
            table.place,
            f"Each list in {column!r} has a number for each of {size} labels, which are called 0 to "
            f"{size - 1} by their places. To name them, add --rename 0=NAME and so on.",
        )
        return lambda row: _by_place(_unwrapped(row.cells.get(column)), size)
    _warn_of_shared_leaves(table, sample, problems)
    is_single = doccano.has_single_labels(table, column) or prodigy.has_single_choices(table, column)
    remembered = lru_cache(maxsize=4096)(from_cell)

    def read(row: Row) -> Given | None:
        cell = row.cells.get(column)
        if isinstance(cell, str) and len(cell) <= _LONGEST_REMEMBERED:
            return remembered(cell, reading.label_separator)
        if is_single and isinstance(cell, list) and len(cell) < 2:
            cell = cell[0] if cell else None
        return from_cell(cell, reading.label_separator)

    return read


def from_cell(cell: Any, separator: str | None) -> Given | None:
    """An empty list says that no label applies, and an empty cell says nothing yet."""
    value = _unwrapped(cell)
    if isinstance(value, dict):
        return _by_score(value)
    listed = (
        [each[-1] if isinstance(each, list) and each else each for each in value] if isinstance(value, list) else None
    )
    texts = [as_text(each) for each in ([value] if listed is None else listed)]
    parts = [part for each in texts for part in each.split(separator)] if separator else texts
    labels = tuple(dict.fromkeys(filter(None, map(normalise_cell, parts))))
    if not labels and listed is None:
        return None
    is_one_path = isinstance(value, list) and len(value) == 1 and isinstance(value[0], list)
    return Given(labels, bool(separator) or (listed is not None and not is_one_path))


def _unwrapped(cell: Any) -> Any:
    """A label; a list of labels, of taxonomy paths or of numbers; or a mapping from labels to their scores."""
    value = as_value(cell)
    if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        if all({"label", "score"} <= each.keys() for each in value) and len(value) > 1:
            return {as_text(each["label"]): each["score"] for each in value}
        return _unwrapped(value[0]) if len(value) == 1 else list(map(_unwrapped, value))
    if isinstance(value, dict) and (keys := [key for key in _WRAPPERS if key in value]):
        # A mapping of scores may have a label that is called "rating".
        is_scored = len(value) > 1 and all(_score(each) is not None for each in value.values())
        return value if is_scored and "score" not in value else _unwrapped(value[keys[0]])
    return value


def _score(value: Any) -> float | None:
    with suppress(TypeError, ValueError, OverflowError):
        return score if 0 <= (score := float(value)) <= 1 else None
    return None


def _flags_in_each(sample: list[Any]) -> int:
    """The length of the lists, where all have one length and hold only flags or scores. Otherwise 0."""
    lists = [each for each in sample if isinstance(each, list)]
    numeric = [len(each) for each in lists if all(_score(item) is not None for item in each)]
    size = max(set(numeric), key=numeric.count, default=0)
    return (
        size
        if size > 1 and numeric.count(size) > 0.9 * len(sample) - 1 and 2 * numeric.count(size) > len(sample)
        else 0
    )


def _by_place(value: Any, size: int) -> Given | None:
    if value in (None, "", []):
        return None
    if not isinstance(value, list) or len(value) != size:
        raise DataError(f"{quoted(value)} is not a list of {size} numbers, as the other rows have. Give it one.")
    return _by_score({str(place): score for place, score in enumerate(value)})


def _by_score(given: dict[Any, Any]) -> Given | None:
    """Scores that add up to 1 choose the likeliest label. Otherwise each label applies from a half upward."""
    scores = {normalise_cell(str(label)): _score(0 if score is None else score) for label, score in given.items()}
    known = {label: score for label, score in scores.items() if score is not None}
    if len(known) < len(scores):
        raise DataError(f"{quoted(given)} is not a label, nor a score from 0 to 1 for each. Write the label itself.")
    least = max(known.values()) if math.isclose(sum(known.values()), 1, abs_tol=0.02) else 0.5
    if len(known) == 1:  # spaCy gives a task of yes or no one score.
        return Given(tuple(label if score >= 0.5 else f"not {label}" for label, score in known.items()))
    return _chosen([label for label, score in known.items() if score >= least]) if known else None


def _chosen(labels: list[str]) -> Given:
    """Where every row has exactly one, the task is one of single labels."""
    return Given(tuple(labels), len(labels) != 1)


def _holds_flags(table: Table, column: str) -> bool:
    """A few spoiled cells are bad rows, and do not hide their column."""
    cells = [str(cell).strip().lower() for cell in table.values(column)]
    return sum(cell in _FLAGS for cell in cells) >= 0.95 * len(cells)


def _warn_of_shared_leaves(table: Table, sample: list[Any], problems: Problems) -> None:
    paths = {
        tuple(map(str, path)) for cell in sample if isinstance(cell, list) for path in cell if isinstance(path, list)
    }
    seen: dict[str, tuple[str, ...]] = {}
    for path in sorted(filter(None, paths)):
        if (other := seen.setdefault(path[-1], path)) != path:
            both = " and ".join(quoted(" > ".join(each)) for each in (other, path))
            problems.warn(table.place, f"{both} both become the label {path[-1]!r}. To keep them apart, rename one.")
