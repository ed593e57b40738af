"""Accuracy, where each record has one label."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from rnnsuite.apps.common.predictor import M, Options
from rnnsuite.apps.common.scorer import Case, Scorer, TrainingData, label_figures, unknown_labels
from rnnsuite.datamodules.pipeline.task import R
from rnnsuite.generics import TypeVar


class HasLabel(Protocol):
    """None is the label of an empty input, which a record never is."""

    @property
    def label(self) -> str | None: ...

    @property
    def score(self) -> float | None: ...


L = TypeVar("L", bound=HasLabel, default=Any)


class LabelScorer(Scorer[R, L, M, Options]):
    metric = "accuracy"

    @abstractmethod
    def expected(self, record: R) -> str: ...

    @abstractmethod
    def shown(self, record: R) -> str:
        """The input, as a report shows it."""

    def tallies(self, records: Sequence[R], predictions: Sequence[L]) -> np.ndarray:
        return np.array([(self.expected(r) == p.label, 1) for r, p in zip(records, predictions, strict=True)])

    def baselines(self, model: M, records: Sequence[R], train: TrainingData[R]) -> list[tuple[str, float]]:
        ((label, number),) = Counter(map(self.expected, records)).most_common(1)
        return [(f"always {label}", 100 * number / len(records))]

    def case(self, record: R, prediction: L) -> Case:
        expected, predicted = self.expected(record), prediction.label or ""
        return Case(self.shown(record), expected, predicted, (prediction.score or 0) * (expected != predicted))

    def by_label(self, records: Sequence[R], predictions: Sequence[L]) -> dict[str, dict[str, float]]:
        pairs = list(self.confusions(records, predictions).elements())
        right = Counter(expected for expected, predicted in pairs if expected == predicted)
        return label_figures(right, Counter(pair[1] for pair in pairs), Counter(pair[0] for pair in pairs))

    def confusions(self, records: Sequence[R], predictions: Sequence[L]) -> Counter[tuple[str, str]]:
        return Counter((self.expected(r), p.label or "") for r, p in zip(records, predictions, strict=True))

    def notes(self, model: M, records: Sequence[R]) -> list[str]:
        return unknown_labels(set(map(self.expected, records)), model.codecs["labels"].names)
