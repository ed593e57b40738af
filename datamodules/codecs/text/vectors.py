"""Words to the rows of a pretrained table."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import regex

from rnnsuite.datamodules.codecs.vocabulary import Names
from rnnsuite.datamodules.unicode import normalised

_MOST_PIECES = 6
_LONGEST_WORD = 40
# BERT parts words at every mark, and Chinese at every character.
_PARTS = regex.compile(r"[[\p{L}\p{N}\p{M}]--\p{Han}]+|\S", regex.V1)
_ACCENTS = regex.compile(r"\p{Mn}")
_PLAIN = str.maketrans("‘’“”", "''\"\"")


@dataclass(frozen=True)
class Vectors(Names):
    """The names of a table that is `size` wide. Row 0 is padding, and all that an unknown word gets."""

    size: int
    in_pieces: bool

    def encode(self, words: Iterable[str]) -> np.ndarray:
        """(words, pieces) rows, padded with zeros."""
        found = list(map(self.rows_of, words))
        rows = np.zeros((len(found), max([1, *map(len, found)])), np.int32)
        for row, pieces in zip(rows, found, strict=True):
            row[: len(pieces)] = pieces
        return rows

    @cached_property
    def rows_of(self) -> Callable[[str], list[int]]:
        return lru_cache(maxsize=1 << 16)(self._rows_of)

    def _rows_of(self, word: str) -> list[int]:
        word = normalised("NFC", word[:_LONGEST_WORD]).translate(_PLAIN)
        parts = _PARTS.findall(word) if self.in_pieces else [word]
        return [row for part in parts for row in self._in_best_case(part)][:_MOST_PIECES]

    def _in_best_case(self, word: str) -> list[int]:
        """A cased table would spell out a headline's LONDON, so the form with the fewest pieces is taken."""
        bare = _ACCENTS.sub("", normalised("NFD", word.lower()))
        forms = dict.fromkeys([word, word.capitalize(), word.lower(), bare])
        return min(filter(None, map(self._longest_first, forms)), key=len, default=[])

    def _longest_first(self, word: str) -> list[int]:
        """Word pieces as BERT matches them; none where some part has no piece."""
        if word in self or not self.in_pieces:
            return [self.rows[word]] if word in self else []
        rows, start = [], 0
        while start < len(word):
            mark = "##" if start else ""
            end = next((end for end in range(len(word), start, -1) if mark + word[start:end] in self), None)
            if end is None:
                return []
            rows.append(self.rows[mark + word[start:end]])
            start = end
        return rows

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "rows_of"}
