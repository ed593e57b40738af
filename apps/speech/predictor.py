"""From a recording to its words and their times."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from io import BufferedIOBase
from itertools import chain, islice
from typing import Any, get_type_hints

import numpy as np

from rnnsuite.apps.common.predictor import Predictor, Result, trace_lengths, when_set, with_alternatives
from rnnsuite.apps.speech import APP
from rnnsuite.apps.speech.chunks import WINDOW, Chunk, is_silent, segments, split_into_chunks
from rnnsuite.apps.speech.config import SpeechConfig, SpeechOptions
from rnnsuite.apps.speech.features import Clip, frames_of, is_samples
from rnnsuite.apps.speech.language_models import NeuralLanguageModel, NgramLanguageModel
from rnnsuite.apps.speech.listener import Listener
from rnnsuite.apps.speech.search import Alternative, Search, alternatives
from rnnsuite.apps.speech.words import Word, timed_words
from rnnsuite.datamodules.codecs.speech.mels import SpeechCodecs, concat_frames, pad_with_silence
from rnnsuite.datamodules.codecs.speech.transcripts import join_spoken
from rnnsuite.datamodules.codecs.vocabulary import UNKNOWN
from rnnsuite.datamodules.pipeline.batches import Example, pad
from rnnsuite.errors import DataError, UsageError
from rnnsuite.models.search.ctc import BLANK, Fusion, align

_CHUNKS_AT_ONCE = 32


@dataclass(frozen=True)
class Transcript(Result):
    """`audio` is the file's name, or None for samples."""

    audio: str | None
    text: str
    words: list[Word]
    alternatives: list[Alternative] | None = when_set()

    def __str__(self) -> str:
        return with_alternatives(self.text, self.alternatives)


class SpeechPredictor(Predictor[Clip | Transcript, Transcript, SpeechCodecs, SpeechOptions]):
    """Takes a path, a file's bytes, or `(samples, rate)`."""

    app = APP
    config: SpeechConfig
    codec_types = get_type_hints(SpeechCodecs)
    columns = ("text",)
    chunk_size, batch_size = 64, 32

    def is_single(self, inputs: object) -> bool:
        return is_samples(inputs) or isinstance(inputs, np.ndarray | BufferedIOBase) or super().is_single(inputs)

    def prepare(self, item: object, options: SpeechOptions) -> Clip | Transcript:
        """A short recording waits for its batch. A long one is transcribed as it is read, and never held.

        So is any by a one-direction model, whose text is then that of its stream.
        """
        mels = self.codecs["mels"]
        name, blocks = frames_of(item, mels.bands, options)
        if self.writes_in_parts and not options.nbest:
            words = list(self._stream_words(blocks, options))
            return Transcript(name, join_spoken([word.word for word in words]), words)
        head, length = [], 0
        for block in blocks:
            head.append(block)
            length += len(block)
            if length > min(mels.longest, WINDOW):
                chunks = split_into_chunks(chain(head, blocks), mels.typical)
                return self._transcript(name, self._run_network(chunks), options)
        return Clip(name, concat_frames(head, mels.bands))

    def infer(self, prepared: Sequence[Clip | Transcript], options: SpeechOptions) -> list[Transcript]:
        outputs = self._run_network(Chunk(0, clip.frames) for clip in prepared if isinstance(clip, Clip))
        return [
            self._transcript(each.name, [next(outputs)], options) if isinstance(each, Clip) else each
            for each in prepared
        ]

    @property
    def writes_in_parts(self) -> bool:  # type: ignore[override]
        return not self.config.bidirectional

    def check_streaming(self, options: SpeechOptions) -> None:
        if self.config.bidirectional:
            raise UsageError(
                "This model cannot stream: it also reads a recording backward, and so must wait for its end. Use the "
                "shipped speech-stream, or train one that can: rnnsuite train speech --model.bidirectional false"
            )
        if options.nbest:
            raise UsageError("A stream's words are final, so it has no alternatives. Leave out --nbest.")

    def trace_calls(self, size: int) -> None:
        mels, rng = self.codecs["mels"], np.random.default_rng(size)
        clips = [rng.normal(mels.mean, 2, (10 * length, mels.bands)) for length in trace_lengths(size)]
        list(self._run_network(Chunk(0, frames) for frames in clips))
        if self.writes_in_parts:
            list(self._stream_words(clips, SpeechOptions()))

    def listen(self, **options: Any) -> Listener:
        """For sound that is handed over chunk by chunk. Takes the options of `rnnsuite predict`."""
        return self._listener(self.options_of(options))

    def parts_of(self, item: object, options: SpeechOptions) -> Iterator[str]:
        """Each word as it settles, with any space before it. `item` may also be an iterator of `(samples, rate)`."""
        self.check_streaming(options)
        if isinstance(item, DataError):
            raise item
        before: list[str] = []
        for word in self._stream_words(frames_of(item, self.codecs["mels"].bands, options)[1], options):
            yield join_spoken([*before, word.word])[len("".join(before)) :]
            before = [word.word]

    def _listener(self, options: SpeechOptions) -> Listener:
        self.check_streaming(options)
        return Listener(self.run, self.codecs, self._search(options).in_steps)

    def _stream_words(self, blocks: Iterable[np.ndarray], options: SpeechOptions) -> Iterator[Word]:
        listener = self._listener(options)
        for frames in blocks:
            yield from listener.feed_frames(frames)
        yield from listener.finish()

    def _run_network(self, chunks: Iterable[Chunk]) -> Iterator[tuple[Chunk, np.ndarray]]:
        """Each chunk with its log-probabilities, (steps, symbols)."""
        chunks = iter(chunks)
        while some := list(islice(chunks, _CHUNKS_AT_ONCE)):
            examples = [{"features": self.codecs["mels"].normalise(pad_with_silence(chunk.frames))} for chunk in some]
            outputs = self.batched(examples, [len(each["features"]) for each in examples], self._log_probs)
            for chunk, log_probs in zip(some, outputs, strict=True):
                log_probs[:, UNKNOWN] = -np.inf
                if is_silent(chunk.frames):
                    log_probs[:], log_probs[:, BLANK] = -np.inf, 0
                yield chunk, log_probs

    def _log_probs(self, examples: list[Example]) -> Iterator[np.ndarray]:
        batch = pad(examples)
        outputs, steps = self.run("forward", features=batch["features"], lengths=batch["features_lengths"])
        return (log_probs[:length] for log_probs, length in zip(outputs, steps, strict=True))

    def _transcript(
        self, name: str | None, outputs: Iterable[tuple[Chunk, np.ndarray]], options: SpeechOptions
    ) -> Transcript:
        characters, search = self.codecs["characters"], self._search(options)
        words: list[Word] = []
        choices = []
        for segment in segments(outputs, characters.rows[" "]):
            found = search.whole(segment.log_probs, characters.rows[" "])
            if best := found[0].symbols:
                words += timed_words(segment, best, align(segment.log_probs, best), characters)
            if options.nbest:
                choices.append([("".join(characters.decode(symbols)), score) for symbols, score in found])
        result = Transcript(name, join_spoken([word.word for word in words]), words)
        return replace(result, alternatives=alternatives(choices, options.nbest)) if options.nbest else result

    def _search(self, options: SpeechOptions) -> Search:
        return Search.of(options, self.codecs["characters"], self._fusion(options))

    def _fusion(self, options: SpeechOptions) -> Fusion | None:
        if not options.lm_weight or not (options.lm or "grams" in self.codecs):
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
    def _languages(self) -> dict[str | None, NgramLanguageModel | NeuralLanguageModel]:
        return {}
