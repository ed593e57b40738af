"""Accuracy, where each record has one label."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from rnnsuite.apps.common.scorer import Case, Scorer, TrainingData, label_figures, unknown_labels
from rnnsuite.datamodules.pipeline.task import R


class LabelScorer(Scorer[R, Any]):
    """A prediction has a `label` and its `score`."""

    metric = "accuracy"

    @abstractmethod
    def expected(self, record: R) -> str: ...

    @abstractmethod
    def shown(self, record: R) -> str:
        """The input, as a report shows it."""

    def tallies(self, records: Sequence[R], predictions: Sequence[Any]) -> np.ndarray:
        return np.array([(self.expected(r) == p.label, 1) for r, p in zip(records, predictions, strict=True)])

    def baselines(self, model: Any, records: Sequence[R], train: TrainingData) -> list[tuple[str, float]]:
        ((label, number),) = Counter(map(self.expected, records)).most_common(1)
        return [(f"always {label}", 100 * number / len(records))]

    def case(self, record: R, prediction: Any) -> Case:
        expected = self.expected(record)
        return Case(self.shown(record), expected, prediction.label, prediction.score * (expected != prediction.label))

    def by_label(self, records: Sequence[R], predictions: Sequence[Any]) -> dict[str, dict[str, float]]:
        pairs = list(self.confusions(records, predictions).elements())
        right = Counter(expected for expected, predicted in pairs if expected == predicted)
        return label_figures(right, Counter(pair[1] for pair in pairs), Counter(pair[0] for pair in pairs))

    def confusions(self, records: Sequence[R], predictions: Sequence[Any]) -> Counter[tuple[str, str]]:
        return Counter((self.expected(r), p.label) for r, p in zip(records, predictions, strict=True))

    def notes(self, model: Any, records: Sequence[R]) -> list[str]:
        return unknown_labels(set(map(self.expected, records)), model.codecs["labels"].names)
