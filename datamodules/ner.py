"""Sentences with their entities."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.batches import Batch, Example
from rnnsuite.datamodules.codecs import Codecs
from rnnsuite.datamodules.codecs.features import spelling, tagger_batch, tagger_example, word_form
from rnnsuite.datamodules.codecs.tags import Tags
from rnnsuite.datamodules.codecs.vocabulary import Vocabulary
from rnnsuite.datamodules.codecs.words import has_unspaced
from rnnsuite.datamodules.formats import tagged
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place, Span, TaggedText
from rnnsuite.datamodules.formats.spans import tag_text
from rnnsuite.datamodules.loader import BatchLoader
from rnnsuite.datamodules.rare_words import RareWordDropout
from rnnsuite.datamodules.settings import Reading, WordLoader
from rnnsuite.errors import DataError

_MOST_TYPES = 500


class NerDataModule(DataModule[TaggedText]):
    Settings = WordLoader

    def read(self, source: Any, reading: Reading, problems: Problems) -> Mapping[str, Iterator[TaggedText]]:
        return {split: map(_resplit, records) for split, records in tagged.read(source, reading, problems).items()}

    def size(self, record: TaggedText) -> int:
        return len(record.tokens)

    def key(self, record: TaggedText) -> str:
        return " ".join(record.tokens)

    def labels(self, record: TaggedText) -> Sequence[str]:
        return [span.label for span in record.spans]

    def renamed(self, record: TaggedText, names: Mapping[str, str]) -> TaggedText:
        """A type that is renamed to O is no longer an entity."""
        spans = (Span(start, end, names.get(label, label)) for start, end, label in record.spans)
        return replace(record, spans=tuple(span for span in spans if span.label != "O"))

    def check_whole(self, records: Sequence[TaggedText], problems: Problems) -> None:
        types = {span.label for record in records for span in record.spans}
        file = Place(records[0].place.file)
        if not types:
            raise SourceError(file, "No example marks an entity. Mark some, or name the tags' column with --target.")
        if len(types) > _MOST_TYPES:
            raise SourceError(
                file,
                f"There are {len(types):,} entity types, and the limit is {_MOST_TYPES}. "
                "Is that the right column? Name the tags' column with --target.",
            )

    def fit_codecs(self, records: Sequence[TaggedText], base: Codecs | None, keep_labels: bool) -> Codecs:
        base = base or {}
        marked = {span.label for record in records for span in record.spans}
        rehearsed = set(base["tags"].labels) - marked if base and keep_labels else set()
        tokens = [token for record in records for token in record.tokens]
        return {
            "words": Vocabulary.fit(map(word_form, tokens), base.get("words"), most=self.settings.vocabulary_size),
            "characters": Vocabulary.fit("".join(map(spelling, tokens)), base.get("characters")),
            "tags": Tags.of(marked | rehearsed, rehearsed),
        }

    def encode(self, record: TaggedText) -> Example:
        tags = self.codecs["tags"].encode(record.spans, len(record.tokens))
        return {**tagger_example(record.tokens, self.codecs), "tags": tags}

    def train_dataloader(self) -> BatchLoader:
        examples, sizes = self.examples("train")
        texts = (examples[index]["words"] for index in range(len(sizes)))
        self._hide = RareWordDropout(texts, len(self.codecs["words"]), self.settings.word_dropout)
        return super().train_dataloader()

    def augment(self, example: Example, rng: np.random.Generator) -> Example:
        return {**example, "words": self._hide(example["words"], rng)}

    def collate(self, examples: Sequence[Example]) -> Batch:
        return tagger_batch(examples)


def _resplit(record: TaggedText) -> TaggedText:
    """Text of a script without spaces, split as prediction will split it, whether it came in words or characters."""
    if not has_unspaced("".join(record.tokens)):
        return record
    by_character = all(len(token) == 1 for token in record.tokens)
    text, starts = "", []
    for before, token in pairwise(["", *record.tokens]):
        text += "" if by_character or has_unspaced(before[-1:] + token[:1]) else " "
        starts.append(len(text))
        text += token
    spans = [
        (starts[start], starts[end - 1] + len(record.tokens[end - 1]), label) for start, end, label in record.spans
    ]
    with suppress(DataError):  # An entity of nothing but spaces has no place in raw text.
        return tag_text(record.place, text, spans)
    return record
