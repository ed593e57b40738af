"""A model's predictions for the examples: its own, or those of its recipe in folds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.apps.common.scorer import Scorer
from rnnsuite.datamodules.formats.records import Record
from rnnsuite.errors import UsageError
from rnnsuite.evaluation.bootstrap import paired_interval
from rnnsuite.evaluation.examples import Examples
from rnnsuite.loading import load
from rnnsuite.settings import Settings
from rnnsuite.training.folds import recipe_of, trained_folds
from rnnsuite.training.seen import overlap_notes


@dataclass
class Scored:
    """`models` holds the one that made each prediction, and `folds` each fold's metrics."""

    predictions: list[Any]
    models: list[Predictor]
    baselines: dict[str, dict[str, float]]
    notes: list[str]
    folds: list[dict[str, float]] = field(default_factory=list)


def scored(model: Predictor, examples: Examples, options: Settings, with_baselines: bool) -> Scored:
    scorer: Scorer = model.app.new_scorer(model.codecs)
    records = examples.records
    predictions = scorer.predict(model, records, options)
    baselines = scorer.baseline_metrics(model, records, examples.train) if with_baselines else {}
    notes = overlap_notes(model, examples.task, records) + scorer.notes(model, records)
    return Scored(predictions, [model] * len(records), baselines, notes)


def scored_in_folds(
    model: Predictor, examples: Examples, options: Settings, with_baselines: bool, folds: int, device: str
) -> Scored:
    """A baseline's figures are its means over the folds."""
    scorer: Scorer = model.app.new_scorer(model.codecs)
    plan, total = recipe_of(model, examples.task, examples.records, device), len(examples.records)
    found, baselines = Scored([None] * total, [model] * total, {}, []), []
    for fold in trained_folds(plan, examples.task, examples.records, folds):
        predictions = scorer.predict(fold.model, fold.held, options)
        for row, prediction in zip(fold.rows, predictions, strict=True):
            found.predictions[row], found.models[row] = prediction, fold.model
        found.folds.append({name: float(value) for name, value in scorer.metrics(fold.held, predictions).items()})
        baselines.append(scorer.baseline_metrics(fold.model, fold.held, fold.train.copy) if with_baselines else {})
    for method, *each in zip(baselines[0], *(own.values() for own in baselines), strict=False):
        found.baselines[method] = {name: float(np.mean([own[name] for own in each])) for name in each[0]}
    sources = [*([plan.teacher.model] if plan.teacher else []), *([load(plan.base, "cpu")] if plan.base else [])]
    if any(overlap_notes(source, examples.task, examples.records) for source in sources):
        found.notes.append("The run's base or teacher was trained on these inputs, so the score may flatter it.")
    return found


def compared(scorer: Scorer, records: Sequence[Record], ours: Scored, theirs: Scored) -> dict[str, Any]:
    tallies, others = (scorer.tallies(records, each.predictions) for each in (ours, theirs))
    if tallies.shape != others.shape:
        raise UsageError("--against: the two models do not predict the same things here. Score each on its own.")
    score, other = (scorer.from_tallies(each.sum(axis=0)) for each in (tallies, others))
    return {
        "score": other,
        "difference": score - other,
        "interval": paired_interval(tallies, others, scorer.from_tallies),
    }
