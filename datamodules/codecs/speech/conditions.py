"""A clip as it would have sounded in another room, over noise, or through a telephone. All act on samples."""

import io

import av
import numpy as np
from scipy import fft, signal

from rnnsuite.datamodules.codecs.speech.audio import RATE, stream_audio
from rnnsuite.datamodules.formats.records import Media


def in_other_conditions(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(samples,) with some of the harms below, and as long as before."""
    if len(samples) < RATE // 10:
        return samples
    if rng.random() < 0.3:
        samples = with_echo(samples, rng.uniform(0.2, 0.9), rng.uniform(-3, 12), rng)
    narrow, noise_first = rng.random(2) < 0.5
    band = rng.uniform(100, 400), rng.uniform(3200, 4000)
    if narrow and not noise_first:
        samples = band_limited(samples, *band)
    if rng.random() < 0.85:
        samples = with_noise(samples, rng.uniform(3, 20), rng, slope=max(0, rng.uniform(-1, 2)))
    if narrow and noise_first:
        samples = band_limited(samples, *band)
    return as_mp3(samples, int(rng.choice([16, 24, 32]))) if rng.random() < 0.15 else samples


def with_noise(samples: np.ndarray, decibels: float, rng: np.random.Generator, slope: float = 0) -> np.ndarray:
    """The noise is `decibels` below the clip. Its power falls as frequency ** `slope`: 0 is white, and 1 is pink."""
    length = fft.next_fast_len(len(samples), real=True)
    spectrum = fft.rfft(rng.standard_normal(length)) * fft.rfftfreq(length, 1 / RATE).clip(100) ** (-slope / 2)
    noise = fft.irfft(spectrum, length)[: len(samples)]
    return (samples + noise * (_level(samples) / _level(noise) * 10 ** (-decibels / 20))).astype(np.float32)


def with_echo(samples: np.ndarray, seconds: float, direct: float, rng: np.random.Generator) -> np.ndarray:
    """The echo fades by 60 dB in `seconds`, and is `direct` decibels below the sound that comes straight."""
    length = round(seconds * RATE)
    response = rng.standard_normal(length) * np.logspace(0, -3, length)
    response[: RATE // 200] = 0
    response *= 10 ** (-direct / 20) / np.linalg.norm(response)
    response[0] = 1
    return signal.fftconvolve(samples, response / np.linalg.norm(response))[: len(samples)].astype(np.float32)


def band_limited(samples: np.ndarray, low: float = 300, high: float = 3400) -> np.ndarray:
    """By default, to a telephone's hertz."""
    return signal.sosfilt(signal.butter(6, (low, high), "bandpass", fs=RATE, output="sos"), samples).astype(np.float32)


def as_mp3(samples: np.ndarray, kilobits: int) -> np.ndarray:
    with av.open(file := io.BytesIO(), "w", "mp3") as output:
        stream = output.add_stream("libmp3lame", rate=RATE, layout="mono")
        assert isinstance(stream, av.AudioStream)
        stream.bit_rate = 1000 * kilobits
        frame = av.AudioFrame.from_ndarray(samples[None].clip(-1, 1), format="flt", layout="mono")
        frame.sample_rate, frame.pts = RATE, 0
        output.mux([*stream.encode(frame), *stream.encode(None)])
    decoded = np.concatenate([*stream_audio(Media("mp3", file.getvalue())), np.zeros_like(samples)])
    return decoded[: len(samples)]


def _level(samples: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(samples))))
