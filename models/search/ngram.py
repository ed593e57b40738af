"""The n-gram language model with interpolated, modified Kneser-Ney smoothing (Chen and Goodman 1998), in numpy."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

# What stands before a sequence's first token.
START = -1
_MIXER = 0x9E3779B97F4A7C15


def ngrams_of(sequences: Iterable[np.ndarray], order: int) -> np.ndarray:
    """(tokens, order): each token of each sequence, after those before it."""
    padded = (np.concatenate([np.full(order - 1, START), each]).astype(np.int32) for each in sequences if len(each))
    return np.concatenate([sliding_window_view(each, order) for each in padded])


class _Level(NamedTuple):
    """The grams of one length, by sorted key: the mass that each keeps, and that each context passes on."""

    grams: np.ndarray
    kept: np.ndarray
    contexts: np.ndarray
    passed: np.ndarray


class KneserNey:
    """grams: (n, order) ids below `size`, which may repeat. counts: (n,), 1 each by default."""

    def __init__(self, grams: np.ndarray, size: int, counts: np.ndarray | None = None) -> None:
        self.size, self.order = size, grams.shape[1]
        self._levels: list[_Level] = []
        counts = np.ones(len(grams)) if counts is None else counts
        for _ in range(self.order):
            keys, first, rows = np.unique(_keys(grams), return_index=True, return_inverse=True)
            grams, counts = grams[first], np.bincount(rows, counts)
            contexts, context = np.unique(_keys(grams[:, :-1]), return_inverse=True)
            discounts, totals = _discounts(counts), np.bincount(context, counts)
            kept, passed = (counts - discounts) / totals[context], np.bincount(context, discounts) / totals
            self._levels.insert(0, _Level(keys, kept, contexts, passed))
            # A shorter gram counts the tokens that it follows. At a sequence's start there are none to count.
            grams = grams[:, 1:]
            counts = np.where((grams[:, :1] == START).any(axis=1), counts, 1)

    def log_probs(self, grams: np.ndarray) -> np.ndarray:
        """(n,): the log-probability of each gram's last token, after the others. grams: (n, order)."""
        probs = np.full(len(grams), 1 / self.size)
        for length, level in enumerate(self._levels, 1):
            kept = _looked_up(level.grams, level.kept, _keys(grams[:, -length:]), 0)
            probs = kept + probs * _looked_up(level.contexts, level.passed, _keys(grams[:, -length:-1]), 1)
        return np.log(probs)

    def after(self, context: tuple[int, ...]) -> np.ndarray:
        """(size,): the log-probability of each token after the start of a sequence, or its last `order - 1` tokens."""
        # A search asks this for every prefix. Hashing the context once, in Python, is far quicker than `log_probs`.
        context, tokens = (*[START] * self.order, *context), np.arange(2, self.size + 2, dtype=np.uint64)
        probs = np.full(self.size, 1 / self.size)
        for length, level in enumerate(self._levels):
            key = 0
            for token in context[len(context) - length :]:
                key = _mixed(key + token + 2)
            place = level.contexts.searchsorted(np.uint64(key))
            if place == len(level.contexts) or level.contexts[place] != key:
                break
            probs = (
                _looked_up(level.grams, level.kept, _mixed(tokens + np.uint64(key)), 0) + probs * level.passed[place]
            )
        return np.log(probs)


def _discounts(counts: np.ndarray) -> np.ndarray:
    """What each gram gives up: one amount for a count of 1, one for 2, and one for more (their equation 26)."""
    capped = np.minimum(counts, 3).astype(int)
    having = np.array([max(1, np.count_nonzero(counts == count)) for count in range(1, 5)])
    ranks = np.arange(1, 4)
    amounts = ranks - (ranks + 1) * having[0] / (having[0] + 2 * having[1]) * having[1:] / having[:-1]
    # On little data, the estimate can leave its range.
    return amounts.clip(0.1, ranks - 0.05)[capped - 1]


def _keys(grams: np.ndarray) -> np.ndarray:
    """(n,) hashes of 64 bits: too many for two grams of a corpus to share one."""
    keys = np.zeros(len(grams), np.uint64)
    for column in (grams + 2).astype(np.uint64).T:
        keys = _mixed(keys + column)
    return keys


def _mixed(keys: Any) -> Any:
    """For an int, or an array of uint64."""
    keys = keys * _MIXER & (2**64 - 1)
    return keys ^ keys >> 29


def _looked_up(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray, otherwise: float) -> np.ndarray:
    places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, values[places], otherwise)
