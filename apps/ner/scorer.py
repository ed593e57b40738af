"""Entity-level precision, recall and F1, as conlleval counts them: span and type must both be right."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from rnnsuite.apps.common.scorer import Case, Scorer, label_figures, precision_recall_f1, unknown_labels
from rnnsuite.apps.ner.predictor import NerPredictor
from rnnsuite.datamodules.codecs.words import join_words
from rnnsuite.datamodules.formats.records import Span, TaggedText

Records = Sequence[TaggedText]
Predictions = Sequence[list[Span]]


class NerScorer(Scorer[TaggedText, list[Span]]):
    metric = "f1"

    def predict(self, model: NerPredictor, records: Records, options: Any) -> list[list[Span]]:
        unscored = _unscored(model, records)
        found = model.tag([record.tokens for record in records])
        return [[span for span, _ in spans if span.label not in unscored] for spans in found]

    def metrics(self, records: Records, predictions: Predictions) -> dict[str, float]:
        return precision_recall_f1(*self.tallies(records, predictions).sum(axis=0).tolist())

    def tallies(self, records: Records, predictions: Predictions) -> np.ndarray:
        pairs = zip(records, predictions, strict=True)
        return np.array([(len(set(r.spans) & set(found)), len(found), len(r.spans)) for r, found in pairs])

    def from_tallies(self, total: np.ndarray) -> float:
        return precision_recall_f1(*total.tolist())["f1"]

    def baseline(self, model: Any, records: Records) -> tuple[str, float]:
        types = Counter(span.label for record in records for span in record.spans)
        label = max(types, key=types.__getitem__, default="an entity")
        guesses = [_capitalised_runs(record.tokens, label) for record in records]
        return f"every run of capitalised words is {label}", self.metrics(records, guesses)["f1"]

    def case(self, record: TaggedText, prediction: list[Span]) -> Case:
        def listed(spans: Iterable[Span]) -> str:
            return "; ".join(f"{join_words(record.tokens[start:end])} ({label})" for start, end, label in spans)

        wrong = set(record.spans) ^ set(prediction)
        return Case(join_words(record.tokens), listed(record.spans), listed(prediction), len(wrong))

    def by_label(self, records: Records, predictions: Predictions) -> dict[str, dict[str, float]]:
        pairs = list(zip(records, predictions, strict=True))
        return label_figures(
            Counter(span.label for record, found in pairs for span in set(record.spans) & set(found)),
            Counter(span.label for found in predictions for span in found),
            Counter(span.label for record in records for span in record.spans),
        )

    def confusions(self, records: Records, predictions: Predictions) -> Counter[tuple[str, str]]:
        pairs: Counter[tuple[str, str]] = Counter()
        for record, found in zip(records, predictions, strict=True):
            expected, predicted = ({span[:2]: span.label for span in spans} for spans in (record.spans, found))
            pairs.update((expected.get(place, ""), predicted.get(place, "")) for place in expected | predicted)
        return pairs

    def notes(self, model: NerPredictor, records: Records) -> list[str]:
        notes = unknown_labels(_marked(records), model.codecs["tags"].labels)
        if unscored := sorted(_unscored(model, records)):
            notes.append(f"{', '.join(unscored)}: kept from the base and never marked in this data, so not scored.")
        return notes


def _marked(records: Records) -> set[str]:
    return {span.label for record in records for span in record.spans}


def _unscored(model: NerPredictor, records: Records) -> set[str]:
    return set(model.codecs["tags"].rehearsed) - _marked(records)


def _capitalised_runs(tokens: Sequence[str], label: str) -> list[Span]:
    runs = groupby(range(len(tokens)), key=lambda index: tokens[index][:1].isupper())
    return [Span(run[0], run[-1] + 1, label) for run in (list(run) for capital, run in runs if capital)]
