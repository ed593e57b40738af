"""Our tokens through a transformer, which has pieces of its own. The two are matched by their places in the text.

A text comes as `Spaced` tokens, each with any space before it, so that joining them gives what the transformer reads.
"""

import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rnnsuite.datamodules.codecs.encoder import PretrainedEncoder
from rnnsuite.datamodules.codecs.text.words import fold, has_unspaced, word_offsets
from rnnsuite.datamodules.pipeline.batches import by_length
from rnnsuite.datamodules.unicode import normalised

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Spaced = Sequence[str]
# From `ids` and `mask`, each (batch, pieces), to (batch, pieces, width).
Read = Callable[..., np.ndarray]
# How many are encoded between two writes to the cache.
TOKENS_AT_ONCE = 8192
# In pieces. Attention costs the square of a window, and sentence encoders were trained on none longer.
_WINDOW = 256
_WINDOWS_AT_ONCE, _PIECES_AT_ONCE = 64, 2048
_SURROGATE = re.compile("[\ud800-\udfff]")
_LARGEST_HALF = float(np.finfo(np.float16).max)


class PieceOutputs(NamedTuple):
    """values: (pieces, width). Token `t` overlaps the pieces `first[t]:stop[t]`."""

    values: np.ndarray
    first: np.ndarray
    stop: np.ndarray


@dataclass(frozen=True)
class TextEncoder(PretrainedEncoder):
    """`name` is `hf:NAME` or a folder's name. The tokeniser is kept whole, so that an export needs nothing else."""

    revision: str | None
    size: int
    tokenizer: bytes = field(repr=False)
    padding: int
    most_pieces: int

    def encode(self, texts: Sequence[Spaced], read: Read) -> list[np.ndarray]:
        """For each text (tokens, size), in half precision as the cache holds them.

        A token gets the sum of its pieces, so the mean over a text is still the one that a sentence encoder learned.
        """
        encoded = []
        for values, first, stop in self.outputs(texts, read):
            totals = np.zeros((len(values) + 1, self.size), np.float32)
            np.cumsum(values, axis=0, out=totals[1:])
            encoded.append((totals[stop] - totals[first]).clip(-_LARGEST_HALF, _LARGEST_HALF).astype(np.float16))
        return encoded

    def outputs(self, texts: Sequence[Spaced], read: Read) -> list[PieceOutputs]:
        """What `read` gives for every piece. A long text goes through in overlapping windows."""
        texts = [[normalised("NFC", token) for token in tokens] for tokens in texts]
        joined = [_SURROGATE.sub("\ufffd", "".join(tokens)) for tokens in texts]
        found = [self._splitter.encode(text, add_special_tokens=False) for text in joined]
        ids = [each.ids for each in found]
        before, after = self._frame
        windows = [(text, *each) for text, pieces in enumerate(ids) for each in self._windows(len(pieces))]
        values = [np.zeros((len(pieces), self.size), np.float32) for pieces in ids]
        for batch in by_length([len(seen) for _, seen, _ in windows], _WINDOWS_AT_ONCE, _PIECES_AT_ONCE):
            chosen = [windows[index] for index in batch]
            rows = [[*before, *ids[text][seen.start : seen.stop], *after] for text, seen, _ in chosen]
            mask = np.arange(len(rows[-1])) < np.array([len(row) for row in rows])[:, None]
            padded = np.full(mask.shape, self.padding, np.int64)
            padded[mask] = np.concatenate(rows)
            for (text, seen, kept), output in zip(chosen, read(ids=padded, mask=mask.astype(np.int64)), strict=True):
                values[text][kept.start : kept.stop] = output[len(before) + kept.start - seen.start :][: len(kept)]
        return [
            PieceOutputs(own, *_overlaps(tokens, pieces.offsets))
            for own, tokens, pieces in zip(values, texts, found, strict=True)
        ]

    def _windows(self, pieces: int) -> Iterator[tuple[range, range]]:
        """The pieces that each window sees, and those of them whose outputs are kept."""
        room = min(_WINDOW, self.most_pieces) - sum(map(len, self._frame))
        context = room // 8
        step = room if pieces <= room else room - 2 * context
        for start in range(0, pieces, step):
            first = max(0, min(start - context, pieces - room))
            yield range(first, min(pieces, first + room)), range(start, min(pieces, start + step))

    @cached_property
    def _splitter(self) -> "Tokenizer":
        from tokenizers import Tokenizer

        splitter = Tokenizer.from_buffer(zlib.decompress(self.tokenizer))
        splitter.no_padding()
        splitter.no_truncation()
        splitter.encode_special_tokens = True  # A "[SEP]" that a user has typed is text.
        return splitter

    @cached_property
    def _frame(self) -> tuple[list[int], list[int]]:
        """The ids that stand before and after a text."""
        framed = self._splitter.encode("a")
        own = [at for at, sequence in enumerate(framed.sequence_ids) if sequence is not None]
        return framed.ids[: own[0]], framed.ids[own[-1] + 1 :]

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_splitter"}


def spaced_words(tokens: Sequence[str]) -> list[str]:
    """For tokens whose own spaces are not known: one stands between words, but not in a script that has none."""
    pairs = pairwise(["", *tokens])
    return [now if not before or has_unspaced(before[-1] + now[:1]) else f" {now}" for before, now in pairs]


def spaced_text(text: str) -> list[str]:
    """The tokens of `folded_words`, with the text's own spaces and, where folding keeps their places, capitals."""
    folded, written = fold(text), normalised("NFC", text)
    written = written if len(written) == len(folded) else folded
    offsets = word_offsets(folded)
    return [
        " " * (0 < before < start) + written[start:end] for (_, before), (start, end) in pairwise([(0, 0), *offsets])
    ]


def _overlaps(tokens: Spaced, offsets: list[tuple[int, int]]) -> tuple[np.ndarray, np.ndarray]:
    ends = np.cumsum([len(token) for token in tokens])
    starts = ends - [len(token.lstrip()) for token in tokens]
    piece_starts, piece_ends = np.array(offsets, np.int64).reshape(-1, 2).T
    first = np.searchsorted(piece_ends, starts, side="right")
    return first, np.maximum(first, np.searchsorted(piece_starts, ends))
