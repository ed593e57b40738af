"""Samples to log-mel frames of 10 ms, and the training set's statistics that normalise them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, ClassVar, NotRequired, Self, TypedDict

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rnnsuite.datamodules.codecs.speech.audio import RATE
from rnnsuite.datamodules.codecs.speech.ngrams import NgramCounts
from rnnsuite.datamodules.codecs.vocabulary import Vocabulary

if TYPE_CHECKING:
    from rnnsuite.datamodules.codecs.speech.encoder import SpeechEncoder

FRAMES_A_SECOND = 100
FRAMES_A_STEP = 3  # the network gives one output for this many
MARGIN = 9  # frames of silence at each end of a clip: trimmed speech leaves a network no time to spell
_WINDOW, _HOP, _FFT = 400, RATE // FRAMES_A_SECOND, 512
_FLOOR = 1e-5  # above the rounding noise of 16 bits, so that it makes no difference
SILENCE = float(np.log(_FLOOR))
_FLICKER = 1.0  # a variance in nats that whitening does not magnify: about that of noise
_HANN = np.hanning(_WINDOW + 1)[:-1].astype(np.float32)


class LogMel:
    """Blocks of samples to blocks of (frames, bands). How the samples are split makes no difference.

    Frames are in half precision, so that a network hears the same from the cache as from a file.
    """

    def __init__(self, bands: int) -> None:
        self.bands, self._samples = bands, np.zeros(0, np.float32)

    def __call__(self, block: np.ndarray) -> np.ndarray:
        self._samples = np.concatenate([self._samples, block])
        if len(self._samples) < _WINDOW:
            return np.zeros((0, self.bands), np.float16)
        windows = sliding_window_view(self._samples, _WINDOW)[::_HOP]
        self._samples = self._samples[len(windows) * _HOP :]
        spectrum = np.fft.rfft((windows - windows.mean(axis=1, keepdims=True)) * _HANN, _FFT)
        return np.log((spectrum.real**2 + spectrum.imag**2) @ filters(self.bands) + _FLOOR).astype(np.float16)


def log_mel(blocks: Iterable[np.ndarray], bands: int) -> Iterator[np.ndarray]:
    return filter(len, map(LogMel(bands), blocks))


def concat_frames(blocks: Iterable[np.ndarray], bands: int) -> np.ndarray:
    return np.concatenate([np.zeros((0, bands), np.float16), *blocks])


def count_frames(samples: int) -> int:
    return max(0, (samples - _WINDOW) // _HOP + 1)


@cache
def band_edges(bands: int) -> np.ndarray:
    """(bands + 2,) hertz, evenly spaced in mels. Band i rises from edge i, and peaks at edge i + 1."""
    return np.geomspace(700 + 20, 700 + 7600, bands + 2) - 700


@cache
def filters(bands: int) -> np.ndarray:
    """(Fourier bins, bands) triangles."""
    hertz, edges = np.fft.rfftfreq(_FFT, 1 / RATE), band_edges(bands)
    triangles = [np.interp(hertz, edges[band : band + 3], [0, 1, 0]) for band in range(bands)]
    return np.stack(triangles, axis=1, dtype=np.float32)


def pad_with_silence(frames: np.ndarray, before: int = MARGIN, after: int = MARGIN) -> np.ndarray:
    result = np.full((before + len(frames) + after, frames.shape[1]), SILENCE, np.float32)
    result[before : before + len(frames)] = frames
    return result


@dataclass(frozen=True)
class Mels:
    """Normalises with the training set's statistics, not each clip's, so a frame waits for no later ones.

    `typical` and `longest` are the training clips' lengths in frames, which say how to cut a long recording.
    """

    mean: list[float]
    whitening: list[list[float]]
    typical: int
    longest: int

    step: ClassVar[int] = FRAMES_A_STEP

    @property
    def bands(self) -> int:
        return len(self.mean)

    width = bands

    def frames(self, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """Blocks of samples as blocks of (frames, bands)."""
        return log_mel(blocks, self.bands)

    def spectra(self, frames: np.ndarray) -> np.ndarray:
        return frames

    @classmethod
    def fit(cls, clips: Iterable[np.ndarray], bands: int, typical: int, longest: int) -> Self:
        """clips: log-mel arrays, each (frames, bands)."""
        count, sums, products = 0, np.zeros(bands), np.zeros((bands, bands))
        for clip in clips:
            frames = clip.astype(np.float64)
            count, sums, products = count + len(frames), sums + frames.sum(axis=0), products + frames.T @ frames
        mean = sums / max(count, 1)
        # Bands rise and fall together with loudness, which says little. Scaled one by one, they would drown
        # the spectrum's shape, so they are whitened (ZCA, which keeps each feature near its band).
        variances, axes = np.linalg.eigh(products / max(count, 1) - np.outer(mean, mean))
        whitening = axes / np.sqrt(variances + _FLICKER) @ axes.T
        # Telephone audio leaves the upper bands empty. A model that never heard them must stay deaf to them.
        heard = mean > SILENCE + 0.1 * (mean.max() - SILENCE)
        return cls(mean.tolist(), (whitening * np.outer(heard, heard)).tolist(), typical, longest)

    def normalise(self, frames: np.ndarray) -> np.ndarray:
        """(frames, bands) to float32 features of the same shape."""
        mean, whitening = self._arrays
        return (frames - mean) @ whitening

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, np.ndarray]:
        return np.array(self.mean, np.float32), np.array(self.whitening, np.float32)


class SpeechCodecs(TypedDict):
    """A model has either `mels` or an `encoder`."""

    mels: NotRequired[Mels]
    encoder: NotRequired["SpeechEncoder"]
    characters: Vocabulary
    grams: NotRequired[NgramCounts]


def front_end(codecs: SpeechCodecs) -> "Mels | SpeechEncoder":
    return codecs.get("encoder") or codecs["mels"]
