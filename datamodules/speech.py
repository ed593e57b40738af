"""Recordings and their transcripts, as log-mel frames or an encoder's features, and characters."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from statistics import median_high
from typing import Any

import numpy as np

from rnnsuite.datamodules.base import DataModule, Examples
from rnnsuite.datamodules.codecs.speech.audio import stream_audio
from rnnsuite.datamodules.codecs.speech.augment import change_microphone, change_speed, change_tempo, mask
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
from rnnsuite.datamodules.codecs.speech.transcripts import dropped, loses_spelling, spelling
from rnnsuite.datamodules.codecs.vocabulary import Vocabulary
from rnnsuite.datamodules.common.sounds import EncodedClips
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Media, Utterance
from rnnsuite.datamodules.formats.speech import utterances
from rnnsuite.datamodules.formats.text import quoted
from rnnsuite.datamodules.pipeline.batches import Batch, Example, pad
from rnnsuite.datamodules.pipeline.cache import content_hash
from rnnsuite.datamodules.pipeline.task import MOST_STEPS
from rnnsuite.datamodules.settings import Reading, SpeechLoader
from rnnsuite.errors import DataError

_CLIPS_FOR_STATISTICS = 500


class SpeechDataModule(DataModule[Utterance, SpeechCodecs]):
    """A batch holds `features` (batch, frames, bands), normalised, and `targets` (batch, characters).

    For a model on an encoder, `features` are (batch, steps, size).
    """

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
        text, lasts = spelling(record), f"The clip of {record.audio.name} lasts {size / FRAMES_A_SECOND:g} s"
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
        if not any(spelling(record) for record in records):
            raise SourceError(self.corpus.place, "No transcript has a word. Name the text's column with --target.")
        if first := next(filter(loses_spelling, records), None):
            problems.warn(
                first.place,
                f"Normalising drops {' '.join(self.summary(records)['dropped'])} and all capitals, so that "
                f"{quoted(first.text)} is learned as {quoted(spelling(first))}. Pass --verbatim to keep the spelling.",
            )

    def summary(self, records: Sequence[Utterance]) -> dict[str, Any]:
        counts: Counter[str] = Counter()
        for record in records:
            counts.update(dropped(record))
        return {"dropped": dict(counts.most_common())} if counts else {}

    def inputs(self, records: Sequence[Utterance]) -> Sequence[object]:
        """A record says which part of its recording to transcribe."""
        return records

    def fit_codecs(self, records: Sequence[Utterance], base: SpeechCodecs | None, keep_labels: bool) -> SpeechCodecs:
        sizes = self.corpus.sizes_of(records).tolist()
        texts = chain(" ", *(spelling(record) for record in records))
        characters = Vocabulary.fit(texts, base["characters"] if base else None)
        if getattr(self.binding.config, "encoder", None):
            return {"characters": characters}  # The module adds the encoder.
        if base:
            # The weights were learned on features scaled by the base's statistics.
            mels = replace(base["mels"], typical=median_high(sizes), longest=max(*sizes, base["mels"].longest))
        else:
            bands, sample = self.settings.bands, records[:: 1 + len(records) // _CLIPS_FOR_STATISTICS]
            mels = Mels.fit((_frames(record, bands) for record in sample), bands, median_high(sizes), max(sizes))
        return {"mels": mels, "characters": characters}

    def encode(self, record: Utterance) -> Example:
        frames = _frames(record, self.codecs["mels"].bands)
        return {"frames": frames, "targets": self._targets(record)}

    def examples(self, split: str) -> tuple[Examples, np.ndarray]:
        if (encoder := self.binding.encoder) and split not in self._examples:
            records, settings = self.records(split), self.settings
            versions = (settings.noisy_copies, settings.clean_share) if split == "train" else (0, 1)
            clips = EncodedClips(records, list(map(self._targets, records)), self.codecs["encoder"], encoder, *versions)
            self._examples[split] = clips, self.corpus.sizes_of(records)[clips.owners]
        return super().examples(split)

    def augment(self, example: Example, rng: np.random.Generator) -> Example:
        settings, targets = self.settings, example["targets"]
        tempo, pitch = 1 + settings.speed_change * rng.uniform(-1, 1, 2) * (1, 2 / 3)
        if "encoded" in example:
            features = change_tempo(example["encoded"], tempo, steps_needed(targets.tolist()))
        else:
            frames = change_speed(example["frames"], tempo, pitch)
            frames = change_microphone(frames, rng) if settings.vary_microphone else pad_with_silence(frames)
            features = self._features(frames, targets)
        if settings.spec_augment:
            mask(features, rng)
        return {"features": features, "targets": targets}

    def collate(self, examples: Sequence[Example]) -> Batch:
        return pad([example if "features" in example else self._unvaried(example) for example in examples])

    def _targets(self, record: Utterance) -> np.ndarray:
        return self.codecs["characters"].encode(spelling(record))

    def _unvaried(self, example: Example) -> Example:
        targets = example["targets"]
        if "encoded" in example:
            return {"features": change_tempo(example["encoded"], 1, steps_needed(targets.tolist())), "targets": targets}
        frames = example["frames"]
        if max(len(frames), len(targets)) > MOST_STEPS:
            # A dev recording may last hours. It counts in the scores, but its loss would not fit in memory.
            frames, targets = frames[:0], targets[:0]
        return {"features": self._features(pad_with_silence(frames), targets), "targets": targets}

    def _features(self, frames: np.ndarray, targets: np.ndarray) -> np.ndarray:
        short_by = max(0, frames_needed(targets.tolist()) - len(frames))
        return self.codecs["mels"].normalise(pad_with_silence(frames, short_by // 2, short_by - short_by // 2))


def frames_needed(symbols: Sequence[object]) -> int:
    return FRAMES_A_STEP * steps_needed(symbols)


def steps_needed(symbols: Sequence[object]) -> int:
    """CTC needs a step for each symbol, and a blank between two that are the same."""
    return len(symbols) + sum(left == right for left, right in pairwise(symbols))


def _frames(record: Utterance, bands: int) -> np.ndarray:
    return concat_frames(log_mel(stream_audio(record.audio, record.start, record.end), bands), bands)
