"""Recordings and their transcripts, as log-mel frames and characters."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from statistics import median_high
from typing import Any

import numpy as np

from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs.speech.audio import stream_audio
from rnnsuite.datamodules.codecs.speech.augment import change_microphone, change_speed, mask
from rnnsuite.datamodules.codecs.speech.mels import (
    FRAMES_A_SECOND,
    FRAMES_A_STEP,
    Mels,
    SpeechCodecs,
    concat_frames,
    count_frames,
    log_mel,
    pad_with_silence,
)
from rnnsuite.datamodules.codecs.speech.transcripts import normalise
from rnnsuite.datamodules.codecs.vocabulary import Vocabulary
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Media, Utterance
from rnnsuite.datamodules.formats.speech import utterances
from rnnsuite.datamodules.pipeline.batches import Batch, Example, pad
from rnnsuite.datamodules.pipeline.cache import content_hash
from rnnsuite.datamodules.pipeline.task import MOST_STEPS
from rnnsuite.datamodules.settings import Reading, SpeechLoader
from rnnsuite.errors import DataError

_CLIPS_FOR_STATISTICS = 500


class SpeechDataModule(DataModule[Utterance, SpeechCodecs]):
    """A batch holds `features` (batch, frames, bands), normalised, and `targets` (batch, characters)."""

    Settings = SpeechLoader
    settings: SpeechLoader
    largest_default_batch = 8
    steps_name, key_name, group_name = "frames of 10 ms", "recording", "speaker"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._hashes: dict[Media, str] = {}

    def read(self, source: object, reading: Reading, problems: Problems) -> Mapping[str, Iterator[Utterance]]:
        return utterances.read(source, reading, problems)

    def size(self, record: Utterance) -> int:
        return count_frames(sum(map(len, stream_audio(record.audio, record.start, record.end))))

    def key(self, record: Utterance) -> str:
        if record.audio not in self._hashes:  # One long recording may have thousands of parts.
            self._hashes[record.audio] = content_hash(record.audio)
        return f"{self._hashes[record.audio]} {record.start} {record.end}"

    def group(self, record: Utterance) -> str | None:
        return record.speaker

    def check_trainable(self, record: Utterance, size: int) -> None:
        text, lasts = normalise(record.text), f"The clip of {record.audio.name} lasts {size / FRAMES_A_SECOND:g} s"
        if size > MOST_STEPS:
            raise DataError(
                f"{lasts}, and the limit for training is {MOST_STEPS // FRAMES_A_SECOND} s. Mark its parts: give "
                "each sentence a row of its own, with the same file and `start` and `end` columns in seconds."
            )
        if 2 * size < (needed := frames_needed(text)):
            raise DataError(
                f"{lasts}, too short for its {len(text):,} characters, which need {needed / FRAMES_A_SECOND:g} s. "
                "Check that the text belongs to it, and that any times are in seconds."
            )

    def check_whole(self, records: Sequence[Utterance], problems: Problems) -> None:
        if not any(normalise(record.text) for record in records):
            raise SourceError(self.corpus.place, "No transcript has a word. Name the text's column with --target.")

    def inputs(self, records: Sequence[Utterance]) -> Sequence[object]:
        """A record says which part of its recording to transcribe."""
        return records

    def fit_codecs(self, records: Sequence[Utterance], base: SpeechCodecs | None, keep_labels: bool) -> SpeechCodecs:
        sizes = self.corpus.sizes_of(records).tolist()
        if base:
            # The weights were learned on features scaled by the base's statistics.
            mels = replace(base["mels"], typical=median_high(sizes), longest=max(*sizes, base["mels"].longest))
        else:
            bands, sample = self.settings.bands, records[:: 1 + len(records) // _CLIPS_FOR_STATISTICS]
            mels = Mels.fit((_frames(record, bands) for record in sample), bands, median_high(sizes), max(sizes))
        characters = chain(" ", *(normalise(record.text) for record in records))
        return {"mels": mels, "characters": Vocabulary.fit(characters, base["characters"] if base else None)}

    def encode(self, record: Utterance) -> Example:
        frames = _frames(record, self.codecs["mels"].bands)
        return {"frames": frames, "targets": self.codecs["characters"].encode(normalise(record.text))}

    def augment(self, example: Example, rng: np.random.Generator) -> Example:
        settings, targets = self.settings, example["targets"]
        tempo, pitch = 1 + settings.speed_change * rng.uniform(-1, 1, 2) * (1, 2 / 3)
        frames = change_speed(example["frames"], tempo, pitch)
        frames = change_microphone(frames, rng) if settings.vary_microphone else pad_with_silence(frames)
        features = self._features(frames, targets)
        if settings.spec_augment:
            mask(features, rng)
        return {"features": features, "targets": targets}

    def collate(self, examples: Sequence[Example]) -> Batch:
        return pad([example if "features" in example else self._unvaried(example) for example in examples])

    def _unvaried(self, example: Example) -> Example:
        frames, targets = example["frames"], example["targets"]
        if max(len(frames), len(targets)) > MOST_STEPS:
            # A dev recording may last hours. It counts in the scores, but its loss would not fit in memory.
            frames, targets = frames[:0], targets[:0]
        return {"features": self._features(pad_with_silence(frames), targets), "targets": targets}

    def _features(self, frames: np.ndarray, targets: np.ndarray) -> np.ndarray:
        short_by = max(0, frames_needed(targets.tolist()) - len(frames))
        return self.codecs["mels"].normalise(pad_with_silence(frames, short_by // 2, short_by - short_by // 2))


def frames_needed(symbols: Sequence[object]) -> int:
    """CTC needs a step for each symbol, and a blank between two that are the same."""
    return FRAMES_A_STEP * (len(symbols) + sum(left == right for left, right in pairwise(symbols)))


def _frames(record: Utterance, bands: int) -> np.ndarray:
    return concat_frames(log_mel(stream_audio(record.audio, record.start, record.end), bands), bands)
