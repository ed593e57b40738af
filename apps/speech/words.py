"""The words that a search has found, with their times."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rnnsuite.apps.common.predictor import Result
from rnnsuite.apps.speech.chunks import Segment
from rnnsuite.datamodules.codecs.speech.mels import FRAMES_A_SECOND
from rnnsuite.datamodules.codecs.speech.transcripts import word_spans
from rnnsuite.datamodules.codecs.vocabulary import Vocabulary


@dataclass(frozen=True)
class Word(Result):
    """`start` and `end` are seconds. `score` is the geometric mean of its characters' probabilities."""

    word: str
    start: float
    end: float
    score: float


def timed_words(segment: Segment, symbols: Sequence[int], spans: np.ndarray, characters: Vocabulary) -> Iterator[Word]:
    """spans: (symbols, 2), where each lies among the segment's steps."""
    peaks = [segment.log_probs[a:b, symbol].max() for (a, b), symbol in zip(spans, symbols, strict=True)]
    # A letter may be written in the silent margin, which is not part of the recording.
    frames = np.clip(segment.start + spans * segment.step, segment.first, segment.last)
    seconds = (frames / FRAMES_A_SECOND).tolist()
    text = "".join(characters.decode(symbols))
    for start, end in word_spans(text):
        yield Word(text[start:end], seconds[start][0], seconds[end - 1][1], math.exp(np.mean(peaks[start:end])))
