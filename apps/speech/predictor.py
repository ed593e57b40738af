"""From a recording to its words and their times."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from io import BufferedIOBase
from itertools import chain, islice
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from rnnsuite.apps.common.predictor import Predictor, trace_lengths
from rnnsuite.apps.speech import APP
from rnnsuite.apps.speech.boundaries import Loudness
from rnnsuite.apps.speech.chunks import (
    SHORTEST_HISS,
    WINDOW,
    Chunk,
    is_silent,
    segments,
    split_into_chunks,
    with_progress,
)
from rnnsuite.apps.speech.config import SpeechConfig, SpeechOptions
from rnnsuite.apps.speech.features import Clip, frames_of, is_samples
from rnnsuite.apps.speech.language_models import NeuralLanguageModel, NgramLanguageModel
from rnnsuite.apps.speech.listener import Listener
from rnnsuite.apps.speech.notice import NarrowModelNotice
from rnnsuite.apps.speech.search import MARGIN_ON_AN_ENCODER, Search, alternatives
from rnnsuite.apps.speech.transcript import Transcript
from rnnsuite.apps.speech.words import Word, timed_words
from rnnsuite.datamodules.codecs.speech.denoising import without_noise
from rnnsuite.datamodules.codecs.speech.encoder import FRAMES_AT_ONCE, SpeechEncoder
from rnnsuite.datamodules.codecs.speech.mels import SpeechCodecs, concat_frames, front_end, pad_with_silence
from rnnsuite.datamodules.codecs.speech.transcripts import join_spoken
from rnnsuite.datamodules.codecs.vocabulary import UNKNOWN
from rnnsuite.datamodules.pipeline.batches import Example, pad
from rnnsuite.errors import DataError, UsageError
from rnnsuite.models.search.ctc import BLANK, Fusion, align

_CHUNKS_AT_ONCE = 32


class _Sound(NamedTuple):
    frames: np.ndarray
    is_silent: bool

    def work(self) -> int:
        return 0 if self.is_silent else len(self.frames)


class SpeechPredictor(Predictor[Clip | Transcript, Transcript, SpeechCodecs, SpeechOptions]):
    """Takes a path, a file's bytes, or `(samples, rate)`."""

    app = APP
    config: SpeechConfig
    codec_types = get_type_hints(SpeechCodecs, localns={"SpeechEncoder": SpeechEncoder})
    columns = ("text",)
    chunk_size, batch_size = 64, 32

    def is_single(self, inputs: object) -> bool:
        return is_samples(inputs) or isinstance(inputs, np.ndarray | BufferedIOBase) or super().is_single(inputs)

    def prepare(self, item: object, options: SpeechOptions) -> Clip | Transcript:
        """A short recording waits for its batch. A long one is transcribed as it is read, and never held.

        So is any by a one-direction model, whose text is then that of its stream.
        """
        name, blocks = self._frames_of(item, options)
        if self.writes_in_parts and not options.nbest:
            words = list(self._stream_words(blocks, options))
            return Transcript(name, join_spoken([word.word for word in words]), words)
        if isinstance(found := self._whole_or_chunks(blocks), np.ndarray):
            return Clip(name, found)
        return self._transcript(name, self._run_network(found, options), options)

    def infer(self, prepared: Sequence[Clip | Transcript], options: SpeechOptions) -> list[Transcript]:
        outputs = self._run_network((Chunk(0, clip.frames) for clip in prepared if isinstance(clip, Clip)), options)
        results = [
            self._transcript(each.name, [next(outputs)], options) if isinstance(each, Clip) else each
            for each in prepared
        ]
        self._notice.check([word for result in results for word in result.words])
        return results

    @property
    def is_verbatim(self) -> bool:
        return bool(self.trained_reading.get("verbatim"))

    @property
    def writes_in_parts(self) -> bool:  # type: ignore[override]
        return self.config.can_stream

    def check_streaming(self, options: SpeechOptions) -> None:
        if not self.config.can_stream:
            raise UsageError(
                "This model cannot stream: it also reads a recording backward, and so must wait for its end. Use the "
                "shipped speech-stream, or train one that can: rnnsuite train speech --model.bidirectional false"
            )
        if options.nbest:
            raise UsageError("A stream's words are final, so it has no alternatives. Leave out --nbest.")

    def trace_calls(self, size: int) -> None:
        rng, mels = np.random.default_rng(size), self.codecs.get("mels")
        shapes = [(10 * length, front_end(self.codecs).width) for length in trace_lengths(size)]
        clips = [rng.normal(mels.mean, 2, each) if mels else _swelling_noise(rng, each) for each in shapes]
        list(self._run_network((Chunk(0, frames) for frames in clips), SpeechOptions()))
        if self.writes_in_parts:
            list(self._stream_words(clips, SpeechOptions()))

    def encode(self, clips: Iterable[np.ndarray]) -> list[np.ndarray]:
        """The frozen encoder's (steps, size) features of each clip's frames."""
        return self.side_by_side(self._encoded, list(clips), len)

    def outputs(self, item: object, options: SpeechOptions) -> tuple[str | None, Iterator[tuple[Chunk, np.ndarray]]]:
        """A recording's name, and its chunks, each with its log-probabilities."""
        name, blocks = self._frames_of(item, options)
        found = self._whole_or_chunks(blocks)
        return name, self._run_network([Chunk(0, found)] if isinstance(found, np.ndarray) else found, options)

    def listen(self, **options: Any) -> Listener:
        """For sound that is handed over chunk by chunk. Takes the options of `rnnsuite predict`."""
        return self._listener(self.options_of(options))

    def parts_of(self, item: object, options: SpeechOptions) -> Iterator[str]:
        """Each word as it settles, with any space before it. `item` may also be an iterator of `(samples, rate)`."""
        self.check_streaming(options)
        if isinstance(item, DataError):
            raise item
        before: list[str] = []
        for word in self._notice.checking(self._stream_words(self._frames_of(item, options)[1], options)):
            yield join_spoken([*before, word.word])[len("".join(before)) :]
            before = [word.word]

    def _frames_of(self, item: object, options: SpeechOptions) -> tuple[str | None, Iterator[np.ndarray]]:
        return frames_of(item, front_end(self.codecs), options)

    def _whole_or_chunks(self, blocks: Iterator[np.ndarray]) -> np.ndarray | Iterator[Chunk]:
        front, head, length = front_end(self.codecs), [], 0
        for block in blocks:
            head.append(block)
            length += len(block)
            if length > min(front.longest, WINDOW):
                chunks = split_into_chunks(chain(head, blocks), front.typical, front.spectra)
                return with_progress(chunks) if "encoder" in self.codecs else chunks
        return concat_frames(head, front.width)

    def _listener(self, options: SpeechOptions) -> Listener:
        self.check_streaming(options)
        return Listener(self.run, self.codecs, self._search(options).in_steps)

    def _stream_words(self, blocks: Iterable[np.ndarray], options: SpeechOptions) -> Iterator[Word]:
        listener = self._listener(options)
        for frames in blocks:
            yield from listener.feed_frames(frames)
        yield from listener.finish()

    def _run_network(self, chunks: Iterable[Chunk], options: SpeechOptions) -> Iterator[tuple[Chunk, np.ndarray]]:
        """Each chunk with its log-probabilities, (steps, symbols)."""
        chunks, encodes = iter(chunks), "encoder" in self.codecs and not self.cached_encoder
        # An encoder hears each chunk at full volume, and so finds letters even in a moment of hiss.
        front, hiss = front_end(self.codecs), 0 if "encoder" in self.codecs else SHORTEST_HISS
        while some := list(islice(chunks, _CHUNKS_AT_ONCE)):
            sounds = [_Sound(chunk.frames, is_silent(front.spectra(chunk.frames), hiss)) for chunk in some]
            if encodes:
                outputs = self.side_by_side(lambda one: self._heard([one], options)[0], sounds, _Sound.work)
            else:
                outputs = self._heard(sounds, options)
            yield from zip(some, outputs, strict=True)

    def _heard(self, sounds: list[_Sound], options: SpeechOptions) -> list[np.ndarray]:
        examples = self._examples(sounds, options)
        outputs = self.batched(examples, [len(each["features"]) for each in examples], self._log_probs)
        for log_probs, sound in zip(outputs, sounds, strict=True):
            log_probs[:, UNKNOWN] = -np.inf
            if sound.is_silent:
                log_probs[:], log_probs[:, BLANK] = -np.inf, 0
        return outputs

    def _examples(self, sounds: list[_Sound], options: SpeechOptions) -> list[Example]:
        if mels := self.codecs.get("mels"):
            return [{"features": mels.normalise(pad_with_silence(frames))} for frames, _ in sounds]
        clips = [without_noise(frames.ravel(), options.denoise).reshape(frames.shape) for frames, _ in sounds]
        if self.cached_encoder:
            return list(self.cached_encoder.features(clips, FRAMES_AT_ONCE, len))
        return [
            {"features": self.codecs["encoder"].blank(frames) if sound.is_silent else self._encoded(frames)}
            for frames, sound in zip(clips, sounds, strict=True)
        ]

    def _encoded(self, frames: np.ndarray) -> np.ndarray:
        return self.codecs["encoder"].encode(frames, partial(self.run, "read"))

    def _log_probs(self, examples: list[Example]) -> Iterator[np.ndarray]:
        batch = pad(examples)
        outputs, steps = self.run("forward", features=batch["features"], lengths=batch["features_lengths"])
        return (log_probs[:length] for log_probs, length in zip(outputs, steps, strict=True))

    def _transcript(
        self, name: str | None, outputs: Iterable[tuple[Chunk, np.ndarray]], options: SpeechOptions
    ) -> Transcript:
        characters, search, front = self.codecs["characters"], self._search(options), front_end(self.codecs)
        words: list[Word] = []
        choices, loudness = [], Loudness(front.spectra)
        for segment in segments(loudness.noting(outputs), characters.rows[" "], front.step):
            found = search.whole(segment.log_probs, characters.rows[" "])
            if best := found[0].symbols:
                words += timed_words(segment, best, align(segment.log_probs, best), characters)
            if options.nbest:
                choices.append([("".join(characters.decode(symbols)), score) for symbols, score in found])
        if "encoder" in self.codecs:
            words = loudness.widened_words(words)
        result = Transcript(name, join_spoken([word.word for word in words]), words, duration=loudness.seconds)
        return replace(result, alternatives=alternatives(choices, options.nbest)) if options.nbest else result

    def _search(self, options: SpeechOptions) -> Search:
        search = Search.of(options, self.codecs["characters"], self._fusion(options), self.is_verbatim)
        narrows = "encoder" in self.codecs and not search.lexicon
        return search._replace(margin=MARGIN_ON_AN_ENCODER) if narrows else search

    def _fusion(self, options: SpeechOptions) -> Fusion | None:
        grams = self.codecs.get("grams")
        if not options.lm_weight or not (options.lm or (grams and grams.helps)):
            return None
        if options.lm not in self._languages:
            characters = self.codecs["characters"]
            self._languages[options.lm] = (
                NeuralLanguageModel(options.lm, characters)
                if options.lm
                else NgramLanguageModel(self.codecs["grams"], characters)
            )
        return Fusion(self._languages[options.lm], options.lm_weight, options.lm_bonus)

    @cached_property
    def _notice(self) -> NarrowModelNotice:
        is_narrow = self.saved_as and self.saved_as[1].card and "mels" in self.codecs
        return NarrowModelNotice(self.codecs.get("grams") if is_narrow else None)

    @cached_property
    def _languages(self) -> dict[str | None, NgramLanguageModel | NeuralLanguageModel]:
        return {}


def _swelling_noise(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    """Steady noise would count as silence, which an encoder is never given."""
    return (rng.standard_normal(shape) * np.geomspace(0.01, 1, shape[0])[:, None]).astype(np.float32)
