"""A one-direction network over frames that arrive in parts. How they are split makes no difference."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from rnnsuite.apps.common.predictor import Runner
from rnnsuite.apps.speech.chunks import STEADY
from rnnsuite.datamodules.codecs.speech.mels import FRAMES_A_STEP, MARGIN, Mels, pad_with_silence
from rnnsuite.datamodules.codecs.vocabulary import UNKNOWN
from rnnsuite.models.compiled import expect_long_work
from rnnsuite.models.search.ctc import BLANK

# In steps. The convolutions see this far to each side, and waiting for a few more makes a call worth its cost.
_CONTEXT, _FEWEST_AT_ONCE, _MOST_AT_ONCE = 5, 5, 400
_STEADY_FOR = 33


class StreamEncoder:
    """Gives what the network would for the whole recording between its silent margins, a step as soon as it can."""

    def __init__(self, run: Runner, mels: Mels) -> None:
        expect_long_work()
        self.run, self.mels = run, mels
        self.frames_read = 0
        self._waiting = pad_with_silence(np.zeros((0, mels.bands)), after=0)  # from step `_first` on
        self._first = self._done = 0
        self._state = run("start", lengths=np.ones(1, np.int64))
        self._loudness: deque[float] = deque(maxlen=_STEADY_FOR)

    def feed(self, frames: np.ndarray, last: bool = False) -> Iterator[np.ndarray]:
        """frames: (frames, bands). Yields (steps, symbols) log-probabilities."""
        self.frames_read += len(frames)
        self._waiting = np.concatenate([self._waiting, pad_with_silence(frames, 0, MARGIN * last)])
        ready = self._first + -(-len(self._waiting) // FRAMES_A_STEP) - _CONTEXT * (not last)
        while ready - self._done >= (1 if last else _FEWEST_AT_ONCE):
            yield self._advance(min(ready, self._done + _MOST_AT_ONCE))

    def _advance(self, stop: int) -> np.ndarray:
        features = self.mels.normalise(self._waiting[: (stop + _CONTEXT - self._first) * FRAMES_A_STEP])
        x = self.run("convolve", features=features[None])[:, self._done - self._first : stop - self._first]
        outputs, self._state = self.run("listen", x=x, state=self._state)
        log_probs = outputs[0]
        log_probs[:, UNKNOWN] = -np.inf
        loudness = self._waiting[: len(features)].mean(axis=1).tolist()
        for step, row in enumerate(log_probs, self._done):
            if self._is_steady(step, loudness):
                row[:], row[BLANK] = -np.inf, 0
        first = max(0, stop - _CONTEXT)
        self._waiting, self._first, self._done = self._waiting[(first - self._first) * FRAMES_A_STEP :], first, stop
        return log_probs

    def _is_steady(self, step: int, loudness: list[float]) -> bool:
        """Whether nothing has happened for a second. A network that has only heard speech would make up a word."""
        start, size = step * FRAMES_A_STEP, 10
        if MARGIN <= start <= MARGIN + self.frames_read - size:
            start -= self._first * FRAMES_A_STEP
            self._loudness.append(sum(loudness[start : start + size]) / size)
        return not self._loudness or max(self._loudness) - min(self._loudness) < STEADY
