"""Writing words in one hand: sampling each, reading it back, and adding what the network cannot write."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from rnnsuite.apps.handwriting.config import HandwritingOptions
from rnnsuite.apps.handwriting.glyphs import SIGNS, Strokes, drawn
from rnnsuite.apps.handwriting.sampling import Sample, legibility, sample_words
from rnnsuite.apps.handwriting.spelling import Hand, Run, runs_of, side_by_side, with_marks

if TYPE_CHECKING:
    from rnnsuite.apps.handwriting.predictor import HandwritingPredictor

# The reader's probability of the right text, at which a word is not written again.
LEGIBLE = 0.9
_FIRST_TRIES = 16
# Their letters are all of one height.
_LOW_WORDS = ("canoe", "summer", "ocean", "moon", "reason")
_TRIAL_WORD = "handful"


class Writer:
    """One text's random numbers and hand. With no `style`, a trial word in any hand settles that for all the words."""

    def __init__(
        self, model: "HandwritingPredictor", options: HandwritingOptions, style: np.ndarray | None, words: Sequence[str]
    ) -> None:
        self.model, self.options, self.known = model, options, model.codecs["characters"]
        self.random = np.random.default_rng(options.seed)
        self.space = self.known.rows.get(" ") if model.codecs["strokes"].from_lines else None
        self.runs = [list(runs_of(word, self.known)) for word in words]
        self.texts = [run.text for runs in self.runs for run in runs if not run.is_sign]
        self.style = self._trial_style() if style is None else style

    def words(self) -> list[tuple[Strokes, list[Sample]]]:
        """Each word's strokes, and the samples in them."""
        samples = iter(self._best(self.texts))
        written = []
        for runs in self.runs:
            own = [None if run.is_sign else next(samples) for run in runs]
            parts = list(map(self._strokes, runs, own))
            written.append((side_by_side(parts, self.hand) if parts[1:] else parts[0], list(filter(None, own))))
        return written

    @cached_property
    def hand(self) -> Hand:
        if not (words := list(filter(self._knows, _LOW_WORDS))):
            return Hand()
        samples = self._sampled(words * 2, np.random.default_rng(self.options.seed))
        return Hand.of([self.model.codecs["strokes"].decode(sample.moves) for sample in samples])

    def _knows(self, word: str) -> bool:
        return all(letter in self.known for letter in word)

    def _trial_style(self) -> np.ndarray:
        # With the same trial word, a seed gives all texts one hand. Older models keep the strokes that they gave.
        is_fixed = (self.model.codecs["strokes"].reads_back or self.options.paper) and self._knows(_TRIAL_WORD)
        longest = max(self.texts or self.known.names[-1:], key=len)
        word = self.known.encode(_TRIAL_WORD if is_fixed else longest)
        any_hand, bias = np.zeros(self.model.config.style_size, np.float32), min(self.options.bias, 0.5)
        (trial,) = sample_words(self.model.run, [word], any_hand, bias, self.random, self.space)
        return self.model.style_of([trial.moves])

    def _best(self, texts: list[str]) -> list[Sample]:
        """Of each text's tries, the one that reads most surely as it."""
        if not self.model.codecs["strokes"].reads_back:
            return self._sampled(texts, self.random)
        best: dict[int, Sample] = {}
        waiting, tried = list(range(len(texts))), 0
        while waiting and (tries := min(max(_FIRST_TRIES, tried), self.options.tries - tried)):
            rows = [row for row in waiting for _ in range(tries)]
            samples = self._sampled([texts[row] for row in rows], self.random)
            pairs = [(sample, self.known.encode(texts[row])) for sample, row in zip(samples, rows, strict=True)]
            scores = self.model.batched(pairs, [len(each.moves) for each in samples], self._legibility)
            for row, sample, score in zip(rows, samples, scores, strict=True):
                if row not in best or score > best[row].legibility:
                    best[row] = sample._replace(legibility=score)
            waiting, tried = [row for row in waiting if best[row].legibility < LEGIBLE], tried + tries
        return [best[row] for row in range(len(texts))]

    def _legibility(self, pairs: list[tuple[Sample, np.ndarray]]) -> list[float]:
        return legibility(self.model.run, *zip(*pairs, strict=True))

    def _sampled(self, texts: Sequence[str], random: np.random.Generator) -> list[Sample]:
        def write(batch: list[np.ndarray]) -> list[Sample]:
            return sample_words(self.model.run, batch, self.style, self.options.bias, random, self.space)

        return self.model.batched(list(map(self.known.encode, texts)), list(map(len, texts)), write)

    def _strokes(self, run: Run, sample: Sample | None) -> Strokes:
        if sample is None:
            return drawn(SIGNS[run.text], *self.hand, self.random)
        strokes = self.model.codecs["strokes"].decode(sample.moves)
        if not run.marks:
            return strokes
        return with_marks(run, strokes, sample.moves[:, :2].cumsum(axis=0), sample.positions, self.hand, self.random)
