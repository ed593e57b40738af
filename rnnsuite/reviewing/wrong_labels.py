"""The labels likeliest to be wrong: those that a model which never saw them doubts most (Northcutt et al. 2021)."""

from dataclasses import replace
from typing import Any

from rnnsuite.apps.common.labelling import Labelling
from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.datamodules.settings import Reading
from rnnsuite.evaluation.examples import examples_for_folds
from rnnsuite.reviewing import Reviewing
from rnnsuite.reviewing.findings import Finding
from rnnsuite.training.folds import recipe_of, trained_folds

# With fewer, a few epochs are too few steps, and the recipe's own are quick.
_MANY_RECORDS = 1000


def likely_wrong(
    model: Predictor, data: Any, reading: Reading, settings: Reviewing, device: str
) -> tuple[int, list[Finding]]:
    """How many records there are, and the findings among them."""
    _, records, task, _ = examples_for_folds(model, data, ["train", "dev", "test"], reading)
    plan, kind, scorer = recipe_of(model, task, records, device), model.app.labelling_class(), model.app.new_scorer()
    epochs = min(kind.review_epochs, plan.training.epochs or kind.review_epochs)
    plan = replace(
        plan,
        training=replace(
            plan.training, minutes=None, epochs=epochs if len(records) > _MANY_RECORDS else plan.training.epochs
        ),
        running=replace(plan.running, refit=False),
        teacher=None,
        unlabelled=(),
    )
    found = []
    for fold in trained_folds(plan, task, records, settings.folds):
        labelling: Labelling = kind(fold.model)
        judged = []
        for record, outputs in zip(fold.held, labelling.outputs(fold.held), strict=True):
            case = scorer.case(record, labelling.as_prediction(labelling.labelled(record, outputs)))
            if settings.count or case.expected != case.predicted:
                judged.append((labelling.doubt(record, outputs["probabilities"]), record, case))
        judged = sorted(judged, key=lambda each: -each[0])[: settings.count]
        texts = task.inputs([record for _, record, _ in judged])
        for (doubt, record, case), text, result in zip(judged, texts, fold.model.predict(texts), strict=True):
            found.append(Finding(record.place, str(text), case.expected, case.predicted, doubt, result))
    return len(records), sorted(found, key=lambda each: -each.doubt)[: settings.count]
