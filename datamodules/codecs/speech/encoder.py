"""Sound through a frozen encoder. A frame is here 10 ms of samples, where for other models it is their log-mels."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rnnsuite.datamodules.codecs.encoder import PretrainedEncoder
from rnnsuite.datamodules.codecs.speech.audio import RATE
from rnnsuite.datamodules.codecs.speech.mels import FRAMES_A_SECOND, MARGIN, LogMel

SAMPLES_A_FRAME = RATE // FRAMES_A_SECOND
# How many are encoded between two writes to the cache.
FRAMES_AT_ONCE = 60 * FRAMES_A_SECOND
# In steps. Whisper has positions for 1,500.
_WINDOW, _CONTEXT = 1200, 100
_BANDS = 40


@dataclass(frozen=True)
class SpeechEncoder(PretrainedEncoder):
    """`layers` are joined into features of `size`. `typical` and `longest` are as in `Mels`."""

    revision: str | None
    layers: list[int]
    size: int
    typical: int
    longest: int

    step: ClassVar[int] = 2
    width: ClassVar[int] = SAMPLES_A_FRAME

    def frames(self, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """Blocks of samples as blocks of (frames, 160)."""
        waiting = np.zeros(0, np.float32)
        for block in blocks:
            waiting = np.concatenate([waiting, block])
            if whole := len(waiting) - len(waiting) % self.width:
                yield waiting[:whole].reshape(-1, self.width)
                waiting = waiting[whole:]

    def spectra(self, frames: np.ndarray) -> np.ndarray:
        """A log-mel frame centred on each, by which pauses and silence are found."""
        return LogMel(_BANDS)(np.pad(frames.ravel(), 120, "symmetric" if len(frames) else "constant"))

    def blank(self, frames: np.ndarray) -> np.ndarray:
        """Zeros in the shape of a clip's features, for one that is not worth encoding."""
        return np.zeros((-(-(len(frames) + 2 * MARGIN) // self.step), self.size), np.float16)

    def encode(self, frames: np.ndarray, read: Callable[..., np.ndarray]) -> np.ndarray:
        """(steps, size) for a clip between silent margins, in half precision as the cache holds it.

        `read` takes `samples` (1, steps * 320). A long clip goes through in overlapping windows.
        """
        steps = np.pad(frames, ((MARGIN, MARGIN + len(frames) % self.step), (0, 0)))
        steps = steps.astype(np.float32, copy=False).reshape(-1, self.step * self.width)
        stride = _WINDOW if len(steps) <= _WINDOW else _WINDOW - 2 * _CONTEXT
        parts = []
        for start in range(0, len(steps), stride):
            first = max(0, min(start - _CONTEXT, len(steps) - _WINDOW))
            outputs = read(samples=steps[first : first + _WINDOW].reshape(1, -1))[0]
            parts.append(outputs[start - first :][:stride].astype(np.float16))
        return np.concatenate(parts)
