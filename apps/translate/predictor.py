"""Translating texts of any length, sentence by sentence."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, get_type_hints

import numpy as np

from rnnsuite.apps.common.config import Decoding
from rnnsuite.apps.common.predictor import Result, as_text, unlisted, when_set, with_alternatives
from rnnsuite.apps.common.seq2seq.predictor import AnyState, CopyingState, Seq2SeqPredictor, score_of
from rnnsuite.apps.translate import APP
from rnnsuite.apps.translate.config import TranslateConfig
from rnnsuite.apps.translate.limits import most_repeats, most_tokens
from rnnsuite.apps.translate.names import wanted_pieces
from rnnsuite.datamodules.codecs.text.pairs import TranslateCodecs, copies, joins_columns, on_one_line, reads_characters
from rnnsuite.datamodules.codecs.text.pieces import END
from rnnsuite.datamodules.codecs.text.words import join_words, sentence_ranges, split_words, word_offsets
from rnnsuite.datamodules.pipeline.batches import pad
from rnnsuite.models.search.autoregressive import Hypothesis

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_PIECES = 200
_SENTENCES_PLOTTED = 6


@dataclass(frozen=True)
class Alternative(Result):
    translation: str
    score: float


@dataclass(frozen=True)
class Translation(Result):
    """`score` is None for an empty text."""

    text: str
    translation: str
    score: float | None
    alternatives: list[Alternative] | None = when_set()
    # Each sentence's source and target pieces.
    sentences: list[tuple[np.ndarray, list[int]]] = unlisted()
    unfamiliar: bool | None = when_set()

    def __str__(self) -> str:
        return with_alternatives(self.translation, self.alternatives)


class Text(NamedTuple):
    given: str
    lines: list[list[np.ndarray]]  # each line's sentences, as pieces


class TranslatePredictor(Seq2SeqPredictor[Text, Translation, Any]):
    app = APP
    config: TranslateConfig
    codecs: TranslateCodecs
    codec_types = get_type_hints(TranslateCodecs)
    columns = ("translation", "score")

    @property
    def batches_side_by_side(self) -> bool:
        return True

    def prepare(self, item: object, options: Decoding) -> Text:
        given = as_text(item)
        lines = [on_one_line(given)] if joins_columns(self.codecs) else given.strip().split("\n")
        return Text(given, [[part for each in self._sentences(line) for part in self._parts(each)] for line in lines])

    def infer(self, prepared: Sequence[Text], options: Decoding) -> list[Translation]:
        sentences = [sentence for text in prepared for line in text.lines for sentence in line]
        found = iter(self.batched(sentences, list(map(len, sentences)), partial(self._translate, options=options)))
        return [self._result(text, [[next(found) for _ in line] for line in text.lines], options) for text in prepared]

    def signs(self, prepared: Text, result: Translation) -> Sequence[float]:
        """How unsure the translation is, how finely the words were cut, and how many came through unchanged."""
        if not result.score:
            return []
        words, written = prepared.given.split(), set(split_words(result.translation))
        small = [word for word in split_words(prepared.given) if word.islower() and len(word) > 1]
        pieces = sum(len(source) - 1 for source, _ in result.sentences)
        unchanged = sum(word in written for word in small) / (len(small) + 2)
        length = math.log(max(1, len(result.translation)) / len(prepared.given))
        cut = math.log(pieces / len(prepared.given)), math.log(pieces / len(words))
        return [-math.log(result.score), *cut, unchanged, abs(length), min(len(words), 20) ** -0.5]

    def plot(self, result: Translation, figure: "Figure") -> None:
        self.plot_pairs(result.sentences[:_SENTENCES_PLOTTED], figure)
        if len(result.sentences) > _SENTENCES_PLOTTED:
            figure.suptitle(f"The first {_SENTENCES_PLOTTED} of {len(result.sentences):,} sentences")

    def start(self, sources: list[np.ndarray]) -> AnyState:
        state = super().start(sources)
        if not (copies(self.codecs) and self.config.copies):
            return state
        return CopyingState(*state[:3], pad([{"source": source} for source in sources])["source"])

    def _sentences(self, line: str) -> list[str]:
        if not (offsets := word_offsets(line)):
            return []
        is_whole = joins_columns(self.codecs) or reads_characters(self.codecs)
        ranges = [(0, len(offsets))] if is_whole else sentence_ranges([line[start:end] for start, end in offsets])
        return [line[offsets[first][0] : offsets[stop - 1][1]] for first, stop in ranges]

    def _parts(self, sentence: str) -> Iterator[np.ndarray]:
        pieces = self.codecs["source"].encode(sentence)[:-1]
        return (np.append(part, END) for part in np.array_split(pieces, -(-len(pieces) // _MOST_PIECES)))

    def _translate(self, sentences: list[np.ndarray], options: Decoding) -> list[list[Hypothesis]]:
        limits = self.codecs.get("limits")
        lengths = [most_tokens(sentence, limits) for sentence in sentences]
        repeats = [most_repeats(sentence, limits) for sentence in sentences] if limits else []
        start, pieces = self.start(sentences), self.codecs["source"]
        keeps_names = isinstance(start, CopyingState) and not reads_characters(self.codecs)
        wanted = [wanted_pieces(each.tolist(), pieces.shown(each)) for each in sentences] if keeps_names else []
        return self.search(start, lengths, options, repeats=repeats, wanted=wanted)

    def _result(self, text: Text, found: list[list[list[Hypothesis]]], options: Decoding) -> Translation:
        """`found` holds the hypotheses of each sentence of each line."""
        sentences = [hypotheses for line in found for hypotheses in line]
        if not sentences:
            return Translation(text.given, "", None, [] if options.nbest else None, [])

        def ranked(rank: int) -> Alternative:
            chosen = [[each[min(rank, len(each) - 1)] for each in line] for line in found]
            lines = (join_words([self.codecs["target"].decode(one.tokens).strip() for one in line]) for line in chosen)
            return Alternative("\n".join(lines), score_of([one for line in chosen for one in line]))

        best = [ranked(rank) for rank in range(min(options.nbest or 1, max(map(len, sentences))))]
        sources = (sentence for line in text.lines for sentence in line)
        pieces = [(source, each[0].tokens) for source, each in zip(sources, sentences, strict=True)]
        return Translation(text.given, best[0].translation, best[0].score, best if options.nbest else None, pieces)
