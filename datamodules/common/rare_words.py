"""Word dropout by frequency: training must meet unknown words about as often as prediction will."""

from collections.abc import Iterable
from typing import Self

import numpy as np

from rnnsuite.datamodules.base import Examples
from rnnsuite.datamodules.codecs import Codecs
from rnnsuite.datamodules.codecs.vocabulary import UNKNOWN


class RareWordDropout:
    """Hides a word seen n times with probability strength / (strength + n) (Kiperwasser and Goldberg 2016)."""

    def __init__(self, texts: Iterable[np.ndarray], vocabulary_size: int, strength: float) -> None:
        counts = np.zeros(vocabulary_size)
        for words in texts:
            np.add.at(counts, words, 1)
        self.probs = strength / (strength + np.maximum(counts, 1))

    @classmethod
    def by_field(cls, examples: Examples, sizes: np.ndarray, codecs: Codecs, strength: float) -> dict[str, Self]:
        """For `words` and any `pairs`. Pairs make a text easy to learn by heart, so they are hidden more often."""
        return {
            name: cls((examples[index][name] for index in range(len(sizes))), len(codecs[name]), times * strength)
            for name, times in {"words": 1, "pairs": 2}.items()
            if name in codecs
        }

    def __call__(self, words: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return np.where(rng.random(words.shape) < self.probs[words], UNKNOWN, words)
