"""Augmentation for a network that copies: what a source and its target share becomes something made up."""

import re
import string
from collections.abc import Sequence

import numpy as np

_NAME = re.compile(r"\b[^\W\d_]{3,}\b")
_NUMBER = re.compile(r"\d+")
_SHORT_PIECE, _LONGEST_NUMBER = 3, 7


class NameSwap:
    """A corpus has few names and numbers, which a network would learn by heart. `pieces` are a tokeniser's names."""

    def __init__(self, pieces: Sequence[str]) -> None:
        self._common_words = {name[1:] for name in pieces if name.startswith("▁") and name.islower()}
        self._syllables = sorted({bare for name in pieces if (bare := name.lstrip("▁").lower()).isalpha()})
        self._short = [name for name in self._syllables if len(name) <= _SHORT_PIECE]

    def shared(self, source: str, target: str) -> list[str]:
        """The names and numbers of the target that the source has too. There a name may end in a genitive's s."""
        names = (word for word in _NAME.findall(target) if word[0].isupper() and word.lower() not in self._common_words)
        found = [name for name in names if re.search(_pattern(name), source)]
        return list(dict.fromkeys(found + sorted(set(_NUMBER.findall(source)) & set(_NUMBER.findall(target)))))

    def swapped(self, source: str, target: str, rng: np.random.Generator) -> tuple[str, str]:
        new = {old: self._number(old, rng) if old.isdigit() else self._name(rng) for old in self.shared(source, target)}
        pattern = re.compile("|".join(map(_pattern, new)) or "(?!)")
        return pattern.sub(lambda old: new[old[0]], source), pattern.sub(lambda old: new[old[0]], target)

    def _name(self, rng: np.random.Generator) -> str:
        """Mostly one word or two. Now and then it is joined by a hyphen, or is a code such as KX-70."""
        kind = rng.random()
        if kind < 0.06:
            letters = "".join(rng.choice(list(string.ascii_uppercase), rng.integers(1, 5)))
            return letters + rng.choice(["", "-"]) + str(rng.integers(1000)) if kind < 0.03 else letters
        return ("-" if kind < 0.09 else " ").join(self._word(rng) for _ in range(2 if kind < 0.33 else 1))

    def _word(self, rng: np.random.Generator) -> str:
        pieces = self._short if self._short and rng.random() < 0.7 else self._syllables
        size = rng.integers(2, 5) if pieces is self._short else rng.integers(1, 3)
        return "".join(pieces[at] for at in rng.integers(len(pieces), size=size)).capitalize()

    def _number(self, old: str, rng: np.random.Generator) -> str:
        """Most keep their length, by which a year is told from an age."""
        if rng.random() < 0.75 and old[0] == "0":
            return "".join(map(str, rng.integers(10, size=len(old))))
        digits = min(len(old), _LONGEST_NUMBER) if rng.random() < 0.75 else rng.integers(1, _LONGEST_NUMBER + 1)
        return str(rng.integers(max(2, 10 ** (digits - 1)), 10**digits))


def _pattern(shared: str) -> str:
    return rf"(?<!\d){shared}(?!\d)" if shared.isdigit() else rf"\b{shared}(?=s?\b)"
