"""The search over a whole segment, and the alternatives for a whole recording."""

import heapq
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from rnnsuite.apps.common.predictor import Result
from rnnsuite.apps.speech.config import SpeechOptions
from rnnsuite.datamodules.codecs.speech.transcripts import join_spoken
from rnnsuite.models.search.ctc import Fusion, Hypothesis, Lexicon, beam_search, greedy_search

DEFAULT_BEAM, _WIDEST_BEAM = 8, 64
PRUNING_MARGIN = 10.0


@dataclass(frozen=True)
class Alternative(Result):
    text: str
    score: float


def search(
    log_probs: np.ndarray, space: int, lexicon: Lexicon | None, fusion: Fusion | None, options: SpeechOptions
) -> list[Hypothesis]:
    if not lexicon and not fusion and not options.nbest and options.beam in (None, 1):
        return [greedy_search(log_probs)]
    if not options.nbest:
        return beam_search(log_probs, options.beam or DEFAULT_BEAM, lexicon, fusion, PRUNING_MARGIN)
    # Many differ only in their spaces, so the beam widens until enough read differently.
    beam = max(options.beam or DEFAULT_BEAM, 2 * options.nbest)
    while True:
        found = beam_search(log_probs, beam, lexicon, fusion)
        readings = {tuple(symbol for symbol in each.symbols if symbol != space) for each in found}
        if len(readings) >= options.nbest or len(found) < beam or (beam := 2 * beam) > _WIDEST_BEAM:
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
