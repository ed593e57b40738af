"""Keeping a decoder from writing a token or a phrase over and over."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rnnsuite.models.search.autoregressive import Decoder

LONGEST_PHRASE = 32


def repeats_in(tokens: np.ndarray) -> np.ndarray:
    """(LONGEST_PHRASE,): for each length from 1, the most times that a phrase of that length stands in a row."""
    repeats = np.ones(LONGEST_PHRASE, int)
    for length in range(1, min(LONGEST_PHRASE, len(tokens) // 2) + 1):
        if (same := tokens[length:] == tokens[:-length]).any():
            breaks = np.flatnonzero(np.concatenate([[True], ~same, [True]]))
            repeats[length - 1] += (np.diff(breaks).max() - 1) // length
    return repeats


class _State(NamedTuple):
    """Beside the decoder's own: (items, beams, LONGEST_PHRASE) each, but `most` has one beam."""

    inner: Any
    latest: np.ndarray  # the tokens written, the last one first
    runs: np.ndarray  # for each length, how many tokens in a row have been the one that far back
    most: np.ndarray  # the longest run that is allowed


@dataclass(frozen=True)
class WithoutLoops:
    """A `Decoder` that writes no phrase more often in a row than `repeats` allow: for each item, as `repeats_in`."""

    decoder: Decoder
    repeats: Sequence[np.ndarray]

    def start(self) -> _State:
        most = np.array(self.repeats)[:, None] * np.arange(1, LONGEST_PHRASE + 1) - 1
        return _State(self.decoder.start(), np.full(most.shape, -1), np.zeros(most.shape, int), most)

    def step(self, tokens: np.ndarray, state: _State) -> tuple[np.ndarray, _State]:
        scores, inner = self.decoder.step(tokens, state.inner)
        runs = (state.runs + 1) * (state.latest == tokens[:, :, None])
        latest = np.concatenate([tokens[:, :, None], state.latest[:, :, :-1]], axis=2)
        full = runs >= state.most
        items, beams, _ = full.nonzero()
        scores[items, beams, latest[full]] = -np.inf
        return scores, _State(inner, latest, runs, state.most)

    def reorder(self, state: _State, items: np.ndarray, beams: np.ndarray) -> _State:
        kept = items[:, None], beams
        inner = self.decoder.reorder(state.inner, items, beams)
        return _State(inner, state.latest[kept], state.runs[kept], state.most[items])
