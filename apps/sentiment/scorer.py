"""Accuracy and F1. With several labels a row, a row is right only if all of them are."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from rnnsuite.apps.common.scorer import (
    Case,
    Scorer,
    TrainingData,
    label_figures,
    precision_recall_f1,
    predict_all,
    unknown_labels,
)
from rnnsuite.apps.common.text.predictor import remedies_for
from rnnsuite.apps.sentiment.baseline import linear_baseline
from rnnsuite.apps.sentiment.config import SentimentOptions
from rnnsuite.apps.sentiment.evidence import marked
from rnnsuite.apps.sentiment.predictor import Classification, SentimentPredictor
from rnnsuite.datamodules.formats.records import LabelledText
from rnnsuite.settings import Settings

Records = Sequence[LabelledText]
Predictions = Sequence[Classification]


class SentimentScorer(Scorer[LabelledText, Classification, SentimentPredictor, Settings]):
    metric = "accuracy"
    needs_baselines = trains_a_baseline = True

    def predict(self, model: SentimentPredictor, records: Records, options: Settings) -> list[Classification]:
        # A report explains the predictions that it shows, which takes far less time than explaining all.
        options = replace(options, explain=False) if isinstance(options, SentimentOptions) else options
        return predict_all(model, records, (record.text for record in records), options)

    def metrics(self, records: Records, predictions: Predictions) -> dict[str, float]:
        counts = _counts(records, predictions)
        metrics = {
            "accuracy": self.from_tallies(self.tallies(records, predictions).sum(axis=0)),
            "macro_f1": fmean([figures["f1"] for figures in label_figures(*counts).values()] or [0]),
        }
        if predictions[0].labels is not None:
            metrics["micro_f1"] = precision_recall_f1(*(each.total() for each in counts))["f1"]
        return metrics

    def monitor_value(self, metrics: dict[str, float]) -> float:
        # Accuracy alone would favour an epoch that ignores the rare classes.
        return metrics["accuracy"] + metrics["macro_f1"]

    def tallies(self, records: Records, predictions: Predictions) -> np.ndarray:
        return np.array([(set(r.labels) == _chosen(p), 1) for r, p in zip(records, predictions, strict=True)])

    def baselines(
        self, model: SentimentPredictor, records: Records, train: TrainingData[LabelledText]
    ) -> list[tuple[str, float]]:
        ((labels, number),) = Counter(frozenset(record.labels) for record in records).most_common(1)
        always = f"always {_named(labels) or 'no label'}", 100 * number / len(records)
        return [*linear_baseline(train(), records), always]

    def answers(self, records: Records, predictions: Predictions) -> list[tuple[float, bool]]:
        """Of a multi-label model, each label that it gives."""
        return [
            (prediction.scores[label], label in record.labels)
            for record, prediction in zip(records, predictions, strict=True)
            for label in _chosen(prediction)
        ]

    def evidence(
        self, model: SentimentPredictor, prediction: Classification, options: Settings
    ) -> list[tuple[str, str | None]]:
        if not isinstance(options, SentimentOptions) or not options.explain:
            return []
        return list(marked(prediction.text, model.explained(prediction).evidence or []))

    def remedies(self, model: SentimentPredictor) -> list[str]:
        if not model.config.linear:
            return ["leaving out --model.linear false", *remedies_for(model, "english")]
        return [*["`rnnsuite finetune` on this data"] * ("ngrams" not in model.codecs), *remedies_for(model, "english")]

    def case(self, record: LabelledText, prediction: Classification) -> Case:
        wrong = set(record.labels) ^ _chosen(prediction)
        sureness = [abs((label in record.labels) - prediction.scores.get(label, 0)) for label in wrong]
        return Case(record.text, _named(set(record.labels)), _named(_chosen(prediction)), sum(sureness))

    def by_label(self, records: Records, predictions: Predictions) -> dict[str, dict[str, float]]:
        return label_figures(*_counts(records, predictions))

    def confusions(self, records: Records, predictions: Predictions) -> Counter[tuple[str, str]]:
        pairs: Counter[tuple[str, str]] = Counter()
        for record, prediction in zip(records, predictions, strict=True):
            expected, chosen = set(record.labels), _chosen(prediction)
            pairs.update((label, label) for label in expected & chosen)
            if expected != chosen:
                pairs.update((a, b) for a in expected - chosen or {""} for b in chosen - expected or {""})
        return pairs

    def notes(self, model: SentimentPredictor, records: Records) -> list[str]:
        known = model.codecs["labels"].names
        return unknown_labels({label for record in records for label in record.labels}, known)


def _chosen(prediction: Classification) -> set[str]:
    if prediction.labels is not None:
        return set(prediction.labels)
    return set() if prediction.label is None else {prediction.label}


def _named(labels: set[str] | frozenset[str]) -> str:
    return ", ".join(sorted(labels))


def _counts(records: Records, predictions: Predictions) -> tuple[Counter[str], Counter[str], Counter[str]]:
    pairs = [(set(record.labels), _chosen(result)) for record, result in zip(records, predictions, strict=True)]
    return (
        Counter(label for expected, chosen in pairs for label in expected & chosen),
        Counter(label for _, chosen in pairs for label in chosen),
        Counter(label for expected, _ in pairs for label in expected),
    )
