"""Transcribing sound as it arrives, in constant memory."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rnnsuite.apps.common.predictor import Runner
from rnnsuite.apps.speech.chunks import Segment
from rnnsuite.apps.speech.stream_encoder import StreamEncoder
from rnnsuite.apps.speech.words import Word, timed_words
from rnnsuite.datamodules.codecs.speech.audio import Resampler
from rnnsuite.datamodules.codecs.speech.mels import FRAMES_A_STEP, MARGIN, LogMel, SpeechCodecs, concat_frames
from rnnsuite.datamodules.codecs.speech.transcripts import word_spans
from rnnsuite.errors import UsageError
from rnnsuite.models.search.ctc import BLANK, PrefixSearch, align

# In steps. A word is settled `_LAG` after the next one began, which is looked into every `_CHECK_EVERY`, or by a pause.
_LAG, _CHECK_EVERY, _PAUSE, _LONGEST_WORD = 12, 4, 20, 400
# What the language model is still shown of the settled text.
_SYMBOLS_KEPT = 48


class Listener:
    """`feed` it chunks of any size, and then `finish`. Each call gives the words that it settled, which are final."""

    def __init__(self, run: Runner, codecs: SpeechCodecs, new_search: Callable[[], PrefixSearch]) -> None:
        self._characters, self._bands, self._new_search = codecs["characters"], codecs["mels"].bands, new_search
        self._resampler, self._log_mel = Resampler(), LogMel(self._bands)
        self._encoder = StreamEncoder(run, codecs["mels"])
        self._search = new_search()
        # The steps since the last settled word, and how many of the search's symbols lie before them.
        self._rows: list[np.ndarray] = []
        self._settled = self._steps = self._blanks = self._waited = 0
        self._finished = False

    def feed(self, samples: Any, rate: float = 16_000) -> list[Word]:
        """Samples are as `predict` takes them."""
        return self.feed_frames(concat_frames(map(self._log_mel, self._resampler.of_array(samples, rate)), self._bands))

    def feed_frames(self, frames: np.ndarray, last: bool = False) -> list[Word]:
        """frames: log-mel (frames, bands)."""
        if self._finished:
            raise UsageError("This listener has finished. Ask the model for another.")
        self._finished = last
        words = [word for block in self._encoder.feed(frames, last) for row in block for word in self._take(row)]
        return words + self._close() if last else words

    def finish(self) -> list[Word]:
        return self.feed_frames(concat_frames(map(self._log_mel, self._resampler.flushed()), self._bands), last=True)

    def _take(self, row: np.ndarray) -> list[Word]:
        self._search.advance(row[None])
        self._rows.append(row)
        self._steps += 1
        self._blanks = self._blanks + 1 if row.argmax() == BLANK else 0
        if self._blanks >= _PAUSE or len(self._rows) >= _LONGEST_WORD:
            return self._close()
        return [] if self._steps % _CHECK_EVERY else self._settle()

    def _settle(self) -> list[Word]:
        best = self._search.best()
        symbols = best[self._settled :]
        starts = [start for start, _ in word_spans("".join(self._characters.decode(symbols)))[1:]]
        # Aligning is the costly part, so it waits until a second word has stood for nearly long enough.
        self._waited = self._waited + _CHECK_EVERY if starts else 0
        if self._waited < _LAG:
            return []
        segment = self._segment()
        spans = align(segment.log_probs, symbols)
        if not (cut := max((start for start in starts if spans[start, 0] <= len(self._rows) - _LAG), default=0)):
            return []
        self._settled = self._search.settle(best[: self._settled + cut], _SYMBOLS_KEPT)
        self._waited = 0 if cut == starts[-1] else _LAG - 2 * _CHECK_EVERY
        del self._rows[: spans[cut - 1, 1]]
        return list(timed_words(segment, symbols[:cut], spans[:cut], self._characters))

    def _close(self) -> list[Word]:
        """End a sentence."""
        words, found = [], self._search.hypotheses()
        if symbols := found[0].symbols[self._settled :] if found else ():
            segment = self._segment()
            words = list(timed_words(segment, symbols, align(segment.log_probs, symbols), self._characters))
        self._search, self._rows, self._settled, self._blanks = self._new_search(), [], 0, 0
        return words

    def _segment(self) -> Segment:
        start = (self._steps - len(self._rows)) * FRAMES_A_STEP - MARGIN
        return Segment(start, np.array(self._rows), 0, self._encoder.frames_read)
