"""Names to rows of a table: words, characters and labels."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Self

import numpy as np

PAD, UNKNOWN = 0, 1
NO_LABEL = -1


@dataclass(frozen=True)
class Names:
    names: list[str]

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, name: object) -> bool:
        return name in self.rows

    @cached_property
    def rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names)}


@dataclass(frozen=True)
class Vocabulary(Names):
    """Tokens, after a row for padding and one for whatever was never seen."""

    @classmethod
    def fit(cls, tokens: Iterable[str], base: Names | None = None, min_count: int = 1, most: int | None = None) -> Self:
        """What `base` knew keeps its row. At most `most` new tokens follow, commonest first.

        `tokens` may be a Counter.
        """
        names = dict.fromkeys(base.names if base else ["<pad>", "<unk>"])
        new = [name for name, n in Counter(tokens).most_common() if n >= min_count and name not in names]
        return cls([*names, *new[:most]])

    def encode(self, tokens: Iterable[str]) -> np.ndarray:
        """(tokens,) rows."""
        return np.fromiter(map(self.rows.get, tokens, repeat(UNKNOWN)), np.int32)

    def decode(self, rows: Iterable[int]) -> list[str]:
        return [self.names[row] for row in rows]


@dataclass(frozen=True)
class Labels(Names):
    """Classes, with how many training examples each had."""

    counts: list[int]
    multi_label: bool = False

    @property
    def labels(self) -> list[str]:
        return self.names

    def encode(self, labels: tuple[str, ...]) -> np.ndarray:
        """One row, which is NO_LABEL for an unknown label; or, for multi-label, (labels,) zeros and ones."""
        if self.multi_label:
            return np.array([name in labels for name in self.names], np.float32)
        return np.array(self.rows.get(labels[0], NO_LABEL) if labels else NO_LABEL, np.int32)
