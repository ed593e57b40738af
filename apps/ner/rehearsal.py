"""Keeping entity types that the new data never marks, by letting the base model mark them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rnnsuite.apps.ner.predictor import NerPredictor
from rnnsuite.datamodules.formats.records import TaggedText


@dataclass(frozen=True)
class Rehearsal:
    """A teacher that adds the model's entities of some `types`, where they overlap none of a record's own."""

    model: NerPredictor
    types: list[str]

    def label(self, records: Sequence[TaggedText]) -> list[TaggedText]:
        labelled = []
        for record, found in zip(records, self.model.tag([record.tokens for record in records]), strict=True):
            added = [
                span
                for span, _ in found
                if span.label in self.types
                and all(span.end <= own.start or own.end <= span.start for own in record.spans)
            ]
            labelled.append(replace(record, spans=tuple(sorted([*record.spans, *added]))))
        return labelled
