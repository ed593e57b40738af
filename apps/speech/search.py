"""The search over a whole segment, and the alternatives for a whole recording."""

import heapq
import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from rnnsuite.apps.common.predictor import Result
from rnnsuite.apps.speech.config import SpeechOptions
from rnnsuite.apps.speech.wordlist import lexicon_of
from rnnsuite.datamodules.codecs.speech.transcripts import join_spoken
from rnnsuite.datamodules.codecs.vocabulary import Vocabulary
from rnnsuite.models.search.ctc import Fusion, Hypothesis, Lexicon, PrefixSearch, beam_search, greedy_search

_DEFAULT_BEAM, _WIDEST_BEAM = 8, 64
# A network on an encoder is seldom so wrong that the language model could mend it: on dev, 4 does as well as 10.
_PRUNING_MARGIN, MARGIN_ON_AN_ENCODER = 10.0, 5.0


@dataclass(frozen=True)
class Alternative(Result):
    text: str
    score: float


class Search(NamedTuple):
    """How to search, as the options and the model have it."""

    beam: int
    lexicon: Lexicon | None
    fusion: Fusion | None
    nbest: int | None
    margin: float = _PRUNING_MARGIN

    @classmethod
    def of(cls, options: SpeechOptions, characters: Vocabulary, fusion: Fusion | None, verbatim: bool = False) -> Self:
        lexicon = lexicon_of(options.words, characters, verbatim) if options.words else None
        beam = options.beam or (_DEFAULT_BEAM if lexicon or fusion or options.nbest else 1)
        return cls(beam, lexicon, fusion, options.nbest)

    def in_steps(self) -> PrefixSearch:
        return PrefixSearch(self.beam, self.lexicon, self.fusion, self.margin)

    def whole(self, log_probs: np.ndarray, space: int) -> list[Hypothesis]:
        beam, lexicon, fusion, nbest, margin = self
        if not nbest:
            greedy = beam == 1 and not lexicon and not fusion
            return [greedy_search(log_probs)] if greedy else beam_search(log_probs, beam, lexicon, fusion, margin)
        # Many differ only in their spaces, so the beam widens until enough read differently.
        beam = max(beam, 2 * nbest)
        while True:
            found = beam_search(log_probs, beam, lexicon, fusion)
            readings = {tuple(symbol for symbol in each.symbols if symbol != space) for each in found}
            if len(readings) >= nbest or len(found) < beam or (beam := 2 * beam) > _WIDEST_BEAM:
                return found


def alternatives(choices: list[list[tuple[str, float]]], most: int) -> list[Alternative]:
    """The likeliest ways to take one (text, log-probability) from each segment, best first."""
    # A way is a linked list, so that its cost does not grow with the recording.
    ways: list[tuple[float, Any]] = [(0.0, None)]
    for found in choices:
        # Texts that differ only in their spaces read the same. The likeliest one stands for them.
        distinct = {join_spoken(text.split()): log_prob for text, log_prob in reversed(found)}
        longer = ((total + log_prob, (way, text)) for total, way in ways for text, log_prob in distinct.items())
        ways = heapq.nlargest(most, longer, key=lambda each: each[0])
    totals: dict[str, float] = {}
    for total, way in ways:
        texts = []
        while way:
            way, text = way
            texts.append(text)
        totals.setdefault(join_spoken(" ".join(reversed(texts)).split()), total)
    # All are averaged over the best one's characters, so that scores fall in the order of probability.
    length = max(1, len(next(iter(totals))))
    return [Alternative(text, min(1.0, math.exp(total / length))) for text, total in totals.items()]
