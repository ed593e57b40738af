"""A text as a language model's characters, words or subwords, and back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypedDict

import numpy as np
import regex

from rnnsuite.datamodules.codecs.text.pieces import END, FIRST, Pieces
from rnnsuite.datamodules.codecs.text.words import is_unspaced, split_words
from rnnsuite.datamodules.codecs.vocabulary import Vocabulary
from rnnsuite.datamodules.pipeline.holdout import sample_of
from rnnsuite.datamodules.unicode import normalised

_SPECIAL = ["<pad>", "<unk>", "<s>", "</s>"]
_MOST_WORDS = 20_000
_ATTACHED = regex.compile(r"\w[,;?!。，](?!\d)")
_CLOSING = regex.compile(r"[.,;:!?%)\]”’。，！？、]+|n['’]t|['’](s|re|ve|ll|d|m)")
_BYTE = regex.compile(r"<0x(..)>")


@dataclass(frozen=True)
class Units:
    """A line break is a token. `documents` says that the texts were whole ones, each closed by END.

    Words are `spaced` where the texts had spaces round their punctuation, and so are split at spaces alone.
    """

    kind: str
    documents: bool
    symbols: list[str]
    spaced: bool = False
    model: bytes | None = None

    @classmethod
    def fit(cls, texts: Sequence[str], kind: str, documents: bool, size: int | None, base: Self | None) -> Self:
        if kind == "subwords":
            lines = [line for text in texts for line in text.split("\n") if line]
            return cls(
                kind, documents, [], model=Pieces.fit(sample_of(lines), size, base._pieces if base else None).model
            )
        sample = " ".join(texts[:1000])
        spaced = len(_ATTACHED.findall(sample)) < 0.005 * len(sample.split())
        units = replace(base, documents=documents) if base else cls(kind, documents, _SPECIAL, spaced)
        tokens = (token for text in texts for token in units._split(text))
        most = size or (_MOST_WORDS if kind == "words" else None)
        return replace(units, symbols=Vocabulary.fit(tokens, units._vocabulary, most=most).names)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def names(self) -> list[str]:
        return self._pieces.names if self.model else self.symbols

    @cached_property
    def start(self) -> int:
        """What is read before a text. Running text has only one beginning, so a line's serves for it."""
        newline = "<0x0A>" if self.model else "\n"
        return self.names.index(newline) if not self.documents and newline in self.names else FIRST

    @property
    def end(self) -> int:
        """What closes a sentence that stands alone."""
        return END if self.documents else self.start

    def encode(self, text: str) -> np.ndarray:
        """(tokens,) ids, with nothing added."""
        if not self.model:
            return self._vocabulary.encode(self._split(text))
        # Each line's first piece stands for a space, which a part of a long line has already ended with.
        lines = text.removesuffix(" ").split("\n")
        newline = self._pieces.names.index("<0x0A>")
        return np.array([row for line in lines for row in [*self._pieces.encode(line)[:-1], newline]][:-1], np.int32)

    def spell(self, before: int, row: int) -> bytes:
        """A token in UTF-8, with the space that it needs after the token `before`. It may be part of a character."""
        name, previous = self.names[row], self.names[before]
        opens_line = before == FIRST or previous in ("\n", "<0x0A>")
        if self.model:
            text = name.replace("▁", " ")
            byte = _BYTE.fullmatch(name)
            return bytes.fromhex(byte[1]) if byte else (text.removeprefix(" ") if opens_line else text).encode()
        tight = not self.spaced and (_CLOSING.fullmatch(name) or previous in "([“" or is_unspaced(name))
        return (name if self.kind == "characters" or opens_line or name == "\n" or tight else f" {name}").encode()

    def _split(self, text: str) -> Iterable[str]:
        text = normalised("NFC", text)
        if self.kind == "characters":
            return text
        split = str.split if self.spaced else split_words
        return [word for line in text.split("\n") for word in [*split(line), "\n"]][:-1]

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.symbols)

    @cached_property
    def _pieces(self) -> Pieces:
        assert self.model
        return Pieces(self.model)


class LmCodecs(TypedDict):
    units: Units
