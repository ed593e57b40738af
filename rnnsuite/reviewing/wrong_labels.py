"""The labels likeliest to be wrong: those that a model which never saw them doubts most (Northcutt et al. 2021)."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from rnnsuite.apps.common.inputs import Item
from rnnsuite.apps.common.labelling import Labelling
from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.apps.common.scorer import Case
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.formats.records import Record
from rnnsuite.datamodules.formats.sources import held_parts, is_in_memory, local_path
from rnnsuite.datamodules.formats.text import normalise_cell
from rnnsuite.datamodules.pipeline.prepared import Taught
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import Error
from rnnsuite.evaluation.examples import examples_for_folds
from rnnsuite.loading import load
from rnnsuite.reviewing import Reviewing
from rnnsuite.reviewing.findings import Finding
from rnnsuite.terminal import quiet
from rnnsuite.training.folds import recipe_of, trained_folds
from rnnsuite.training.plan import Plan
from rnnsuite.training.seen import overlap_notes

log = logging.getLogger(__name__)
# Fewer records than these get more epochs, to make up the steps.
_MANY_RECORDS, _MOST_EPOCHS = 1000, 40


class Judged(NamedTuple):
    doubt: float
    record: Record
    case: Case
    judge: Predictor


def likely_wrong(
    model: Predictor, data: Any, reading: Reading, settings: Reviewing, device: str
) -> tuple[int, list[Finding]]:
    """How many records there are, and the findings among them."""
    _, records, task, *_ = examples_for_folds(model, data, ["train", "dev", "test"], reading)
    kind, scorer, judged = model.app.labelling_class(), model.app.new_scorer(), []
    for fold in trained_folds(_judging_plan(model, task, records, device), task, records, settings.folds):
        labelling: Labelling = kind(fold.model)
        for record, outputs in zip(fold.held, labelling.outputs(fold.held), strict=True):
            case = scorer.case(record, labelling.as_prediction(labelling.labelled(record, outputs)))
            if settings.count or case.expected != case.predicted:
                judged.append(Judged(labelling.doubt(record, outputs["probabilities"]), record, case, fold.model))
        judged = sorted(judged, key=lambda each: -each.doubt)[: settings.count]
    items = _as_given(model, task, [each.record for each in judged])
    return len(records), [
        Finding(record.place, item, case.expected, case.predicted, doubt, judge.predict(item.value))
        for (doubt, record, case, judge), item in zip(judged, items, strict=True)
    ]


def _judging_plan(model: Predictor, task: DataModule, records: Sequence[Record], device: str) -> Plan:
    """A short form of the model's recipe; or of its base's, where that has learned these labels by heart."""
    plan = recipe_of(model, task, records, device)
    if plan.base and overlap_notes(base := load(plan.base, "cpu"), task, records):
        log.info(f"The run's base, {plan.base}, has learned from this data, so the folds follow its recipe.")
        return _judging_plan(base, task, records, device)
    epochs = round(model.app.labelling_class().review_epochs * max(1, _MANY_RECORDS / len(records)))
    return replace(
        plan,
        training=replace(plan.training, minutes=None, epochs=min(epochs, plan.training.epochs or _MOST_EPOCHS)),
        running=replace(plan.running, refit=False),
        teacher=None,
        unlabelled=(),
    )


def _as_given(model: Predictor, task: DataModule, records: Sequence[Record]) -> list[Item]:
    """Each record as `predict --input` reads it: with its own spaces or tokens, and its row's other cells."""
    places = {record.place for record in records}
    given = {(item.place, _letters(item.value)): item for item in _items(model, task) if item.place in places}
    return [
        given.get((record.place, _letters(text))) or Item(text, {}, record.place)
        for record, text in zip(records, task.inputs(records), strict=True)
    ]


def _items(model: Predictor, task: DataModule) -> Iterator[Item]:
    corpus = task.corpus
    reader = model.app.inputs_class()(replace(corpus.reading, source=()), corpus.reading.source)
    for source in chain(corpus.data, corpus.dev, corpus.reading.corrections):
        with suppress(Error), quiet():  # Training has read it, and its records can stand in.
            if not is_in_memory(source):
                yield from reader.from_source(str(local_path(source) or source)).items
            elif not isinstance(source, Taught):
                yield from reader.from_parts(held_parts(source)).items


def _letters(text: object) -> str:
    return "".join(normalise_cell(str(text)).split())
