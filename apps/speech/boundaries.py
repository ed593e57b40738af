"""From the spikes at which CTC writes a word's letters to the time for which the word is spoken."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from rnnsuite.apps.speech.chunks import Chunk, loudness_of, runs_of
from rnnsuite.apps.speech.words import Word
from rnnsuite.datamodules.codecs.speech.mels import FRAMES_A_SECOND

# In frames. A shorter quiet is the closure of a consonant.
_SHORTEST_PAUSE = 12
# How far a word may begin before its first spike and end after its last, and how far a spike may lie in a pause.
_EARLIEST, _LATEST, _STRAY = 15, 25, 3
_AROUND = 150
# Nats of loudness, about 40 dB. Digital silence is far quieter than the pauses beside it.
_WIDEST_RANGE = 9.0
_QUIET_SHARE = 0.3


class Loudness:
    """That of every frame of a recording, which is noted as its chunks pass by."""

    def __init__(self, spectra: Callable[[np.ndarray], np.ndarray]) -> None:
        self._spectra = spectra
        self._parts = [np.zeros(0)]
        self.frames = 0

    def noting(self, outputs: Iterable[tuple[Chunk, np.ndarray]]) -> Iterator[tuple[Chunk, np.ndarray]]:
        for chunk, log_probs in outputs:
            if len(chunk.frames):
                self._parts.append(loudness_of(self._spectra(chunk.frames), 3)[self.frames - chunk.start :])
                self.frames = chunk.start + len(chunk.frames)
            yield chunk, log_probs

    @property
    def seconds(self) -> float:
        return self.frames / FRAMES_A_SECOND

    def widened_words(self, words: Sequence[Word]) -> list[Word]:
        spikes = np.rint(FRAMES_A_SECOND * np.reshape([(word.start, word.end) for word in words], (-1, 2)))
        spans = (self.widened(spikes) / FRAMES_A_SECOND).tolist()
        return [replace(word, start=start, end=end) for word, (start, end) in zip(words, spans, strict=True)]

    def widened(self, spikes: np.ndarray) -> np.ndarray:
        """spikes: (words, 2), in order, from each word's first spike to its last in frames. Returns the same."""
        loudness = np.concatenate(self._parts)
        edges = np.concatenate([[0], spikes.ravel(), [self.frames]]).reshape(-1, 2).astype(int).tolist()
        gaps = [_gap(loudness, *edge) for edge in edges]
        if gaps[0][0] == gaps[0][1]:
            gaps[0] = 0, max(0, edges[0][1] - _EARLIEST)
        if gaps[-1][0] == gaps[-1][1]:
            gaps[-1] = min(self.frames, edges[-1][0] + _LATEST), self.frames
        spans = np.ravel(gaps)[1:-1].reshape(-1, 2)
        return np.where(spans[:, :1] < spans[:, 1:], spans, spikes)


def _gap(loudness: np.ndarray, after: int, before: int) -> tuple[float, float]:
    """Where one word ends and the next begins, given the spikes that they are `after` and `before`."""
    if before - after >= _SHORTEST_PAUSE:
        low, high = np.percentile(loudness[max(0, after - _AROUND) : before + _AROUND], (5, 95))
        low, first = max(low, high - _WIDEST_RANGE), max(0, after - _STRAY)
        is_quiet = loudness[first : before + _STRAY] < low + _QUIET_SHARE * (high - low)
        runs = first + runs_of(is_quiet)
        at_an_edge = (runs[:, 0] == 0) | (runs[:, 1] == len(loudness))
        if len(pauses := runs[(runs[:, 1] - runs[:, 0] >= _SHORTEST_PAUSE) | at_an_edge]):
            return min(pauses[0, 0], after + _LATEST), max(pauses[-1, 1], before - _EARLIEST)
    if before - after > _EARLIEST + _LATEST:  # Music, noise or other speech lies between.
        return after + _LATEST / 2, before - _EARLIEST / 2
    return (after + before) / 2, (after + before) / 2
