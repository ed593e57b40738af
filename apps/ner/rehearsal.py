"""Keeping entity types that the new data never marks, by letting the base model mark them."""

from collections.abc import Sequence
from dataclasses import replace

from rnnsuite.apps.ner.predictor import NerPredictor
from rnnsuite.datamodules.formats.records import Span, TaggedText

_MOST_REPEATS = 10


def found_spans(model: NerPredictor, records: Sequence[TaggedText], types: Sequence[str]) -> list[list[Span]]:
    """For each record, the model's entities of those types that overlap none of the record's own."""
    return [
        [
            span
            for span, _ in found
            if span.label in types and all(span.end <= own.start or own.end <= span.start for own in record.spans)
        ]
        for record, found in zip(records, model.tag([record.tokens for record in records]), strict=True)
    ]


def rehearse(base: NerPredictor, records: Sequence[TaggedText], types: Sequence[str]) -> list[TaggedText]:
    return [
        replace(record, spans=tuple(sorted([*record.spans, *spans])))
        for record, spans in zip(records, found_spans(base, records, types), strict=True)
    ]


def oversample(records: Sequence[TaggedText], rehearsed: Sequence[TaggedText]) -> list[TaggedText]:
    """The `rehearsed` records, with those that have entities of their own repeated up to a third of all.

    A rare new type would otherwise be drowned by the types that the model already knows.
    """
    marked = [each for own, each in zip(records, rehearsed, strict=True) if own.spans]
    repeats = min(_MOST_REPEATS, (len(records) - len(marked)) // (2 * len(marked)))
    return [*rehearsed, *marked * (repeats - 1)]
