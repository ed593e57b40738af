"""Sentences with their entities."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import numpy as np

from rnnsuite.datamodules.codecs.text.tags import TaggerCodecs, Tags
from rnnsuite.datamodules.codecs.text.words import has_unspaced, join_words
from rnnsuite.datamodules.common.mention_swap import MentionSwap
from rnnsuite.datamodules.common.tagger import TaggerDataModule
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place, TaggedText
from rnnsuite.datamodules.formats.tagging import tagged
from rnnsuite.datamodules.formats.tagging.spans import tag_text
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.datamodules.pipeline.loader import BatchLoader
from rnnsuite.datamodules.settings import EntityLoader, Reading
from rnnsuite.errors import DataError

_MOST_REPEATS = 10


class NerDataModule(TaggerDataModule[Tags]):
    Settings = EntityLoader
    settings: EntityLoader

    @property
    def rehearsed_dev(self) -> Sequence[TaggedText]:
        """The old name of `labelled("dev")`."""
        return self.labelled("dev")

    def read(self, source: object, reading: Reading, problems: Problems) -> Mapping[str, Iterator[TaggedText]]:
        return {split: map(_resplit, records) for split, records in tagged.read(source, reading, problems).items()}

    def renamed(self, record: TaggedText, names: Mapping[str, str]) -> TaggedText:
        """A type that is renamed to O is no longer an entity."""
        record = super().renamed(record, names)
        return replace(record, spans=tuple(span for span in record.spans if span.label != "O"))

    def renamed_tag(self, tag: str, names: Mapping[str, str]) -> str:
        label = names.get(tag[2:], tag[2:])
        return "O" if label == "O" else tag[:2] + label

    def check_whole(self, records: Sequence[TaggedText], problems: Problems) -> None:
        super().check_whole(records, problems)
        if not any(record.spans for record in records):
            message = "No example marks an entity. Mark some, or name the tags' column with --target."
            raise SourceError(Place(records[0].place.file), message)

    def inputs(self, records: Sequence[TaggedText]) -> Sequence[object]:
        return [join_words(record.tokens) for record in records]

    def fit_codecs(
        self, records: Sequence[TaggedText], base: TaggerCodecs[Tags] | None, keep_labels: bool
    ) -> TaggerCodecs[Tags]:
        marked = {span.label for record in records for span in record.spans}
        rehearsed = set(base["tags"].labels) - marked if base and keep_labels else set()
        return {**self.word_codecs(records, base), "tags": Tags.of(marked | rehearsed, rehearsed)}

    def training_records(self) -> Sequence[TaggedText]:
        """In rehearsal, the records with entities of their own are repeated up to a third of all.

        A rare new type would otherwise be drowned by the types that the model already knows.
        """
        records = self.labelled("train")
        if not self.codecs["tags"].rehearsed:
            return records
        marked = [each for own, each in zip(self.records("train"), records, strict=True) if own.spans]
        repeats = min(_MOST_REPEATS, (len(records) - len(marked)) // (2 * len(marked)))
        return [*records, *marked * (repeats - 1)]

    def train_dataloader(self) -> BatchLoader:
        if share := self.settings.swap_entities:
            self._swap = MentionSwap(self.training_records(), self.examples("train")[0], self.codecs["tags"], share)
        return super().train_dataloader()

    def augment(self, example: Example, rng: np.random.Generator) -> Example:
        return super().augment(self._swap(example, rng) if self.settings.swap_entities else example, rng)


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
