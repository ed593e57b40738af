"""Tagging the words of raw text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, get_type_hints

from rnnsuite.apps.common.outputs.highlighting import highlighted
from rnnsuite.apps.common.predictor import Result, as_text
from rnnsuite.apps.common.tagger.predictor import TaggingPredictor
from rnnsuite.apps.pos import APP
from rnnsuite.datamodules.codecs.text.features import WordCodecs
from rnnsuite.datamodules.codecs.text.tags import TokenTags
from rnnsuite.datamodules.codecs.text.words import is_unspaced, word_offsets
from rnnsuite.settings import Settings


@dataclass(frozen=True)
class Token(Result):
    """`text` is `[start:end]` of the input. `score` is the CRF's probability of the tag."""

    text: str
    tag: str
    start: int
    end: int
    score: float


@dataclass(frozen=True)
class Tokens(Result):
    text: str
    tokens: list[Token]

    def parts(self) -> Iterator[tuple[str, str | None]]:
        end = None
        for token in self.tokens:
            yield "" if end is None else "\n" * self.text.count("\n", end, token.start) or " ", None
            yield token.text, token.tag
            end = token.end

    def __str__(self) -> str:
        return "".join(text if tag is None else f"{text}/{tag}" for text, tag in self.parts())

    def _repr_html_(self) -> str:
        return highlighted(self.parts())


class Text(NamedTuple):
    given: str
    offsets: list[tuple[int, int]]


class PosPredictor(TaggingPredictor[Text, Tokens, TokenTags, Settings]):
    app = APP
    codec_types = get_type_hints(WordCodecs) | {"tags": TokenTags}
    columns = ("tokens",)

    def prepare(self, item: object, options: Settings) -> Text:
        given = as_text(item)
        offsets: list[tuple[int, int]] = []
        for start, end in word_offsets(given):
            touches = offsets and offsets[-1][1] == start
            if self._reads_segmented and touches and is_unspaced(given[start]) and is_unspaced(given[offsets[-1][0]]):
                start = offsets.pop()[0]
            offsets.append((start, end))
        return Text(given, offsets)

    def split(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self.prepare(text, Settings()).offsets]

    def infer(self, prepared: Sequence[Text], options: Settings) -> list[Tokens]:
        found = self.tag([[text[start:end] for start, end in offsets] for text, offsets in prepared])
        return [
            Tokens(
                text,
                [
                    Token(text[a:b], span.label, a, b, score)
                    for (a, b), (span, score) in zip(offsets, tags, strict=True)
                ],
            )
            for (text, offsets), tags in zip(prepared, found, strict=True)
        ]

    @cached_property
    def _reads_segmented(self) -> bool:
        """A model that learned whole words of a script such as Chinese takes the user's spaces for their edges."""
        return sum(len(word) > 1 and is_unspaced(word) for word in self.codecs["words"].names) > 10
