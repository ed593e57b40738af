"""Finding entities in raw text."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, get_type_hints

from rnnsuite.apps.common.outputs.highlighting import highlighted
from rnnsuite.apps.common.predictor import Result, as_text
from rnnsuite.apps.common.tagger.predictor import TaggingPredictor
from rnnsuite.apps.ner import APP
from rnnsuite.datamodules.codecs.text.features import WordCodecs
from rnnsuite.datamodules.codecs.text.tags import Tags
from rnnsuite.datamodules.codecs.text.words import word_offsets
from rnnsuite.settings import Settings

# A line this short was ended by its writer, as in a list or an address. A longer one may only be wrapped.
_BLOCK_END = re.compile(r"^.{0,50}\n", re.MULTILINE)


@dataclass(frozen=True)
class Entity(Result):
    """`text` is `[start:end]` of the input. `score` is the CRF's probability of exactly this span and label."""

    text: str
    label: str
    start: int
    end: int
    score: float

    def __str__(self) -> str:
        return f"{self.text} ({self.label})"


@dataclass(frozen=True)
class Entities(Result):
    text: str
    entities: list[Entity]

    def parts(self) -> Iterator[tuple[str, str | None]]:
        position = 0
        for entity in self.entities:
            yield self.text[position : entity.start], None
            yield entity.text, entity.label
            position = entity.end
        yield self.text[position:], None

    def __str__(self) -> str:
        return "".join(text if label is None else f"[{text}]({label})" for text, label in self.parts())

    def _repr_html_(self) -> str:
        return highlighted(self.parts())


class Text(NamedTuple):
    given: str
    blocks: list[list[tuple[int, int]]]  # the tokens' offsets, in runs that no entity crosses


class NerPredictor(TaggingPredictor[Text, Entities, Tags]):
    app = APP
    codec_types = get_type_hints(WordCodecs) | {"tags": Tags}
    columns = ("entities",)

    def prepare(self, item: object, options: Settings) -> Text:
        given = as_text(item)
        offsets = word_offsets(given)
        cuts = [bisect_left(offsets, (match.end(), 0)) for match in _BLOCK_END.finditer(given)] if "\n" in given else []
        return Text(given, [offsets[first:stop] for first, stop in pairwise([0, *cuts, len(offsets)])])

    def infer(self, prepared: Sequence[Text], options: Settings) -> list[Entities]:
        found = iter(self.tag([[text[a:b] for a, b in block] for text, blocks in prepared for block in blocks]))
        results = []
        for text, blocks in prepared:
            entities = []
            for offsets in blocks:
                for span, score in next(found):
                    start, end = offsets[span.start][0], offsets[span.end - 1][1]
                    entities.append(Entity(text[start:end], span.label, start, end, score))
            results.append(Entities(text, entities))
        return results
