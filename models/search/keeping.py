"""Leading a decoder to write some of its source's tokens, and no more often than the source has them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rnnsuite.models.search.autoregressive import Decoder


class Wanted(NamedTuple):
    """How many `times` a token is to be written, and the `cost` in nats of each one too few or too many."""

    times: int
    cost: float


class _State(NamedTuple):
    """Beside the decoder's own. tokens, costs: (items, 1, wanted). left: (items, beams, wanted)."""

    inner: Any
    tokens: np.ndarray
    costs: np.ndarray
    left: np.ndarray
    has_begun: bool


@dataclass(frozen=True)
class Keeping:
    """A `Decoder` whose hypotheses pay for what they miss of each item's `wanted` tokens.

    All is charged at the first step and paid back token by token, so a beam that has kept a word is not pruned for it.
    """

    decoder: Decoder
    wanted: Sequence[Mapping[int, Wanted]]

    def start(self) -> _State:
        table = np.zeros((3, len(self.wanted), 1, max(map(len, self.wanted))), np.float32)
        for item, own in enumerate(self.wanted):
            for at, (token, (times, cost)) in enumerate(own.items()):
                table[:, item, 0, at] = token, cost, times
        return _State(self.decoder.start(), table[0].astype(int), table[1], table[2], False)

    def step(self, tokens: np.ndarray, state: _State) -> tuple[np.ndarray, _State]:
        scores, inner = self.decoder.step(tokens, state.inner)
        left = state.left - (state.tokens == tokens[:, :, None])
        if not state.has_begun:
            scores -= (state.costs * left).sum(axis=2, keepdims=True)
        items, beams, _ = np.indices(left.shape, sparse=True)
        scores[items, beams, state.tokens] += np.where(left > 0, state.costs, -state.costs)
        return scores, _State(inner, state.tokens, state.costs, left, True)

    def reorder(self, state: _State, items: np.ndarray, beams: np.ndarray) -> _State:
        inner = self.decoder.reorder(state.inner, items, beams)
        return _State(inner, state.tokens[items], state.costs[items], state.left[items[:, None], beams], True)
