"""A Wiener filter for steady noise, such as hiss, hum or a fan. Encoders that heard only clean speech need it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rnnsuite.datamodules.codecs.speech.audio import RATE

_HOP, _OVERLAP = 128, 4
_WINDOW = np.hanning(_HOP * _OVERLAP + 1)[:-1].astype(np.float32)
# The noise's power at a frequency is a multiple of this percentile over time, which lies below the noise's mean.
_PERCENTILE, _MULTIPLE = 15, 2.2
# A shorter clip may be all speech, which would then be taken for the noise.
_SHORTEST = RATE


def without_noise(samples: np.ndarray, strength: float) -> np.ndarray:
    """(samples,), where sound that is only noise loses the share `strength` of its amplitude."""
    if not strength or len(samples) < _SHORTEST:
        return samples
    width = len(_WINDOW)
    spectra = np.fft.rfft(sliding_window_view(np.pad(samples, width, "reflect"), width)[::_HOP] * _WINDOW)
    power = _smoothed(_smoothed(np.abs(spectra) ** 2, 5).T, 3).T
    # Digital silence, as editors insert it, says nothing of the noise.
    if not len(sounding := power[power.any(axis=1)]):
        return samples
    noise = _MULTIPLE * np.percentile(sounding, _PERCENTILE, axis=0)
    gains = np.maximum(1 - noise / np.maximum(power, 1e-20), 1 - strength)
    pieces = (np.fft.irfft(spectra * gains) * _WINDOW).reshape(-1, _OVERLAP, _HOP)
    summed = sum(np.pad(pieces[:, at], ((at, _OVERLAP - 1 - at), (0, 0))) for at in range(_OVERLAP))
    return (np.ravel(summed)[width:][: len(samples)] * (_HOP / np.square(_WINDOW).sum())).astype(np.float32)


def _smoothed(values: np.ndarray, width: int) -> np.ndarray:
    """Along the first axis."""
    padded = np.pad(values, ((width // 2, width // 2), (0, 0)), "edge")
    return sliding_window_view(padded, width, axis=0).mean(axis=-1)
