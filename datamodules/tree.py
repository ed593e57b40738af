"""Trees with a label on every node."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from rnnsuite.datamodules.codecs.text.features import TREE, ClassifierCodecs
from rnnsuite.datamodules.codecs.trees import batch_trees, leaves_of, tree_example
from rnnsuite.datamodules.codecs.vocabulary import NO_LABEL
from rnnsuite.datamodules.common.classes import fit_classes, require_classes
from rnnsuite.datamodules.common.words import WordDataModule
from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.records import Tree
from rnnsuite.datamodules.formats.trees import brackets
from rnnsuite.datamodules.pipeline.batches import Batch, Example
from rnnsuite.datamodules.settings import Reading


class TreeDataModule(WordDataModule[Tree, ClassifierCodecs]):
    features = TREE
    steps_name = "words"

    def read(self, source: object, reading: Reading, problems: Problems) -> Mapping[str, Iterator[Tree]]:
        return brackets.read(source, reading, problems)

    def tokens(self, record: Tree) -> list[str]:
        return leaves_of(record)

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

    def inputs(self, records: Sequence[Tree]) -> Sequence[object]:
        return [brackets.to_brackets(record) for record in records]

    def fit_codecs(self, records: Sequence[Tree], base: ClassifierCodecs | None, keep_labels: bool) -> ClassifierCodecs:
        kept = base["labels"] if base and keep_labels else None
        return {**self.word_codecs(records, base), "labels": fit_classes(self._counts(records), kept)}

    def encode(self, record: Tree) -> Example:
        rows = self.codecs["labels"].rows
        labels = np.array([rows.get(label, NO_LABEL) for label in record.labels], np.int32)
        return {"labels": labels, **tree_example(record, self.codecs)}

    def collate(self, examples: Sequence[Example]) -> Batch:
        """Beside `batch_trees`'s fields, `roots`: where in `rows` and `labels` each tree ends."""
        return {"roots": np.cumsum([len(example["rows"]) for example in examples]) - 1, **batch_trees(examples)}

    def _counts(self, records: Sequence[Tree]) -> Counter[str]:
        return Counter(label for record in records for label in self.labels(record))
