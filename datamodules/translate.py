"""Parallel text."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from rnnsuite.datamodules.base import DataModule, Examples
from rnnsuite.datamodules.codecs.text.pieces import Pieces, Seq2SeqCodecs, fewest_pieces
from rnnsuite.datamodules.codecs.text.words import split_words
from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.records import SentencePair
from rnnsuite.datamodules.formats.texts import parallel
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.datamodules.pipeline.holdout import sample_of
from rnnsuite.datamodules.settings import PieceLoader, Reading


class TranslateDataModule(DataModule[SentencePair, Seq2SeqCodecs]):
    Settings = PieceLoader
    settings: PieceLoader
    largest_default_batch = 64
    key_name = "source text"

    def read(self, source: object, reading: Reading, problems: Problems) -> Mapping[str, Iterator[SentencePair]]:
        return parallel.read(source, reading, problems)

    def size(self, record: SentencePair) -> int:
        return max(len(split_words(record.source)), len(split_words(record.target)))

    def check_trainable(self, record: SentencePair, size: int) -> None:
        super().check_trainable(record, max(size, fewest_pieces(record.source), fewest_pieces(record.target)))

    def key(self, record: SentencePair) -> str:
        return record.source

    def inputs(self, records: Sequence[SentencePair]) -> Sequence[object]:
        return [record.source for record in records]

    def fit_codecs(
        self, records: Sequence[SentencePair], base: Seq2SeqCodecs | None, keep_labels: bool
    ) -> Seq2SeqCodecs:
        sample, size = sample_of(records), self.settings.vocabulary_size
        return {
            "source": Pieces.fit([record.source for record in sample], size, base["source"] if base else None),
            "target": Pieces.fit([record.target for record in sample], size, base["target"] if base else None),
        }

    def encode(self, record: SentencePair) -> Example:
        return {
            "source": self.codecs["source"].encode(record.source),
            "target": self.codecs["target"].encode(record.target, first=True),
        }

    def encode_all(self, records: Sequence[SentencePair]) -> tuple[Examples, np.ndarray]:
        """Sized by their pieces, which say better than words how much padding a batch will need."""
        examples, _ = super().encode_all(records)
        return examples, np.array([max(map(len, examples[index].values())) for index in range(len(records))])
