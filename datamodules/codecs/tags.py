"""Entities to BIOES tags and back. Marking both ends makes a span's probability that of its tags."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from rnnsuite.datamodules.codecs.vocabulary import Names
from rnnsuite.datamodules.formats.records import Span

OUTSIDE = 0


@dataclass(frozen=True)
class Tags(Names):
    """`rehearsed` are the types that the last run learned from its base's predictions, not from its data."""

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

    def decode(self, tags: Sequence[int] | np.ndarray) -> list[Span]:
        """The entities in a legal sequence of tags."""
        spans, start = [], 0
        for position in np.flatnonzero(tags).tolist():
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
