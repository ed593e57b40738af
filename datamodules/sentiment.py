"""Labelled texts."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from rnnsuite.datamodules.codecs.text.encoder import Spaced, spaced_text
from rnnsuite.datamodules.codecs.text.features import CLASSIFIER, ClassifierCodecs, folded_words
from rnnsuite.datamodules.codecs.text.words import fold
from rnnsuite.datamodules.codecs.vocabulary import Labels
from rnnsuite.datamodules.common.classes import fit_classes, require_classes
from rnnsuite.datamodules.common.words import WordDataModule
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import LabelledText, Place, Probabilities
from rnnsuite.datamodules.formats.texts import labelled
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.datamodules.settings import Reading
from rnnsuite.terminal import as_flag

_FEW_EXAMPLES = 5


class SentimentDataModule(WordDataModule[LabelledText, ClassifierCodecs]):
    features = CLASSIFIER

    def read(self, source: object, reading: Reading, problems: Problems) -> Mapping[str, Iterator[LabelledText]]:
        return labelled.read(source, reading, problems)

    def tokens(self, record: LabelledText) -> list[str]:
        return folded_words(record.text)

    def spaced(self, record: LabelledText) -> Spaced:
        return spaced_text(record.text) or [""]

    def size(self, record: LabelledText) -> int:
        return len(self.tokens(record))

    def key(self, record: LabelledText) -> str:
        return " ".join(fold(record.text).split())

    def labels(self, record: LabelledText) -> Sequence[str]:
        return record.labels

    def renamed(self, record: LabelledText, names: Mapping[str, str]) -> LabelledText:
        if taught := record.probabilities:
            taught = taught._replace(names=tuple(names.get(label, label) for label in taught.names))
        labels = tuple(dict.fromkeys(names.get(label, label) for label in record.labels))
        return replace(record, labels=labels, probabilities=taught)

    def check_whole(self, records: Sequence[LabelledText], problems: Problems) -> None:
        counts, first, multi_label = _labels_in(records)
        file = Place(records[0].place.file)
        require_classes(counts, file)
        if not multi_label:
            _check_joined(first, problems)
            if len(counts) > max(2, 0.9 * len(records)):
                raise SourceError(
                    file,
                    f"{len(records):,} rows have {len(counts):,} different labels, such as "
                    f"{next(iter(counts))[:60]!r}. Are the columns swapped? "
                    "Name the text with --source and the label with --target.",
                )
        for label, number in counts.items():
            if number < _FEW_EXAMPLES <= max(counts.values()) / 4:
                problems.warn(
                    first[label],
                    f"The label {label!r} has only {number} of {len(records):,} examples. "
                    "Add more, or --rename it if it is a slip.",
                )

    def fit_codecs(
        self, records: Sequence[LabelledText], base: ClassifierCodecs | None, keep_labels: bool
    ) -> ClassifierCodecs:
        counts, _, multi_label = _labels_in(records)
        labels = fit_classes(counts, base["labels"] if base and keep_labels else None, multi_label)
        return {**self.word_codecs(records, base), "labels": labels}

    def encode(self, record: LabelledText) -> Example:
        example = self.features.encode(self.tokens(record) or [""], self.codecs)
        if self.corpus.taught:
            return example | {"label": label_probabilities(record, self.codecs["labels"])}
        return example | {"label": self.codecs["labels"].encode(record.labels)}


def label_probabilities(record: LabelledText, labels: Labels) -> np.ndarray:
    """(labels,): a teacher's, or else ones at the record's own labels."""
    found = (record.probabilities or Probabilities(record.labels, np.ones(len(record.labels)))).over(labels.rows)
    return found.clip(max=1) if labels.multi_label else found / max(found.sum(), 1e-6)


def _labels_in(records: Sequence[LabelledText]) -> tuple[Counter[str], dict[str, Place], bool]:
    """In one pass: each label's count and first place, and whether any row could have had several."""
    counts: Counter[str] = Counter()
    first, multi_label = {}, False
    for record in records:
        multi_label |= record.multi_label
        for label in record.labels:
            counts[label] += 1
            if label not in first:
                first[label] = record.place
    return counts, first, multi_label


def _check_joined(first: Mapping[str, Place], problems: Problems) -> None:
    """Stop at a label such as `a, b` where `a` is also a label, or part of another.

    Other signs stand within single labels too, so there each part must be a label, and most get only a warning.
    """
    parts = {label: [part.strip() for part in re.split("[,;|]", label)] for label in first}
    uses = Counter(part for each in parts.values() for part in set(each))
    for label, each in parts.items():
        shared = sum(uses[part] > 1 for part in each)
        # A whole text in the label's place is the swapped-columns fault, which has its own message.
        if len(each) > 1 and shared > len(each) / 2 and len(label) < 40 * len(each):
            raise SourceError(first[label], _looks_joined(label, next(sign for sign in label if sign in ",;|")))
    for sign in "#/+&":
        joined = (
            label for label in first if sign in label and all(each.strip() in first for each in label.split(sign))
        )
        if label := next(joined, ""):
            if sign == "#":  # doccano's
                raise SourceError(first[label], _looks_joined(label, sign))
            problems.warn(first[label], _looks_joined(label, sign))


def _looks_joined(label: str, separator: str) -> str:
    flag = as_flag("label_separator", separator)
    return f"The label {label!r} looks like several labels. If it is, add {flag}; if it is one, --rename it."
