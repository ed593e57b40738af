"""How often each run of characters occurs in some transcripts."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

# Stands before a transcript, and after it.
EDGE = "\n"
_MOST_GRAMS = 200_000


@dataclass(frozen=True)
class NgramCounts:
    """`helps` is false where fine-tuning has found dev better without them. The search then leaves them out."""

    counts: dict[str, int]
    helps: bool = True

    @classmethod
    def fit(cls, texts: Iterable[str], order: int, base: Self | None = None) -> Self:
        """The commonest runs of `order` characters, counted on top of the base's."""
        counts = Counter({gram: n for gram, n in base.counts.items() if len(gram) == order} if base else {})
        for text in texts:
            edged = EDGE * (order - 1) + text + EDGE
            counts.update(edged[start : start + order] for start in range(len(text) + 1))
        return cls(dict(sorted(counts.most_common(_MOST_GRAMS))))
