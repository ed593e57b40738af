"""What the taggers share in prediction: the likeliest spans of a text of any length, with their probabilities."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from rnnsuite.apps.common.predictor import Options, Out, P, made_up_texts
from rnnsuite.apps.common.text.predictor import WordPredictor
from rnnsuite.datamodules.codecs.text.features import WORD_TAGGER, Features
from rnnsuite.datamodules.codecs.text.tags import T, TaggerCodecs
from rnnsuite.datamodules.codecs.text.words import sentence_ranges, split_words
from rnnsuite.datamodules.formats.records import Span
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.models.search.chain import Chains, expectations, span_probabilities, viterbi

# In tokens. A short text is read whole, a longer one by sentences, and an endless sentence in windows.
_READ_WHOLE = 64
_WINDOW = 1000
_CONTEXT = 50

Scored = tuple[Span, float]


class Window(NamedTuple):
    """Tokens `read` of one text are tagged, and the spans that start in `kept` count."""

    text: int
    read: range
    kept: range


class TaggingPredictor(WordPredictor[P, Out, TaggerCodecs[T], Options]):
    features: ClassVar[Features] = WORD_TAGGER
    batch_size = 256

    def tag(self, texts: Sequence[Sequence[str]]) -> list[list[Scored]]:
        """The spans, with their probabilities, of texts that are already split into tokens."""
        windows = [window for number, tokens in enumerate(texts) for window in windows_of(number, tokens)]
        pieces = [texts[window.text][window.read.start : window.read.stop] for window in windows]
        tagged = self.batched(pieces, [len(piece) for piece in pieces], self._tag_batch)
        found: list[list[Scored]] = [[] for _ in texts]
        for window, spans in zip(windows, tagged, strict=True):
            earlier = found[window.text]
            for (start, end, label), score in spans:
                span = Span(window.read.start + start, window.read.start + end, label)
                if span.start in window.kept and (not earlier or earlier[-1][0].end <= span.start):
                    earlier.append((span, score))
        return found

    def split(self, text: str) -> list[str]:
        """A raw text's tokens."""
        return split_words(text)

    def posteriors(self, texts: Sequence[Sequence[str]]) -> list[Example]:
        """For each text, which is read whole, its likeliest `tags` and all their `probabilities`: (tokens, tags)."""

        def infer(pieces: list[Sequence[str]]) -> Iterator[Example]:
            chain = self._chain(pieces)
            for length, tags, probs in zip(
                chain.lengths, viterbi(*chain), expectations(Chains.of(*chain))[1], strict=True
            ):
                yield {"tags": tags[:length].astype(np.int32), "probabilities": probs[:length].astype(np.float32)}

        return self.batched(texts, [len(text) for text in texts], infer)

    def trace_calls(self, size: int) -> None:
        self.predict(made_up_texts(size))

    def read(self, text: str) -> list[str]:
        """Run the encoder over a text once, and name its steps. The lab watches the gates meanwhile."""
        self._chain([tokens := self.split(text)])
        return tokens

    def _chain(self, pieces: list[Sequence[str]]) -> Chains:
        batch = self.features.encode_batch(pieces, self.codecs) | self.encoded(map(self.features.spaced, pieces))
        return Chains(self.run("forward", **batch), batch["lengths"], *self.run("potentials"))

    def _tag_batch(self, pieces: list[Sequence[str]]) -> list[list[Scored]]:
        chain = self._chain(pieces)
        tags = viterbi(*chain)
        spans = [self.codecs["tags"].decode(row, len(piece)) for row, piece in zip(tags, pieces, strict=True)]
        places = [(item, span.start, span.end) for item, each in enumerate(spans) for span in each]
        scores = iter(span_probabilities(*chain, tags, np.array(places, np.int64).reshape(-1, 3)).tolist())
        return [[(span, next(scores)) for span in each] for each in spans]


def windows_of(number: int, tokens: Sequence[str]) -> Iterator[Window]:
    for first, stop in sentence_ranges(tokens) if len(tokens) > _READ_WHOLE else [(0, len(tokens))]:
        for start in range(first, stop, _WINDOW):
            read = range(max(first, start - _CONTEXT), min(stop, start + _WINDOW + _CONTEXT))
            yield Window(number, read, range(start, start + _WINDOW))
