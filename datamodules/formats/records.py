"""What readers give: one record type for each kind of example."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from rnnsuite.files import open_input


class Place(NamedTuple):
    """Where something was read. `line` is from 1: a row, where there are no lines; None for a whole file."""

    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


@dataclass(frozen=True, slots=True)
class Media:
    """A recording or picture that is not yet decoded: a file's path, or the bytes that a table held."""

    name: str
    content: bytes | None = field(default=None, repr=False)

    def open(self) -> BinaryIO:
        return open_input(Path(self.name)) if self.content is None else io.BytesIO(self.content)


@dataclass(frozen=True, slots=True)
class Record:
    place: Place = field(compare=False)


class Probabilities(NamedTuple):
    """A teacher's. The last axis of `values` runs over `names`, among which renaming may have left equal ones."""

    names: tuple[str, ...]
    values: np.ndarray

    def over(self, rows: Mapping[str, int]) -> np.ndarray:
        """(..., len(rows)): the same by a student's rows, without the names that it lacks."""
        found = np.zeros((*self.values.shape[:-1], len(rows)), np.float32)
        known = [number for number, name in enumerate(self.names) if name in rows]
        np.add.at(found.T, [rows[self.names[number]] for number in known], self.values.T[known])
        return found


@dataclass(frozen=True, slots=True)
class LabelledText(Record):
    """`multi_label` says that the cell was a list of labels, which may then hold any number."""

    text: str
    labels: tuple[str, ...]
    multi_label: bool = False
    probabilities: Probabilities | None = field(default=None, compare=False, repr=False)


class Span(NamedTuple):
    """An entity over `tokens[start:end]`."""

    start: int
    end: int
    label: str


@dataclass(frozen=True, slots=True)
class TaggedText(Record):
    tokens: tuple[str, ...]
    spans: tuple[Span, ...]
    # Of each token's tag.
    probabilities: Probabilities | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class SentencePair(Record):
    source: str
    target: str


@dataclass(frozen=True, slots=True)
class Utterance(Record):
    """`start` and `end` are seconds into the recording; an `end` of None is its end."""

    audio: Media
    text: str
    start: float = 0.0
    end: float | None = None
    speaker: str | None = None


@dataclass(frozen=True, slots=True)
class Verbatim(Utterance):
    """One whose text is learned and scored as it is spelled. The field gives it another hash than a plain one."""

    verbatim: bool = True

    @classmethod
    def of(cls, plain: Utterance) -> "Verbatim":
        return cls(plain.place, plain.audio, plain.text, plain.start, plain.end, plain.speaker)


@dataclass(frozen=True, slots=True)
class CaptionedImage(Record):
    """A picture with all its captions."""

    image: Media
    captions: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Ink(Record):
    """Each stroke is a float (points, 2) array of absolute x and y, with y growing upward."""

    text: str
    strokes: tuple[np.ndarray, ...]
    writer: str | None = None


@dataclass(frozen=True, slots=True)
class Passage(Record):
    """A `whole` document, or a part of running text, which `continues` the part before unless it opens a file."""

    text: str
    continues: bool = False
    whole: bool = False


@dataclass(frozen=True, slots=True)
class Exchange(Record):
    """A turn of a conversation, after the latest of those before it. `opening` is the first of all."""

    history: tuple[str, ...]
    reply: str
    opening: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Question(Record):
    image: Media
    question: str
    answer: str


@dataclass(frozen=True, slots=True)
class Tree(Record):
    """An entry for each node, from left to right, and with children before their parent. Only a leaf has a word."""

    labels: tuple[str, ...]
    words: tuple[str, ...]
    children: tuple[tuple[int, ...], ...]

    def leaves(self) -> list[int]:
        return [node for node, word in enumerate(self.words) if word]
