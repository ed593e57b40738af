"""Scoring a tagger, as conlleval does: a span is right if its place and its label both are."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from rnnsuite.apps.common.scorer import Scorer, label_figures, precision_recall_f1
from rnnsuite.apps.common.scoring.lookup import Lookup
from rnnsuite.apps.common.tagger.predictor import TaggingPredictor
from rnnsuite.apps.common.text.predictor import remedies_for
from rnnsuite.datamodules.formats.records import Span, TaggedText
from rnnsuite.settings import Settings

Tagging = TypeVar("Tagging", bound=TaggingPredictor)
Records = Sequence[TaggedText]
Predictions = Sequence[list[Span]]


class SpanScorer(Scorer[TaggedText, list[Span], Tagging, Settings]):
    metric = "f1"
    needs_baselines = trains_a_baseline = True

    def predict(self, model: Tagging, records: Records, options: Settings) -> list[list[Span]]:
        return [[span for span, _ in spans] for spans in model.tag([record.tokens for record in records])]

    def metrics(self, records: Records, predictions: Predictions) -> dict[str, float]:
        return precision_recall_f1(*self.tallies(records, predictions).sum(axis=0).tolist())

    def tallies(self, records: Records, predictions: Predictions) -> np.ndarray:
        pairs = zip(records, predictions, strict=True)
        return np.array([(len(set(r.spans) & set(found)), len(found), len(r.spans)) for r, found in pairs])

    def from_tallies(self, total: np.ndarray) -> float:
        return precision_recall_f1(*total.tolist())["f1"]

    def remedies(self, model: Tagging) -> list[str]:
        return remedies_for(model, "cased")

    def lookup_baseline(
        self, what: str, train: Records, records: Records, other: str | None
    ) -> list[tuple[str, float]]:
        """A dictionary of the training spans, if there are any. `other` is the label of a token that none covers."""
        if not train:
            return []
        lookup = Lookup(train)
        guesses = [list(lookup.find(record.tokens, other)) for record in records]
        return [(f"a lookup of the training {what}", self.metrics(records, guesses)[self.metric])]


class LabelledSpanScorer(SpanScorer[Tagging]):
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
