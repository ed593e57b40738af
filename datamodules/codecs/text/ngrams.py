"""A text as the TF-IDF of its n-grams of words and of characters."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from typing import Self

import numpy as np

from rnnsuite.datamodules.codecs.text.words import has_unspaced, is_unspaced
from rnnsuite.datamodules.codecs.vocabulary import Names
from rnnsuite.datamodules.pipeline.batches import Batch

Texts = Sequence[Sequence[str]]
# What the name of an n-gram of characters starts with. No token holds it.
_MARK = "\t"
_LONGEST_WORD = 40
# From this many texts on, the n-grams that only one of them has no longer pay for their room.
_MANY_TEXTS = 2000


@dataclass(frozen=True)
class Ngrams(Names):
    """`idf` holds each name's inverse document frequency, as float32."""

    idf: bytes

    @classmethod
    def fit(cls, texts: Iterable[Sequence[str]], base: "Ngrams | None", most: int) -> Self:
        """What `base` knew keeps its row and its weight. At most `most` new names follow, commonest first."""
        counts: Counter[str] = Counter()
        total = 0
        for total, tokens in enumerate(texts, 1):  # noqa: B007
            # A dict keeps the order, which a set would leave to each process's hashes.
            counts.update(dict.fromkeys(chain(tokens, _phrases(tokens), *map(_spellings, tokens))).keys())
        known, least = base or cls([], b""), 1 + (total >= _MANY_TEXTS)
        new = [(name, n) for name, n in counts.most_common() if n >= least and name not in known][:most]
        idf = 1 + np.log((1 + total) / (1 + np.array([n for _, n in new])))
        return cls([*known.names, *(name for name, _ in new)], known.idf + idf.astype("<f4").tobytes())

    def entries(self, texts: Texts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The (text, row, value) of each known n-gram, in order. A text's words have a norm of 1, as have its parts."""
        rows, found = self.rows, []
        for tokens in texts:
            phrases = [rows[phrase] for phrase in _phrases(tokens) if phrase in rows]
            found.append(b"".join(map(self._rows_of, tokens)) + np.array(phrases, np.int32).tobytes())
        numbers = np.repeat(np.arange(len(texts)), [len(each) // 4 for each in found])
        keys, times = np.unique(numbers * len(self) + np.frombuffer(b"".join(found), np.int32), return_counts=True)
        text, row = np.divmod(keys, len(self))
        values = (1 + np.log(times)) * np.frombuffer(self.idf, "<f4")[row]
        part = 2 * text + self._is_spelling[row]
        return text, row, (values / np.sqrt(np.bincount(part, values**2))[part]).astype(np.float32)

    def encode(self, texts: Texts) -> Batch:
        """`ngrams`: (texts, n) rows, and `tfidf`: their values. Both are padded with zeros."""
        text, row, values = self.entries(texts)
        counts = np.bincount(text, minlength=len(texts))
        filled = np.arange(max(1, counts.max())) < counts[:, None]
        ngrams, tfidf = np.zeros(filled.shape, np.int64), np.zeros(filled.shape, np.float32)
        ngrams[filled], tfidf[filled] = row, values
        return {"ngrams": ngrams, "tfidf": tfidf}

    @cached_property
    def _rows_of(self) -> Callable[[str], bytes]:
        """A token's own rows. As bytes, they are several times quicker to join than as arrays."""

        def rows_of(token: str) -> bytes:
            return np.array([self.rows[n] for n in (token, *_spellings(token)) if n in self.rows], np.int32).tobytes()

        return lru_cache(maxsize=1 << 16)(rows_of)

    @cached_property
    def _is_spelling(self) -> np.ndarray:
        return np.array([name.startswith(_MARK) for name in self.names])

    def __getstate__(self) -> dict[str, object]:
        return {"names": self.names, "idf": self.idf}


def _phrases(tokens: Sequence[str]) -> list[str]:
    """Pairs of tokens. Where each character is a token, as in Chinese, words can be longer, so triples too."""
    phrases = [f"{one} {other}" for one, other in pairwise(tokens)]
    if has_unspaced("".join(tokens)):
        phrases += [f"{pair} {last}" for pair, last in zip(phrases, tokens[2:], strict=False) if is_unspaced(last)]
    return phrases


@lru_cache(maxsize=1 << 14)
def _spellings(token: str) -> tuple[str, ...]:
    """Runs of two to five characters, in which a space stands for the token's edge."""
    word = f" {token[:_LONGEST_WORD]} "
    return tuple(_MARK + word[start : start + n] for n in range(2, 6) for start in range(len(word) - n + 1))
