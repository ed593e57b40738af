"""A tagger as a teacher, and as a judge of labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rnnsuite.apps.common.labelling import Labelling
from rnnsuite.apps.common.tagger.predictor import TaggingPredictor, windows_of
from rnnsuite.datamodules.formats.records import Place, Probabilities, Span, TaggedText
from rnnsuite.datamodules.formats.text import normalise_cell
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.generics import TypeVar

Tagging = TypeVar("Tagging", bound=TaggingPredictor, default=Any)


class TaggerLabelling(Labelling[TaggedText, Tagging]):
    review_epochs = 8

    def __init__(self, model: Tagging) -> None:
        super().__init__(model)
        self._tags, self._names = model.codecs["tags"], tuple(model.codecs["tags"].names)

    def unlabelled(self, place: Place, text: str) -> Iterator[TaggedText]:
        """In the parts that prediction reads a text in."""
        tokens = tuple(filter(None, map(normalise_cell, self.model.split(text))))
        return (TaggedText(place, tokens[each.read.start : each.read.stop], ()) for each in windows_of(0, tokens))

    def outputs(self, records: Sequence[TaggedText]) -> list[Example]:
        return self.model.posteriors([record.tokens for record in records])

    def labelled(self, record: TaggedText, outputs: Example) -> TaggedText:
        spans = self._tags.decode(outputs["tags"], len(record.tokens))
        return replace(record, spans=tuple(spans), probabilities=Probabilities(self._names, outputs["probabilities"]))

    def as_prediction(self, record: TaggedText) -> list[Span]:
        return list(record.spans)

    def doubt(self, record: TaggedText, probs: np.ndarray) -> float:
        """That of the least likely tag."""
        if any(span.label and span.label not in self.model.labels for span in record.spans):
            return 1.0
        return float(1 - probs[np.arange(len(probs)), self._tags.encode(record.spans, len(probs))].min())
