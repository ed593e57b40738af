"""Scoring a model on labelled data."""

import logging
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rnnsuite.checkpoints.places import ModelName
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import UsageError
from rnnsuite.loading import as_predictor
from rnnsuite.terminal import reporting

if TYPE_CHECKING:
    from rnnsuite.apps.common.predictor import Predictor
    from rnnsuite.apps.common.scorer import Scorer

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Evaluation:
    """`metric` names the headline figure. `interval` is its 95% bootstrap interval over examples.

    `baseline` is the first of the `baselines`, each a `method` and its `score`.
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

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@reporting()
def evaluate(
    model: "ModelName | Predictor",
    data: Any = None,
    *,
    split: str | None = None,
    report: str | os.PathLike[str] | None = None,
    device: str = "auto",
    **options: Any,
) -> Evaluation:
    """Score a model, or one that `load` gave. Without `data`, a run is scored on its dev data.

    `options` are those for reading data, and the app's options for predicting.
    """
    from rnnsuite.evaluation.bootstrap import interval
    from rnnsuite.evaluation.examples import examples_to_score
    from rnnsuite.evaluation.report import write_report

    if report is not None and Path(report).suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"--report writes a web page, so its name must end in .html, which {report} does not.")
    predictor = as_predictor(model, device)
    scorer: Scorer = predictor.app.new_scorer()
    reading, decoding = Reading.take(options), predictor.options_of(options)
    name, records, train, notes = examples_to_score(predictor, data, split, reading)
    predictions = scorer.predict(predictor, records, decoding)
    baselines = [
        {"method": method, "score": float(score)} for method, score in scorer.baselines(predictor, records, train)
    ]
    evaluation = Evaluation(
        app=predictor.app.name,
        split=name,
        examples=len(records),
        metrics={metric: float(value) for metric, value in scorer.metrics(records, predictions).items()},
        metric=scorer.metric,
        interval=interval(scorer.tallies(records, predictions), scorer.from_tallies),
        baseline=baselines[0],
        baselines=baselines,
        labels=scorer.by_label(records, predictions),
        notes=notes + scorer.notes(predictor, records),
    )
    for note in evaluation.notes:
        log.warning(note)
    if report is not None:
        write_report(Path(report).expanduser(), evaluation.to_dict(), scorer, records, predictions)
    return evaluation
