"""What the datamodules of the taggers share. Entities, words and parts of speech are all spans over tokens."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from rnnsuite.datamodules.codecs.text.features import WORD_TAGGER
from rnnsuite.datamodules.codecs.text.tags import T, TaggerCodecs
from rnnsuite.datamodules.common.words import WordDataModule
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place, Span, TaggedText
from rnnsuite.datamodules.pipeline.batches import Example

_MOST_LABELS = 500


class TaggerDataModule(WordDataModule[TaggedText, TaggerCodecs[T]]):
    features = WORD_TAGGER

    def tokens(self, record: TaggedText) -> Sequence[str]:
        return record.tokens

    def size(self, record: TaggedText) -> int:
        return len(record.tokens)

    def key(self, record: TaggedText) -> str:
        return " ".join(record.tokens)

    def labels(self, record: TaggedText) -> Sequence[str]:
        return [span.label for span in record.spans]

    def renamed(self, record: TaggedText, names: Mapping[str, str]) -> TaggedText:
        spans = (Span(start, end, names.get(label, label)) for start, end, label in record.spans)
        if taught := record.probabilities:
            taught = taught._replace(names=tuple(self.renamed_tag(tag, names) for tag in taught.names))
        return replace(record, spans=tuple(spans), probabilities=taught)

    def renamed_tag(self, tag: str, names: Mapping[str, str]) -> str:
        return names.get(tag, tag)

    def check_whole(self, records: Sequence[TaggedText], problems: Problems) -> None:
        if len(labels := {span.label for record in records for span in record.spans}) > _MOST_LABELS:
            raise SourceError(
                Place(records[0].place.file),
                f"There are {len(labels):,} different labels, and the limit is {_MOST_LABELS}. "
                "Is that the right column? Name the tags' column with --target.",
            )

    def inputs(self, records: Sequence[TaggedText]) -> Sequence[object]:
        return [" ".join(record.tokens) for record in records]

    def encode(self, record: TaggedText) -> Example:
        codec = self.codecs["tags"]
        example = self.features.encode(record.tokens, self.codecs)
        example["tags"] = codec.encode(record.spans, len(record.tokens))
        if self.corpus.taught:
            taught = record.probabilities
            found = taught.over(codec.rows) if taught else example["tags"][:, None] == np.arange(len(codec))
            example["tag_probabilities"] = found.astype(np.float16)
        return example
