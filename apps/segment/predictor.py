"""Splitting a text into words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, get_type_hints

from rnnsuite.apps.common.predictor import Result, as_text
from rnnsuite.apps.common.tagger.predictor import TaggingPredictor
from rnnsuite.apps.segment import APP
from rnnsuite.datamodules.codecs.text.features import SEGMENTER, WordCodecs
from rnnsuite.datamodules.codecs.text.tags import BoundaryTags
from rnnsuite.datamodules.codecs.text.words import characters_of
from rnnsuite.settings import Settings


@dataclass(frozen=True)
class Segmentation(Result):
    """The words are the text's own characters, in order, without its spaces."""

    text: str
    words: list[str]

    def __str__(self) -> str:
        parts, end = [], 0
        for word in self.words:
            start = self.text.find(word[0], end)
            parts += ["\n" * self.text.count("\n", end, start) or " ", word]
            end = start + len(word)
        return "".join(parts[1:])


class Text(NamedTuple):
    given: str
    characters: list[str]
    after_spaces: set[int]  # the characters that a space stood before, each of which begins a word


class SegmentPredictor(TaggingPredictor[Text, Segmentation, BoundaryTags, Settings]):
    app = APP
    features = SEGMENTER
    codec_types = get_type_hints(WordCodecs) | {"tags": BoundaryTags}
    columns = ("words",)

    def prepare(self, item: object, options: Settings) -> Text:
        given = as_text(item)
        found = characters_of(given)
        gaps = (start + len(character) < following for (character, start), (_, following) in pairwise(found))
        return Text(given, [character for character, _ in found], {n for n, gap in enumerate(gaps, 1) if gap})

    def split(self, text: str) -> list[str]:
        return [character for character, _ in characters_of(text)]

    def infer(self, prepared: Sequence[Text], options: Settings) -> list[Segmentation]:
        results = []
        for text, spans in zip(prepared, self.tag([text.characters for text in prepared]), strict=True):
            edges = sorted({0, len(text.characters), *text.after_spaces, *(span.start for span, _ in spans)})
            results.append(Segmentation(text.given, ["".join(text.characters[a:b]) for a, b in pairwise(edges)]))
        return results
