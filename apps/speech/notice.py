"""The shipped models of letters and numbers write those for any sound, so they say when they are unsure."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from rnnsuite.apps.speech.words import Word
from rnnsuite.datamodules.codecs.speech.ngrams import EDGE, NgramCounts
from rnnsuite.terminal import collecting

log = logging.getLogger(__name__)
# Mean trusts of words, between those for AN4's dev clips and for other English. A few words tell less than many.
_LEAST_TRUST, _LEAST_TRUST_OF_FEW, _FEW = 0.84, 0.7, 5
_WORDS_IN_A_STREAM = 20


class NarrowModelNotice:
    """It is given once. `grams` tell which words the model knows, and are None for a model that gives no notice."""

    def __init__(self, grams: NgramCounts | None) -> None:
        self._due = grams is not None
        self._grams = "|".join(grams.counts).replace(EDGE, " ") if grams else ""
        self._order = self._grams.find("|")

    def check(self, words: Sequence[Word]) -> None:
        least = _LEAST_TRUST if len(words) >= _FEW else _LEAST_TRUST_OF_FEW
        is_due = self._due or (self._grams and collecting.get() is not None)  # Each visitor of the page needs it.
        if is_due and words and fmean(map(self._trust, words)) < least:
            self._due = False
            log.warning(
                "This sounds unlike what the model knows, which is letters, numbers and a few commands. "
                "For open English, use the model speech-english."
            )

    def checking(self, words: Iterable[Word]) -> Iterator[Word]:
        waiting: list[Word] = []
        for word in words:
            yield word
            waiting.append(word)
            if len(waiting) == _WORDS_IN_A_STREAM:
                self.check(waiting)
                waiting.clear()
        self.check(waiting)

    def _trust(self, word: Word) -> float:
        """Other speech comes out as unsure letters and as pieces of words, and seldom as a whole word."""
        spaced = f" {word.word} "
        runs = (spaced[at : at + self._order] for at in range(max(1, len(spaced) - self._order + 1)))
        if not all(run in self._grams for run in runs):
            return 0.0
        return 1.0 if len(word.word) > 2 else word.score
