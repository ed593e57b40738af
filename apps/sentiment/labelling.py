"""The classifier as a teacher, and as a judge of labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from rnnsuite.apps.common.labelling import Labelling
from rnnsuite.apps.sentiment.predictor import Classification, SentimentPredictor
from rnnsuite.datamodules.codecs.text.words import split_words
from rnnsuite.datamodules.formats.records import LabelledText, Place, Probabilities
from rnnsuite.datamodules.formats.text import normalise_cell
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.models.search.probabilities import probabilities
from rnnsuite.settings import Settings

if TYPE_CHECKING:
    from rnnsuite.checkpoints.transformer import Transformer


class SentimentLabelling(Labelling[LabelledText, SentimentPredictor]):
    # The regressions need no epochs, and carry most of the judgement.
    review_epochs = 2

    def __init__(self, model: SentimentPredictor) -> None:
        super().__init__(model)
        self._labels, self._names = model.codecs["labels"], tuple(model.labels)
        self._temperature, self._thresholds = model.run("calibration")

    @classmethod
    def hub_teacher(cls, found: "Transformer") -> SentimentPredictor | None:
        from rnnsuite.apps.sentiment.hub_teacher import hub_classifier

        return hub_classifier(found)

    def unlabelled(self, place: Place, text: str) -> Iterator[LabelledText]:
        if split_words(text := normalise_cell(text)):
            yield LabelledText(place, text, ())

    def outputs(self, records: Sequence[LabelledText]) -> list[Example]:
        logits = self.model.logits([self.model.prepare(record.text, Settings()) for record in records])
        probs = probabilities(logits / self._temperature, self._labels.multi_label)
        chosen = (
            probs >= self._thresholds
            if self._labels.multi_label
            else probs.argmax(axis=1)[:, None] == np.arange(len(self._names))
        )
        return [
            {"probabilities": own, "chosen": rows} for own, rows in zip(probs.astype(np.float32), chosen, strict=True)
        ]

    def labelled(self, record: LabelledText, outputs: Example) -> LabelledText:
        labels, probs = (
            tuple(compress(self._names, outputs["chosen"])),
            Probabilities(self._names, outputs["probabilities"]),
        )
        return replace(record, labels=labels, multi_label=self._labels.multi_label, probabilities=probs)

    def as_prediction(self, record: LabelledText) -> Classification:
        several = list(record.labels) if self._labels.multi_label else None
        return Classification(record.text, next(iter(record.labels), None), 1.0, {}, several)

    def doubt(self, record: LabelledText, probs: np.ndarray) -> float:
        given = np.array([name in record.labels for name in self._names])
        if self._labels.multi_label:
            return float(np.abs(given - probs).max())
        own, rival = float(probs[given].sum()), float(probs[~given].max())
        return rival / (own + rival)

    def uncertainty(self, probs: np.ndarray) -> float:
        if not self._labels.multi_label:
            return super().uncertainty(probs)
        room = np.where(probs < self._thresholds, self._thresholds, 1 - self._thresholds)
        return float(1 - (np.abs(probs - self._thresholds) / room).min())
