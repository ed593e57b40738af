"""Scoring a model on labelled data."""

import logging
import os
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rnnsuite.apps.common.config import MinScore
from rnnsuite.checkpoints.places import ModelName
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import UsageError
from rnnsuite.files import keeping_inputs
from rnnsuite.loading import as_predictor
from rnnsuite.settings import Settings, option
from rnnsuite.terminal import reporting

if TYPE_CHECKING:
    from rnnsuite.apps.common.predictor import Predictor
    from rnnsuite.apps.common.scorer import Scorer

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Evaluation:
    """`metric` names the headline figure. `interval` is its 95% bootstrap interval over examples.

    `baseline` is the first of the `baselines`, each a `method` and its `score`, with its `metrics` where it has more
    than one. `advice` says what to try where the model loses to a baseline.
    `coverage` says how many answers each `min_score` leaves, and their precision. `against`
    holds the other model's `score`, and the `difference` of ours from it with its `interval`. `folds` holds each
    fold's metrics.
    """

    app: str
    split: str
    examples: int
    metrics: dict[str, float]
    metric: str
    interval: list[float]
    baseline: dict[str, Any]
    baselines: list[dict[str, Any]]
    labels: dict[str, dict[str, float]]
    notes: list[str]
    advice: list[str] = field(default_factory=list)
    coverage: list[dict[str, float]] = field(default_factory=list)
    against: dict[str, Any] | None = None
    folds: list[dict[str, float]] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, kw_only=True)
class Folds(Settings):
    folds: int | None = option(
        None, "repeat the run's training without each of N parts of the data, and score those", least=2, most=100
    )


@reporting()
@keeping_inputs()
def evaluate(
    model: "ModelName | Predictor",
    data: Any = None,
    *,
    split: str | None = None,
    report: str | os.PathLike[str] | None = None,
    device: str = "auto",
    against: "ModelName | Predictor | None" = None,
    folds: int | None = None,
    **options: Any,
) -> Evaluation:
    """Score a model, or one that `load` gave. Without `data`, a run is scored on its dev data.

    `against` is another model to score on the same examples. With `folds`, the data is cut into that many parts, and
    each is scored by a model that is trained on the others as this one was. `options` are those for reading data, and
    the app's options for predicting.
    """
    from rnnsuite.evaluation.bootstrap import interval
    from rnnsuite.evaluation.coverage import coverage
    from rnnsuite.evaluation.examples import examples_for_folds, examples_to_score, model_for_dev, split_named
    from rnnsuite.evaluation.report import write_report
    from rnnsuite.evaluation.scoring import compared, scored, scored_in_folds

    if report is not None and Path(report).suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"--report writes a web page, so its name must end in .html, which {report} does not.")
    folds, split = Folds(folds=folds).folds, split_named(split)
    predictor, other = as_predictor(model, device), None if against is None else as_predictor(against, device)
    if other and other.app is not predictor.app:
        raise UsageError(f"--against: a {other.app.name} model cannot be compared with a {predictor.app.name} model.")
    scorer: Scorer = predictor.app.new_scorer(predictor.codecs)
    reading, decoding = Reading.take(options), predictor.options_of(options)
    if folds:
        examples = examples_for_folds(predictor, data, [split] if split else ["train", "dev"], reading)
        score = partial(scored_in_folds, examples=examples, options=decoding, folds=folds, device=device)
    else:
        if data is None and split != "test":
            predictor, other = model_for_dev(predictor, device), other and model_for_dev(other, device)
        examples = examples_to_score(predictor, data, split, reading)
        score = partial(scored, examples=examples, options=decoding)
    records, ours = examples.records, score(predictor, with_baselines=True)
    theirs = other and score(other, with_baselines=False)
    metrics = {metric: float(value) for metric, value in scorer.metrics(records, ours.predictions).items()}
    scores = [(method, float(own[scorer.metric])) for method, own in ours.baselines.items()]
    baselines = [
        {"method": method, "score": score} | ({"metrics": own} if len(own := ours.baselines[method]) > 1 else {})
        for method, score in scores
    ]
    notes = [*examples.notes, *ours.notes, *(f"--against: {note}" for note in (theirs.notes if theirs else []))]
    if withholds := isinstance(decoding, MinScore) and decoding.min_score > 0:
        notes.append("An answer that --min_score withholds counts as missed, while the baselines always answer.")
    evaluation = Evaluation(
        app=predictor.app.name,
        split=examples.split,
        examples=len(records),
        metrics=metrics,
        metric=scorer.metric,
        interval=interval(scorer.tallies(records, ours.predictions), scorer.from_tallies),
        baseline=baselines[0],
        baselines=baselines,
        labels=scorer.by_label(records, ours.predictions),
        notes=notes,
        advice=[] if withholds else scorer.shortfall(predictor, metrics[scorer.metric], scores, len(records)),
        coverage=[] if withholds else coverage(scorer.answers(records, ours.predictions)),
        against=compared(scorer, records, ours, theirs) if theirs else None,
        folds=ours.folds,
    )
    for note in evaluation.notes:
        log.warning(note)
    if report is not None:
        write_report(
            Path(report).expanduser(),
            evaluation.to_dict(),
            scorer,
            records,
            ours.predictions,
            lambda row: scorer.evidence(ours.models[row], ours.predictions[row], decoding),
        )
    return evaluation
