"""Word dropout by frequency: training must meet unknown words about as often as prediction will."""

from collections.abc import Iterable

import numpy as np

from rnnsuite.datamodules.codecs.vocabulary import UNKNOWN


class RareWordDropout:
    """Hides a word seen n times with probability strength / (strength + n) (Kiperwasser and Goldberg 2016)."""

    def __init__(self, texts: Iterable[np.ndarray], vocabulary_size: int, strength: float) -> None:
        counts = np.zeros(vocabulary_size, np.int64)
        for words in texts:
            np.add.at(counts, words, 1)
        self.probs = strength / (strength + np.maximum(counts, 1))

    def __call__(self, words: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        hidden = words.copy()
        hidden[rng.random(words.shape) < self.probs.take(words)] = UNKNOWN
        return hidden
