"""Word dropout by frequency: training must meet unknown words about as often as prediction will."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from rnnsuite.datamodules.codecs.vocabulary import UNKNOWN

_TEXTS_AT_ONCE = 500


class RareWordDropout:
    """Hides a word seen n times with probability strength / (strength + n) (Kiperwasser and Goldberg 2016)."""

    def __init__(self, texts: Iterable[np.ndarray], vocabulary_size: int, strength: float) -> None:
        counts, texts = np.zeros(vocabulary_size), iter(texts)
        while some := list(islice(texts, _TEXTS_AT_ONCE)):
            counts += np.bincount(np.concatenate(some), minlength=vocabulary_size)
        self.probs = strength / (strength + np.maximum(counts, 1))

    def __call__(self, words: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return np.where(rng.random(words.shape) < self.probs[words], UNKNOWN, words)
