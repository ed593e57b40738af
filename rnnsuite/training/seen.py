"""Whether a model has learned from some records, as far as the sample in its checkpoint tells."""

from collections.abc import Sequence

from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.datamodules.formats.records import Record
from rnnsuite.datamodules.pipeline.holdout import TrainingSet, fingerprints
from rnnsuite.datamodules.pipeline.task import Task


def overlap_notes(model: Predictor, task: Task, records: Sequence[Record]) -> list[str]:
    """A note where it has learned from many of them."""
    if not model.saved_as:
        return []
    header = model.saved_as[1]
    return TrainingSet.of(header.origin, header.fingerprints).overlap_notes(fingerprints(map(task.key, records)))
