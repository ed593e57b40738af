"""A result as annotation tools see one: a text with classes, or with labelled spans. An app says how to make it."""

import logging
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rnnsuite.apps.common.inputs import Item
from rnnsuite.apps.common.outputs.answers import Answer
from rnnsuite.datamodules.formats.tables.names import key_of
from rnnsuite.errors import DataError

log = logging.getLogger(__name__)


class Mark(NamedTuple):
    """A label on `text[start:end]`."""

    start: int
    end: int
    label: str
    score: float | None = None


class Classes(NamedTuple):
    text: str
    labels: Sequence[str]
    score: float | None = None
    multi_label: bool = False


class Marks(NamedTuple):
    """`marks` are in order, and do not overlap."""

    text: str
    marks: Sequence[Mark]

    @property
    def score(self) -> float | None:
        """That of the least certain mark, which is the one that a person should look at."""
        return min((mark.score for mark in self.marks if mark.score is not None), default=None)


Annotation = Classes | Marks
Annotate = Callable[[Any], Annotation]


def with_text(answers: Iterable[Answer], tool: str) -> Iterator[tuple[Item, Any]]:
    """The answers that have a text, for a format that has no place for the others. A warning counts those."""
    first, count = None, 0
    for item, result in answers:
        if isinstance(result, DataError) or not str(item.value).strip():
            first, count = first or item.place, count + 1
        else:
            yield item, result
    if count:
        where = f" The first is {first}." if first else ""
        inputs = "input that is empty or unreadable is" if count == 1 else "inputs that are empty or unreadable are"
        log.warning(f"{count:,} {inputs} left out, since {tool} has no place for them.{where}")


def own_cells(cells: Mapping[str, Any], text: str, taken: Collection[str]) -> dict[str, Any]:
    """An input's cells, to go beside its `text`. One whose name is `taken` by the format gets the prefix `input_`."""
    kept = {}
    for name, cell in cells.items():
        if name == "text" and cell == text:
            continue
        if name == "text" or key_of(name) in taken:
            name = f"input_{name}"
            while name in cells:
                name = f"input_{name}"
        # JSON has no NaN, which a Parquet file may hold for an empty cell.
        kept[name] = None if isinstance(cell, float) and not math.isfinite(cell) else cell
    return kept
