"""Perplexity, and the n-gram baseline that stands beside it."""

import math
from collections.abc import Sequence

import numpy as np

from rnnsuite.datamodules.codecs.vocabulary import UNKNOWN
from rnnsuite.models.search.ngram import KneserNey, ngrams_of

# The n-gram's tables take some hundred bytes a token.
_MOST_TOKENS = 5_000_000


def perplexity(nats: float, tokens: float) -> float:
    return math.exp(min(nats / max(tokens, 1), 700))


def ngram_baseline(train: Sequence[np.ndarray], texts: Sequence[np.ndarray], size: int) -> tuple[str, float]:
    """Texts are arrays of ids below `size`. With no `train`, each half of the texts is the other's training data."""
    # With few symbols, such as letters, a context must be longer to say as much.
    order = 7 if size < 500 else 5
    grams = ngrams_of(texts, order)
    if train:
        folds, fitted_to = [(ngrams_of(train, order)[-_MOST_TOKENS:], grams)], "the training data"
    else:
        halves = np.array_split(grams, 2) if len(grams) > 1 else [grams, grams]
        folds, fitted_to = [(halves[0], halves[1]), (halves[1], halves[0])], "each half of this text, for the other"
    nats = -sum(KneserNey(_with_unknowns(fit), size).log_probs(scored).sum() for fit, scored in folds)
    return f"a Kneser-Ney {order}-gram of {fitted_to}", perplexity(nats, sum(len(scored) for _, scored in folds))


def _with_unknowns(grams: np.ndarray) -> np.ndarray:
    """Where no token is unknown, half of those seen once also count as that, as in a network's training."""
    counts = np.bincount(grams[:, -1], minlength=UNKNOWN + 1)
    rare = np.flatnonzero(counts == 1)[::2]
    hidden = grams[np.isin(grams[:, -1], rare) & (counts[UNKNOWN] == 0)]
    hidden[:, -1] = UNKNOWN
    return np.concatenate([grams, hidden])
