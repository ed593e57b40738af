"""Text to subword pieces and back, by sentencepiece. What has no piece is spelled in bytes, so nothing is lost."""

import io
import math
import struct
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypedDict

import numpy as np
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from rnnsuite.datamodules.codecs.vocabulary import PAD, UNKNOWN
from rnnsuite.datamodules.unicode import normalised
from rnnsuite.generics import TypeVar

FIRST, END = UNKNOWN + 1, UNKNOWN + 2
_FIXED = 4 + 256
_MOST_MERGES = 8000
# In characters. The trainer skips longer lines than some four thousand bytes.
_TRAINING_LINE = 1000
_USES_TO_ADD = 10
_LONGEST_PIECE = 16


@dataclass(frozen=True)
class Pieces:
    model: bytes

    @classmethod
    def fit(cls, texts: Sequence[str], size: int | None = None, base: Self | None = None) -> Self:
        """Byte-pair pieces for a `sample_of` the texts. `size` is a soft limit, and by default grows with the text."""
        characters = Counter("".join(texts))
        least = _FIXED + len(characters) + 1
        merges = min(_MOST_MERGES, round(2.6 * math.sqrt(characters.total())))
        lines = (
            text[start : start + _TRAINING_LINE] for text in texts for start in range(0, len(text), _TRAINING_LINE)
        )
        model = io.BytesIO()
        SentencePieceTrainer.train(
            sentence_iterator=lines,
            model_writer=model,
            model_type="bpe",
            vocab_size=max(least, size or least + merges),
            hard_vocab_limit=False,
            max_sentencepiece_length=_LONGEST_PIECE,
            byte_fallback=True,
            character_coverage=1.0,
            normalization_rule_name="identity",
            remove_extra_whitespaces=False,
            pad_id=PAD,
            unk_id=UNKNOWN,
            bos_id=FIRST,
            eos_id=END,
            num_threads=1,
            minloglevel=2,
        )
        fitted = cls(model.getvalue())
        return base._extended(fitted, texts) if base else fitted

    def __len__(self) -> int:
        return self._processor.get_piece_size()

    @cached_property
    def names(self) -> list[str]:
        return self._processor.id_to_piece(list(range(len(self))))

    def encode(self, text: str, first: bool = False) -> np.ndarray:
        """(pieces,) ids that close with END, and open with FIRST if asked to."""
        # Half of a surrogate pair has no UTF-8 form.
        ids = self._processor.encode(normalised("NFC", text).encode(errors="replace"))
        return np.array([FIRST] * first + ids + [END], np.int32)

    def decode(self, ids: Iterable[int]) -> str:
        return self._processor.decode(list(ids))

    def shown(self, ids: Iterable[int]) -> list[str]:
        """Each piece as a plot labels it."""
        return [self.names[row].replace("▁", " ") for row in ids]

    @cached_property
    def _processor(self) -> SentencePieceProcessor:
        return SentencePieceProcessor(model_proto=self.model)

    def _extended(self, fitted: Self, texts: Sequence[str]) -> Self:
        """These pieces, and after them the new characters of `fitted` and the merges that the texts use often.

        The added merges rank last, so text is first cut as the base cut it.
        """
        uses = Counter(row for text in texts for row in fitted.encode(text).tolist())
        names, known = fitted.names, set(self.names)
        last = max((row for row, n in uses.items() if n >= _USES_TO_ADD and len(names[row]) > 1), default=0)
        new = [name for row, name in enumerate(names) if name not in known and (len(name) == 1 or row <= last)]
        return type(self)(self.model + b"".join(_piece_field(name, -len(self) - n) for n, name in enumerate(new)))


class Seq2SeqCodecs(TypedDict):
    source: Pieces
    target: Pieces


S = TypeVar("S", bound=Seq2SeqCodecs, default=Any)


def fewest_pieces(text: str) -> int:
    """A bound that holds before any tokeniser is fitted, also for a text with no spaces."""
    return len(text) // _LONGEST_PIECE


def _piece_field(name: str, score: float) -> bytes:
    """One entry of the model's `pieces` as protocol buffers write it; appended to a model, it extends that list.

    A piece has at most 16 characters, so each length fits one byte.
    """
    entry = b"\x0a" + bytes([len(name.encode())]) + name.encode() + b"\x15" + struct.pack("<f", score)
    return b"\x0a" + bytes([len(entry)]) + entry
