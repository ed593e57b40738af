"""Other ways that a clip could have sounded. All act on what is cached, which costs next to nothing."""

import numpy as np

from rnnsuite.datamodules.codecs.speech.mels import MARGIN, SILENCE, band_edges, filters, pad_with_silence

# In nats of power. The first is plain loudness.
_TONE_SPREADS = (1.2, 0.5, 0.35, 0.25, 0.2)


def change_speed(frames: np.ndarray, tempo: float, pitch: float) -> np.ndarray:
    """(frames, bands) spoken `tempo` times as fast, with every frequency `pitch` times as high."""
    bands = frames.shape[1]
    centres = band_edges(bands)[1:-1]
    sources = np.interp(centres / pitch, centres, np.arange(bands))
    warp = np.maximum(1 - np.abs(np.arange(bands)[:, None] - sources), 0).astype(np.float32)
    return frames[(np.arange(int(len(frames) / tempo)) * tempo).astype(int)].astype(np.float32) @ warp


def change_microphone(frames: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Another loudness, tone and margins, and now and then a hiss or a telephone's bandwidth."""
    bands, floor = frames.shape[1], np.float32(np.exp(SILENCE))
    before, after = rng.integers(2, 2 * MARGIN, 2)
    power = np.maximum(np.exp(pad_with_silence(frames, before, after)) - floor, 0)
    if rng.random() < 0.25:
        widths = filters(bands).sum(axis=0)
        level = power.sum(axis=1).mean() / widths.sum() * 10 ** -rng.uniform(1.5, 4)  # 15 to 40 dB down
        # A band's power flickers less, the more Fourier bins it sums.
        flicker = rng.standard_normal(power.shape, np.float32) / np.sqrt(1 + widths / 2)
        power += level * widths * np.exp(flicker)
    if rng.random() < 0.1:
        power[:, band_edges(bands)[:-2] > rng.uniform(3500, 5500)] = 0
    # A microphone and a room colour the spectrum smoothly: a few slow cosines over the bands.
    waves = np.cos(np.pi * np.outer(np.arange(len(_TONE_SPREADS)), np.linspace(0, 1, bands)))
    return np.log(power * np.exp(rng.normal(0, _TONE_SPREADS) @ waves).astype(np.float32) + floor)


def change_tempo(features: np.ndarray, tempo: float, least: int) -> np.ndarray:
    """A copy of an encoder's (steps, size) with steps dropped or doubled, and at least `least` of them."""
    steps = max(round(len(features) / tempo), least)
    return features[np.arange(steps) * len(features) // steps]


def mask(features: np.ndarray, rng: np.random.Generator) -> None:
    """SpecAugment (Park et al. 2019): set a few runs of bands and of frames to zero, their mean, in place."""
    frames, bands = features.shape
    for _ in range(2):
        width = rng.integers(bands // 6 + 1)
        start = rng.integers(bands - width + 1)
        features[:, start : start + width] = 0
    for _ in range(1 + frames // 150):
        width = rng.integers(min(10, frames // 10) + 1)
        start = rng.integers(frames - width + 1)
        features[start : start + width] = 0
