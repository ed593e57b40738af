"""Parallel text."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol, cast

import numpy as np

from rnnsuite.datamodules.base import DataModule, Examples
from rnnsuite.datamodules.codecs.text.characters import Characters, Pairs, are_words
from rnnsuite.datamodules.codecs.text.pairs import (
    Pairing,
    Tokens,
    TranslateCodecs,
    copies,
    joins_columns,
    on_one_line,
    reads_characters,
)
from rnnsuite.datamodules.codecs.text.pieces import Pieces, fewest_pieces
from rnnsuite.datamodules.codecs.text.words import split_words
from rnnsuite.datamodules.common.name_swap import NameSwap
from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.records import SentencePair
from rnnsuite.datamodules.formats.texts import parallel
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.datamodules.pipeline.holdout import sample_of
from rnnsuite.datamodules.pipeline.loader import BatchLoader
from rnnsuite.datamodules.settings import PairLoader, Reading

log = logging.getLogger(__name__)
_WORDS_A_BATCH = 32


class TokenSettings(Protocol):
    """What the network's settings say of its tokens."""

    unit: str | None
    copies: bool


class TranslateDataModule(DataModule[SentencePair, TranslateCodecs]):
    Settings = PairLoader
    settings: PairLoader
    largest_default_batch = 64
    key_name = "source text"
    _names: NameSwap | None = None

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
        self, records: Sequence[SentencePair], base: TranslateCodecs | None, keep_labels: bool
    ) -> TranslateCodecs:
        config = cast(TokenSettings | None, self.binding.config)
        joined = len(self.corpus.reading.source) > 1 or bool(base and joins_columns(base))
        pairs = [(on_one_line(each.source) if joined else each.source, each.target) for each in sample_of(records)]
        shared = copies(base) if base else not config or config.copies
        source, target = self._fit_tokens(pairs, base, config.unit if config else None, shared)
        return {"source": source, "target": target, "pairing": Pairing(shared, joined)}

    def encode(self, record: SentencePair) -> Example:
        return self._example(on_one_line(record.source) if joins_columns(self.codecs) else record.source, record.target)

    def encode_all(self, records: Sequence[SentencePair]) -> tuple[Examples, np.ndarray]:
        """Sized by their pieces, which say better than words how much padding a batch will need."""
        examples, _ = super().encode_all(records)
        return examples, np.array([max(map(len, examples[index].values())) for index in range(len(records))])

    def train_dataloader(self) -> BatchLoader:
        pieces = self.codecs["target"]
        self._names = NameSwap(pieces.names) if copies(self.codecs) and isinstance(pieces, Pieces) else None
        return super().train_dataloader()

    def default_batch_size(self, split: str, examples: int) -> int:
        if split == "train" and reads_characters(self.codecs):
            return min(_WORDS_A_BATCH, max(4, examples // 50))
        return super().default_batch_size(split, examples)

    def augment(self, example: Example, rng: np.random.Generator) -> Example:
        if not self._names or rng.random() >= self.settings.swap_names:
            return example
        source, target = (self.codecs["target"].decode(example[side].tolist()) for side in ("source", "target"))
        return self._example(*self._names.swapped(source, target, rng))

    def _example(self, source: str, target: str) -> Example:
        return {"source": self.codecs["source"].encode(source), "target": self.codecs["target"].encode(target, True)}

    def _fit_tokens(
        self, pairs: Pairs, base: TranslateCodecs | None, unit: str | None, shared: bool
    ) -> tuple[Tokens, Tokens]:
        known = (base["source"], base["target"]) if base else (None, None)
        if isinstance(known[0], Characters):
            return Characters.fit(pairs, cast(tuple[Characters, Characters], known))
        if not base and (unit == "characters" or (not unit and are_words(pairs))):
            if not unit:
                log.info("This is a list of words, so the model reads characters; --model.unit chooses otherwise.")
            return Characters.fit(pairs)
        (sources, targets), size = zip(*pairs, strict=True), self.settings.vocabulary_size
        source, target = cast(tuple[Pieces | None, Pieces | None], known)
        if shared:
            return (both := Pieces.fit(sources + targets, size, source)), both
        return Pieces.fit(sources, size, source), Pieces.fit(targets, size, target)
