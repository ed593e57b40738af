"""What the search knows of the language, beside what the network hears."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Protocol, runtime_checkable

import numpy as np

from rnnsuite.apps.common.loading.open import open_model
from rnnsuite.datamodules.codecs.speech.ngrams import EDGE, NgramCounts
from rnnsuite.datamodules.codecs.vocabulary import UNKNOWN, Vocabulary
from rnnsuite.errors import UsageError
from rnnsuite.models.search.ctc import BLANK
from rnnsuite.models.search.ngram import START, KneserNey


class NgramLanguageModel:
    """The model's own n-gram of characters, as the `language` of a `Fusion`."""

    def __init__(self, grams: NgramCounts, characters: Vocabulary) -> None:
        self._characters = characters
        self._model = KneserNey(self._rows(grams), len(characters), np.array(list(grams.counts.values())))
        self._context = self._model.order - 1
        self._after = lru_cache(maxsize=1 << 12)(self._model.after)

    def __call__(self, prefix: tuple[int, ...], symbol: int) -> float:
        return float(self._after(prefix[max(0, len(prefix) - self._context) :])[symbol])

    def log_prob(self, texts: Iterable[str]) -> float:
        grams = NgramCounts.fit(texts, self._model.order)
        return float(self._model.log_probs(self._rows(grams)) @ list(grams.counts.values()))

    def _rows(self, grams: NgramCounts) -> np.ndarray:
        known = self._characters.rows | {EDGE: START}
        rows = np.array([[known.get(each, UNKNOWN) for each in gram] for gram in grams.counts])
        rows[rows[:, -1] == START, -1] = BLANK
        return rows


class PrefixScorer(Protocol):
    def log_prob(self, text: str, ended: bool, /) -> float: ...


@runtime_checkable
class ScoresPrefixes(Protocol):
    """The lm app's predictor, which no other app may import."""

    def prefixes(self) -> PrefixScorer: ...


class NeuralLanguageModel:
    """A model of the lm app, as the `language` of a `Fusion`."""

    def __init__(self, name: str, characters: Vocabulary) -> None:
        model = open_model(name).predictor()
        if not isinstance(model, ScoresPrefixes):
            raise UsageError(f"--lm: {name} is a {model.app.name} model. Train one on text with `rnnsuite train lm`.")
        self._prefixes, self._characters = model.prefixes(), characters

    def __call__(self, prefix: tuple[int, ...], symbol: int) -> float:
        before = "".join(self._characters.decode(prefix))
        after = before if symbol == BLANK else before + self._characters.names[symbol]
        return self._prefixes.log_prob(after, symbol == BLANK) - self._prefixes.log_prob(before, False)
