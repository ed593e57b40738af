"""Words as their characters, for lists such as spellings with their sounds or words with their inflected forms."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Self

import numpy as np

from rnnsuite.datamodules.codecs.text.pieces import END, FIRST
from rnnsuite.datamodules.codecs.text.words import SENTENCE_ENDS, characters_of, split_words
from rnnsuite.datamodules.unicode import normalised

Pairs = Sequence[tuple[str, str]]
_MARKS = ["<pad>", "<unk>", "<s>", "</s>"]
_BYTES = {f"<0x{byte:02X}>": bytes([byte]) for byte in range(256)}
# A part keeps the separator before it.
_PART = re.compile(r"[\s;|,]?[^\s;|,]+|[\s;|,]")
_MOST_SYMBOLS, _SYMBOL_LENGTH = 300, 2.5
_LEAST_TAG_SHARE, _LEAST_TAG_USES = 0.005, 3
_MOST_WORDS, _SHARE_OF_A_LIST = 3, 0.8


@dataclass(frozen=True)
class Characters:
    """It has the methods of `Pieces`. `wholes` are the parts that are one token, such as the phone ɑ̃ or the tag PST.

    Letters are parted from their accents, and Korean syllables into letters, so that a rare one is made of common
    ones. A character that training never saw is spelled in bytes.
    """

    names: list[str]
    wholes: list[str]

    @classmethod
    def fit(cls, pairs: Pairs, base: tuple[Self, Self] | None = None) -> tuple[Self, Self]:
        """For the sources and for the targets, with the same `names`. A base's `wholes` stay as they are."""
        sources, targets = zip(*pairs, strict=True)
        source, target = base or (cls([], _symbols(sources) or _tags(pairs)), cls([], _symbols(targets)))
        used = Counter(name for side, texts in ((source, sources), (target, targets)) for name in side._split(*texts))
        names = list(dict.fromkeys([*_MARKS, *_BYTES, *source.names, *(name for name, _ in used.most_common())]))
        return replace(source, names=names), replace(target, names=names)

    def __len__(self) -> int:
        return len(self.names)

    def encode(self, text: str, first: bool = False) -> np.ndarray:
        """(tokens,) ids that close with END, and open with FIRST if asked to."""
        ids = [row for name in self._split(text) for row in self._rows_of(name)]
        return np.array([FIRST] * first + ids + [END], np.int32)

    def decode(self, ids: Iterable[int]) -> str:
        names = (self.names[row] for row in ids if row > END)
        text = b"".join(_BYTES.get(name) or name.encode() for name in names).decode(errors="replace")
        return normalised("NFC", text.removeprefix(" "))

    def shown(self, ids: Iterable[int]) -> list[str]:
        """Each token as a plot labels it."""
        return [self.names[row] for row in ids]

    def _split(self, *texts: str) -> Iterable[str]:
        parts = (part for text in texts for part in _parts(text))
        return (name for part in parts for name in ([part] if part in self._wholes else part))

    def _rows_of(self, name: str) -> list[int]:
        if name in self._rows:
            return [self._rows[name]]
        # Half of a surrogate pair has no UTF-8 form.
        return [len(_MARKS) + byte for byte in name.encode(errors="replace")]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names) if row >= len(_MARKS) + len(_BYTES)}

    @cached_property
    def _wholes(self) -> frozenset[str]:
        return frozenset(self.wholes)


def are_words(pairs: Pairs) -> bool:
    """Whether nearly every source is a word or a name, beside any tags. Where it is phones, the target must be."""
    sources, targets = zip(*pairs, strict=True)
    if fmean(text[-1:] in SENTENCE_ENDS for text in sources) > 0.5:
        return False
    if _symbols(sources):
        return bool(_symbols(targets)) or _are_short(targets, [])
    return _are_short(sources, _tags(pairs))


def _are_short(texts: Sequence[str], tags: Sequence[str]) -> bool:
    known = set(tags)
    words = (split_words("".join(part for part in _parts(text) if part not in known)) for text in texts)
    return fmean(1 <= len(each) <= _MOST_WORDS for each in words) >= _SHARE_OF_A_LIST


def _parts(text: str) -> list[str]:
    return _PART.findall(normalised("NFD", f" {text}"))


def _symbols(texts: Sequence[str]) -> list[str]:
    """All the parts, where the texts are rows of short symbols as phones are. Otherwise none."""
    uses = Counter(part for text in texts for part in _parts(text))
    length = sum(len(characters_of(part)) * n for part, n in uses.items()) / uses.total()
    are_symbols = length < _SYMBOL_LENGTH and uses.total() > 2 * len(texts) and len(uses) <= _MOST_SYMBOLS
    return sorted(uses) if are_symbols else []


def _tags(pairs: Pairs) -> list[str]:
    """The parts that many sources have beside others. A word is common in a table of forms, but shows in them."""
    uses: Counter[str] = Counter()
    as_a_word: Counter[str] = Counter()
    for source, target in pairs:
        parts, written = _parts(source), normalised("NFD", target)
        uses.update(set(parts))
        as_a_word.update({part for part in parts if len(parts) == 1 or (part[2:] and part[1:4] in written)})
    least = max(_LEAST_TAG_USES, _LEAST_TAG_SHARE * len(pairs))
    return sorted(part for part, n in uses.items() if n >= least and as_a_word[part] < n / 4)
