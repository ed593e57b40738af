"""Trees with a label on every node."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs import Codecs
from rnnsuite.datamodules.codecs.trees import batch_trees, leaves_of, tree_example
from rnnsuite.datamodules.codecs.vocabulary import NO_LABEL, Vocabulary
from rnnsuite.datamodules.common.classes import fit_classes, require_classes
from rnnsuite.datamodules.common.rare_words import RareWordDropout
from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.records import Tree
from rnnsuite.datamodules.formats.trees import brackets
from rnnsuite.datamodules.pipeline.batches import Batch, Example
from rnnsuite.datamodules.pipeline.loader import BatchLoader
from rnnsuite.datamodules.settings import Reading, WordLoader


class TreeDataModule(DataModule[Tree]):
    Settings = WordLoader
    steps_name = "words"

    def read(self, source: Any, reading: Reading, problems: Problems) -> Mapping[str, Iterator[Tree]]:
        return brackets.read(source, reading, problems)

    def size(self, record: Tree) -> int:
        return sum(map(bool, record.words))

    def key(self, record: Tree) -> str:
        return " ".join(leaves_of(record))

    def labels(self, record: Tree) -> Sequence[str]:
        return [label for label in record.labels if label]

    def renamed(self, record: Tree, names: Mapping[str, str]) -> Tree:
        return replace(record, labels=tuple(names.get(label, label) for label in record.labels))

    def check_whole(self, records: Sequence[Tree], problems: Problems) -> None:
        require_classes(self._counts(records), records[0].place)
        if len(records) > 1 and len({record.labels[-1] for record in records}) == 1:
            message = f"Every root has the label {records[0].labels[-1]!r}, so go by node_accuracy."
            problems.warn(records[0].place, message)

    def fit_codecs(self, records: Sequence[Tree], base: Codecs | None, keep_labels: bool) -> Codecs:
        words, base = (word for record in records for word in leaves_of(record)), base or {}
        return {
            "words": Vocabulary.fit(words, base.get("words"), most=self.settings.vocabulary_size),
            "labels": fit_classes(self._counts(records), base.get("labels") if keep_labels else None),
        }

    def encode(self, record: Tree) -> Example:
        rows = self.codecs["labels"].rows
        labels = np.array([rows.get(label, NO_LABEL) for label in record.labels], np.int32)
        return {"labels": labels, **tree_example(record, self.codecs)}

    def train_dataloader(self) -> BatchLoader:
        self._word_dropout = RareWordDropout.by_field(*self.examples("train"), self.codecs, self.settings.word_dropout)[
            "words"
        ]
        return super().train_dataloader()

    def augment(self, example: Example, rng: np.random.Generator) -> Example:
        return {**example, "words": self._word_dropout(example["words"], rng)}

    def collate(self, examples: Sequence[Example]) -> Batch:
        """Beside `batch_trees`'s fields, `roots`: where in `rows` and `labels` each tree ends."""
        return {"roots": np.cumsum([len(example["rows"]) for example in examples]) - 1, **batch_trees(examples)}

    def _counts(self, records: Sequence[Tree]) -> Counter[str]:
        return Counter(label for record in records for label in self.labels(record))
