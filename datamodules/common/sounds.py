"""Clips as a frozen speech encoder's features. They are computed once, so noise and echo go into fixed copies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rnnsuite.datamodules.codecs.speech.audio import stream_audio
from rnnsuite.datamodules.codecs.speech.encoder import FRAMES_AT_ONCE, SpeechEncoder
from rnnsuite.datamodules.codecs.speech.mels import concat_frames
from rnnsuite.datamodules.formats.records import Utterance
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.datamodules.pipeline.binding import FrozenEncoder
from rnnsuite.datamodules.pipeline.cache import content_hash
from rnnsuite.datamodules.pipeline.task import MOST_STEPS
from rnnsuite.terminal import track


@dataclass(frozen=True)
class _NoisyCopy:
    """The cache knows it by the clip and its number, so it is made only if its features are new."""

    frames: np.ndarray
    number: int

    def __len__(self) -> int:
        return len(self.frames)

    def made(self) -> np.ndarray:
        # It imports scipy.signal, which reading data and scoring should not wait for.
        from rnnsuite.datamodules.codecs.speech.conditions import in_other_conditions

        return in_other_conditions(self.frames.ravel(), _rng_of(self)).reshape(self.frames.shape)


class EncodedClips:
    """An example for each version of each clip: `encoded` (steps, size), and `targets`. `owners` are their clips."""

    def __init__(
        self,
        records: Sequence[Utterance],
        targets: Sequence[np.ndarray],
        codec: SpeechEncoder,
        encoder: FrozenEncoder,
        copies: int = 0,
        clean_share: float = 1,
    ) -> None:
        self._targets = list(targets)
        self.owners: list[int] = []

        def versions() -> Iterator[np.ndarray | _NoisyCopy]:
            for index, record in enumerate(track(records, "Encoding")):
                frames = _frames(record, codec)
                if len(frames) > MOST_STEPS:
                    # A dev recording may last hours. It counts in the scores, but its loss would not fit in memory.
                    frames, self._targets[index] = frames[:0], targets[index][:0]
                clean = not copies or clean_share == 1 or _rng_of(frames).random() < clean_share
                for number in range(not clean, copies + 1):
                    self.owners.append(index)
                    yield _NoisyCopy(frames, number) if number else frames

        self._features = encoder.features(versions(), FRAMES_AT_ONCE, len, _as_frames)

    def __getitem__(self, index: int) -> Example:
        return {"encoded": self._features[index]["features"], "targets": self._targets[self.owners[index]]}


def _frames(record: Utterance, codec: SpeechEncoder) -> np.ndarray:
    return concat_frames(codec.frames(stream_audio(record.audio, record.start, record.end)), codec.width)


def _as_frames(versions: list[np.ndarray | _NoisyCopy]) -> list[np.ndarray]:
    return [each.made() if isinstance(each, _NoisyCopy) else each for each in versions]


def _rng_of(content: object) -> np.random.Generator:
    return np.random.default_rng(int(content_hash(content), 16))
