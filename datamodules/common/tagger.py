"""What the datamodules of the taggers share. Entities, words and parts of speech are all spans over tokens."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs import Codecs
from rnnsuite.datamodules.codecs.text.features import spelling, tagger_batch, tagger_example, word_form
from rnnsuite.datamodules.codecs.vocabulary import Vocabulary
from rnnsuite.datamodules.common.rare_words import RareWordDropout
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place, Span, TaggedText
from rnnsuite.datamodules.pipeline.batches import Batch, Example
from rnnsuite.datamodules.pipeline.loader import BatchLoader
from rnnsuite.datamodules.settings import WordLoader

_MOST_LABELS = 500


class TaggerDataModule(DataModule[TaggedText]):
    Settings = WordLoader

    def size(self, record: TaggedText) -> int:
        return len(record.tokens)

    def key(self, record: TaggedText) -> str:
        return " ".join(record.tokens)

    def labels(self, record: TaggedText) -> Sequence[str]:
        return [span.label for span in record.spans]

    def renamed(self, record: TaggedText, names: Mapping[str, str]) -> TaggedText:
        spans = (Span(start, end, names.get(label, label)) for start, end, label in record.spans)
        return replace(record, spans=tuple(spans))

    def check_whole(self, records: Sequence[TaggedText], problems: Problems) -> None:
        if len(labels := {span.label for record in records for span in record.spans}) > _MOST_LABELS:
            raise SourceError(
                Place(records[0].place.file),
                f"There are {len(labels):,} different labels, and the limit is {_MOST_LABELS}. "
                "Is that the right column? Name the tags' column with --target.",
            )

    def word_codecs(self, records: Sequence[TaggedText], base: Codecs) -> Codecs:
        tokens = Counter(token for record in records for token in record.tokens)
        words: Counter[str] = Counter()
        characters: Counter[str] = Counter()
        for token, times in tokens.items():
            words[word_form(token)] += times
            for character in spelling(token):
                characters[character] += times
        return {
            "words": Vocabulary.fit(words, base.get("words"), most=self.settings.vocabulary_size),
            "characters": Vocabulary.fit(characters, base.get("characters")),
        }

    def encode(self, record: TaggedText) -> Example:
        tags = self.codecs["tags"].encode(record.spans, len(record.tokens))
        return {**tagger_example(record.tokens, self.codecs), "tags": tags}

    def train_dataloader(self) -> BatchLoader:
        self._word_dropout = RareWordDropout.by_field(*self.examples("train"), self.codecs, self.settings.word_dropout)
        return super().train_dataloader()

    def augment(self, example: Example, rng: np.random.Generator) -> Example:
        return example | {name: hide(example[name], rng) for name, hide in self._word_dropout.items()}

    def collate(self, examples: Sequence[Example]) -> Batch:
        return tagger_batch(examples)
