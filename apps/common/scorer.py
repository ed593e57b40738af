"""How an app is judged. Validation and `evaluate` both go through this, so they give the same figures."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from rnnsuite.aliases import RenamedMethods
from rnnsuite.apps.common.predictor import M, Options, Out, Predictor
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.datamodules.pipeline.task import R
from rnnsuite.errors import DataError
from rnnsuite.generics import Generic, TypeVar
from rnnsuite.terminal import figure, track

P = TypeVar("P", default=Any)
# Reads the records that the model learned from, and gives none where they are not at hand.
TrainingData = Callable[[], Sequence[R]]


@dataclass(frozen=True)
class Case:
    """One example beside its prediction. `severity` is 0 where the prediction is right, and higher is worse."""

    input: str
    expected: str
    predicted: str
    severity: float
    picture: Media | None = None
    # Pairs of an expected and a predicted word, with "" for a missing one.
    alignment: Sequence[tuple[str, str]] = ()


class Scorer(RenamedMethods, ABC, Generic[R, P, M, Options]):
    """The parameters are the app's record, what is predicted for one, its predictor, and that one's options."""

    # The headline figure, among the keys of `metrics`.
    metric: ClassVar[str]
    lower_is_better: ClassVar[bool] = False
    # What the keys of `by_label` are.
    label_name: ClassVar[str] = "label"
    # Whether the figure says too little alone, so that a run ends by giving the baselines' too.
    needs_baselines: ClassVar[bool] = False
    # Whether the first baseline learns from the model's own training data, whatever data is scored.
    trains_a_baseline: ClassVar[bool] = False
    old_names: ClassVar = {"merit": "monitor_value"}

    def for_codecs(self, codecs: Mapping[str, object]) -> "Scorer[R, P, M, Options]":
        """The scorer for a model with these codecs, in an app whose models are not all judged alike."""
        return self

    @abstractmethod
    def predict(self, model: M, records: Sequence[R], options: Options) -> list[P]:
        """What a predictor makes of each record, leaving none out."""

    def metrics(self, records: Sequence[R], predictions: Sequence[P]) -> dict[str, float]:
        """By default the headline figure alone."""
        return {self.metric: self.from_tallies(self.tallies(records, predictions).sum(axis=0))}

    @abstractmethod
    def tallies(self, records: Sequence[R], predictions: Sequence[P]) -> np.ndarray:
        """(records, counts): what each record adds to the headline figure. The bootstrap resamples these."""

    def from_tallies(self, total: np.ndarray) -> float:
        """The headline figure from summed tallies: by default the first over the second, in percent."""
        return float(100 * total[0] / max(total[1], 1))

    @abstractmethod
    def baselines(self, model: M, records: Sequence[R], train: TrainingData[R]) -> list[tuple[str, float]]:
        """Simpler methods, each in a few words with its headline figure. The one to beat comes first."""

    def baseline_metrics(self, model: M, records: Sequence[R], train: TrainingData[R]) -> dict[str, dict[str, float]]:
        """The same, where an app gives more of a baseline than its headline figure."""
        return {method: {self.metric: score} for method, score in self.baselines(model, records, train)}

    @abstractmethod
    def case(self, record: R, prediction: P) -> Case: ...

    def samples(self, model: M, records: Sequence[R]) -> list[Case]:
        """The few predictions that a run ends with."""
        guesses = self.predict(model, records[:3], model.options_of({}))
        return [self.case(record, guess) for record, guess in zip(records, guesses, strict=False)]

    def monitor_value(self, metrics: dict[str, float]) -> float:
        """What picks the best epoch. Higher is better."""
        return -metrics[self.metric] if self.lower_is_better else metrics[self.metric]

    def by_label(self, records: Sequence[R], predictions: Sequence[P]) -> dict[str, dict[str, float]]:
        return {}

    def confusions(self, records: Sequence[R], predictions: Sequence[P]) -> Counter[tuple[str, str]]:
        """How often each (expected, predicted) pair occurs, with "" for nothing."""
        return Counter()

    def answers(self, records: Sequence[R], predictions: Sequence[P]) -> list[tuple[float, bool]]:
        """Each answer that `--min_score` could withhold: its score, and whether it is right."""
        return []

    def evidence(self, model: M, prediction: P, options: Options) -> Sequence[tuple[str, str | None]]:
        """Where the options ask for it: the input in parts, with a label on those that the prediction rests on."""
        return ()

    def remedies(self, model: M) -> list[str]:
        """What to try, where the model loses to a baseline."""
        return []

    def shortfall(self, model: M, score: float, baselines: Sequence[tuple[str, float]], examples: int) -> list[str]:
        """A note where a baseline does better."""
        method, best = (min if self.lower_is_better else max)(baselines, key=lambda each: each[1])
        if figure(score) == figure(best) or (score < best) == self.lower_is_better:
            return []
        loses = f"The model loses to a baseline ({method}): {self.metric} {figure(score)} against {figure(best)}"
        if not (remedies := self.remedies(model)):
            return [f"{loses}."]
        # The apps that have remedies score in percent.
        chance = ", which may be chance" * (best - score < (best * (100 - best) / examples) ** 0.5)
        *others, last = remedies
        return [f"{loses}{chance}. Try {', '.join(others)}{' or ' * bool(others)}{last}."]

    def notes(self, model: M, records: Sequence[R]) -> list[str]:
        """What a reader of the figures needs to know."""
        return []


def predict_all(
    model: Predictor[Any, Out, Any, Options], records: Sequence[R], inputs: Iterable[object], options: Options
) -> list[Out]:
    """A result for each record's input. One that cannot be used stops the scoring, with its place."""
    results = []
    for record, result in zip(track(records, "Scoring"), model.results(inputs, options), strict=True):
        if isinstance(result, DataError):
            raise DataError(f"{record.place}: {result}")
        results.append(result)
    return results


def label_figures(right: Counter[str], predicted: Counter[str], expected: Counter[str]) -> dict[str, dict[str, float]]:
    """Precision, recall and F1 in percent, for each label that was predicted or expected."""
    return {
        label: {
            **precision_recall_f1(right[label], predicted[label], expected[label]),
            "support": expected[label],
        }
        for label in sorted(predicted.keys() | expected.keys())
    }


def precision_recall_f1(right: float, predicted: float, expected: float) -> dict[str, float]:
    return {
        "f1": 200 * right / max(predicted + expected, 1),
        "precision": 100 * right / max(predicted, 1),
        "recall": 100 * right / max(expected, 1),
    }


def unknown_labels(found: set[str], known: Sequence[str]) -> list[str]:
    """A note on labels that the data has and the model lacks, if there are any."""
    if unknown := sorted(found.difference(known)):
        return [
            f"The model does not know {', '.join(map(repr, unknown[:10]))}, so such rows count as errors. "
            f"It knows {', '.join(map(repr, known[:20]))}; --rename OLD=NEW maps the data's labels to those."
        ]
    return []
