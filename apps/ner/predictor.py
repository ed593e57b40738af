"""Finding entities in raw text."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from typing import NamedTuple, get_type_hints

from rnnsuite.apps.common.outputs.highlighting import highlighted
from rnnsuite.apps.common.predictor import Result, as_text, when_set
from rnnsuite.apps.common.tagger.predictor import TaggingPredictor
from rnnsuite.apps.common.text.signs import TOKENS_SEEN, signs_in
from rnnsuite.apps.ner import APP
from rnnsuite.apps.ner.config import NerOptions
from rnnsuite.apps.ner.patterns import READY, patterns_of
from rnnsuite.datamodules.codecs.text.features import WordCodecs
from rnnsuite.datamodules.codecs.text.tags import Tags
from rnnsuite.datamodules.codecs.text.words import word_offsets
from rnnsuite.datamodules.formats.records import Span
from rnnsuite.errors import DataError

# A line this short was ended by its writer, as in a list or an address. A longer one may only be wrapped.
_BLOCK_END = re.compile(r"^.{0,50}\n", re.MULTILINE)


@dataclass(frozen=True)
class Entity(Result):
    """`text` is `[start:end]` of the input. `score` is the CRF's probability of exactly this span and label.

    An entity that a pattern found has a score of 1.
    """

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
    redacted: str | None = when_set()
    unfamiliar: bool | None = when_set()

    def parts(self) -> Iterator[tuple[str, str | None]]:
        if self.redacted is not None:
            yield self.redacted, None
            return
        position = 0
        for entity in self.entities:
            yield self.text[position : entity.start], None
            yield entity.text, entity.label
            position = entity.end
        yield self.text[position:], None

    def __str__(self) -> str:
        return "".join(text if label is None else f"[{text}]({label})" for text, label in self.parts())

    def hides_its_input(self) -> bool:
        return self.redacted is not None

    def _repr_html_(self) -> str:
        return highlighted(self.parts())


class Text(NamedTuple):
    given: str
    blocks: list[list[tuple[int, int]]]  # the tokens' offsets, in runs that no entity crosses
    matched: Sequence[Span] = ()  # by `--patterns`, in characters


class NerPredictor(TaggingPredictor[Text, Entities, Tags, NerOptions]):
    app = APP
    codec_types = get_type_hints(WordCodecs) | {"tags": Tags}
    columns = ("entities",)
    optional_columns = ("redacted",)

    @property
    def named_values(self) -> Mapping[str, Sequence[str]]:
        return {"patterns": list(READY)}

    def results(self, inputs: Iterable[object], options: NerOptions) -> Iterator[Entities | DataError]:
        patterns_of(options.patterns)  # A fault in their file is no fault of one input.
        return super().results(inputs, options)

    def prepare(self, item: object, options: NerOptions) -> Text:
        given = as_text(item)
        offsets = word_offsets(given)
        cuts = [bisect_left(offsets, (match.end(), 0)) for match in _BLOCK_END.finditer(given)] if "\n" in given else []
        blocks = [offsets[first:stop] for first, stop in pairwise([0, *cuts, len(offsets)])]
        return Text(given, blocks, list(patterns_of(options.patterns).find(given)) if options.patterns else ())

    def infer(self, prepared: Sequence[Text], options: NerOptions) -> list[Entities]:
        found = iter(self.tag([[text[a:b] for a, b in block] for text, blocks, _ in prepared for block in blocks]))
        results = []
        for text, blocks, matched in prepared:
            entities = []
            for offsets in blocks:
                for span, score in next(found):
                    start, end = offsets[span.start][0], offsets[span.end - 1][1]
                    if score >= options.min_score:
                        entities.append(Entity(text[start:end], span.label, start, end, score))
            result = Entities(text, _merged(text, matched, entities) if matched else entities)
            if options.redact:
                redacted = "".join(part if label is None else f"[{label}]" for part, label in result.parts())
                result = replace(result, redacted=redacted)
            results.append(result)
        return results

    def signs(self, prepared: Text, result: Entities) -> Sequence[float]:
        offsets = islice(chain.from_iterable(prepared.blocks), TOKENS_SEEN)
        return signs_in([prepared.given[start:end] for start, end in offsets], self.codecs)


def _merged(text: str, matched: Sequence[Span], tagged: list[Entity]) -> list[Entity]:
    """Where two overlap, the longer wins, and of equal ones the pattern's.

    What is left of the other stays an entity, so that redaction misses nothing that was found.
    """
    candidates = [*(Entity(text[start:end], label, start, end, 1.0) for start, end, label in matched), *tagged]
    taken, entities = bytearray(len(text)), []
    for each in sorted(candidates, key=lambda each: each.start - each.end):
        for free in re.finditer(b"\0+", taken[each.start : each.end]):
            part = text[each.start + free.start() : each.start + free.end()]
            if kept := part.strip():
                start = each.start + free.start() + part.index(kept)
                entities.append(replace(each, text=kept, start=start, end=start + len(kept)))
        taken[each.start : each.end] = b"\1" * (each.end - each.start)
    return sorted(entities, key=lambda each: each.start)
