"""Spans to a tag for each token, and back. Marking both ends makes a span's probability that of its tags."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Generic, Self

import numpy as np

from rnnsuite.datamodules.codecs.text.features import WordCodecs
from rnnsuite.datamodules.codecs.vocabulary import Names
from rnnsuite.datamodules.formats.records import Span
from rnnsuite.generics import TypeVar

OUTSIDE = 0


@dataclass(frozen=True)
class Tags(Names):
    """Entities as BIOES. `rehearsed` are the types that the last run learned from its base's predictions."""

    rehearsed: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, types: Iterable[str], rehearsed: Iterable[str] = ()) -> Self:
        return cls(["O", *(f"{part}-{label}" for label in sorted(set(types)) for part in "BIES")], sorted(rehearsed))

    @property
    def labels(self) -> list[str]:
        """The entity types."""
        return [name[2:] for name in self.names if name.startswith("B-")]

    def encode(self, spans: Iterable[Span], length: int) -> np.ndarray:
        """(length,) tags. An entity of an unknown type is left outside."""
        tags = np.full(length, OUTSIDE, np.int32)
        for start, end, label in spans:
            if f"B-{label}" in self:
                tags[start:end] = self.rows[f"I-{label}"]
                tags[start] = self.rows[f"B-{label}"]
                tags[end - 1] = self.rows[f"{'E' if end - start > 1 else 'S'}-{label}"]
        return tags

    def decode(self, tags: Sequence[int] | np.ndarray, length: int | None = None) -> list[Span]:
        """The entities in a legal sequence of tags, of which those past `length` are padding."""
        spans, start = [], 0
        for position in np.flatnonzero(tags[:length]).tolist():
            name = self.names[tags[position]]
            if name[0] in "BS":
                start = position
            if name[0] in "ES":
                spans.append(Span(start, position + 1, name[2:]))
        return spans

    def allowed(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Which tags may start a sentence (tags,), follow each other (from, to), and end one (tags,)."""
        opens = np.array([name[0] in "OBS" for name in self.names])
        closes = np.array([name[0] in "OES" for name in self.names])
        types = np.array([name[2:] for name in self.names])
        continues = np.outer(~closes, ~opens) & (types[:, None] == types)
        return opens, np.outer(closes, opens) | continues, closes


@dataclass(frozen=True)
class BoundaryTags(Names):
    """Words that leave no gap, as the tags of their characters: beginning, middle, end, or single."""

    names: list[str] = field(default_factory=lambda: list("BMES"))

    def encode(self, spans: Iterable[Span], length: int) -> np.ndarray:
        tags = ("S" if end - start == 1 else f"B{'M' * (end - start - 2)}E" for start, end, _ in spans)
        return np.array([self.rows[tag] for tag in "".join(tags)], np.int32)

    def decode(self, tags: Sequence[int] | np.ndarray, length: int) -> list[Span]:
        ends = [position + 1 for position in range(length) if self.names[tags[position]] in "ES"]
        return [Span(start, end, "") for start, end in pairwise([0, *ends])]

    def allowed(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        opens, closes = (np.array([name in kinds for name in self.names]) for kinds in ("BS", "ES"))
        return opens, closes[:, None] == opens, closes


@dataclass(frozen=True)
class TokenTags(Names):
    """A tag for each token, which any other may follow."""

    @property
    def labels(self) -> list[str]:
        return self.names

    def encode(self, spans: Iterable[Span], length: int) -> np.ndarray:
        """An unknown tag is taken for the first. Only the dev loss sees that: the scores count it as an error."""
        return np.array([self.rows.get(span.label, 0) for span in spans], np.int32)

    def decode(self, tags: Sequence[int] | np.ndarray, length: int) -> list[Span]:
        return [Span(position, position + 1, self.names[tags[position]]) for position in range(length)]

    def allowed(self) -> None:
        return None


T = TypeVar("T", bound=Tags | BoundaryTags | TokenTags, default=Any)


class TaggerCodecs(WordCodecs, Generic[T]):
    tags: T
