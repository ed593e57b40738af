"""The datamodule of a network that reads tokens through their features."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rnnsuite.datamodules.base import DataModule, Examples
from rnnsuite.datamodules.codecs.text.encoder import TOKENS_AT_ONCE, Spaced
from rnnsuite.datamodules.codecs.text.features import Features, W, WordCodecs
from rnnsuite.datamodules.common.rare_words import RareWordDropout
from rnnsuite.datamodules.pipeline.batches import Batch, Example
from rnnsuite.datamodules.pipeline.cache import CachedExamples
from rnnsuite.datamodules.pipeline.holdout import sample_of
from rnnsuite.datamodules.pipeline.loader import BatchLoader
from rnnsuite.datamodules.pipeline.memo import Outputs
from rnnsuite.datamodules.pipeline.task import R
from rnnsuite.datamodules.settings import WordLoader
from rnnsuite.terminal import track


@dataclass(frozen=True)
class EncodedExamples:
    """Each example with its tokens' features from a frozen encoder, which are cached apart."""

    examples: Examples
    features: Outputs

    def __getitem__(self, index: int) -> Example:
        return self.examples[index] | {"encoded": self.features[index]["features"]}


class WordDataModule(DataModule[R, W]):
    Settings = WordLoader
    settings: WordLoader
    features: ClassVar[Features]

    @abstractmethod
    def tokens(self, record: R) -> Sequence[str]: ...

    def spaced(self, record: R) -> Spaced:
        """The same tokens, as a frozen encoder reads them."""
        return self.features.spaced(self.tokens(record))

    def encode_all(self, records: Sequence[R]) -> tuple[Examples, np.ndarray]:
        examples, sizes = super().encode_all(records)
        if encoder := self.binding.encoder:
            texts = map(self.spaced, track(records, "Running the encoder"))
            examples = EncodedExamples(examples, encoder.features(texts, TOKENS_AT_ONCE, len))
        return examples, sizes

    def word_codecs(self, records: Sequence[R], base: W | None) -> WordCodecs:
        """The codecs of the features."""
        texts, most = map(self.tokens, records), self.settings.vocabulary_size
        return self.features.fit(texts, lambda: map(self.tokens, sample_of(records)), base or {}, most)

    def train_dataloader(self) -> BatchLoader:
        (examples, sizes), strength = self.examples("train"), self.settings.word_dropout
        self._word_dropout = {
            feature.field: RareWordDropout(
                _values(examples, len(sizes), feature.field), len(codec), feature.rare_dropout * strength
            )
            for feature, codec in self.features.used_by(self.codecs)
            if feature.rare_dropout
        }
        return super().train_dataloader()

    def augment(self, example: Example, rng: np.random.Generator) -> Example:
        return example | {name: hide(example[name], rng) for name, hide in self._word_dropout.items()}

    def collate(self, examples: Sequence[Example]) -> Batch:
        return self.features.collate(examples)


def _values(examples: Examples, count: int, field: str) -> Iterator[np.ndarray]:
    """Of all `count` examples. Those of the cache need not be taken one by one."""
    examples = examples.examples if isinstance(examples, EncodedExamples) else examples
    if isinstance(examples, CachedExamples):
        return examples.values(field)
    return (examples[row][field] for row in range(count))
