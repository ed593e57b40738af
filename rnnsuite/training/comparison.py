"""How a student compares with its teacher: in score, agreement, size and speed."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rnnsuite.apps.common.loading.torch_runner import TorchRunner
from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.datamodules.base import DataModule
from rnnsuite.training.seen import overlap_notes
from rnnsuite.training.teacher import Teacher
from rnnsuite.training.teaching import labelled_by

ONLY_AGREEMENT = "Dev has the teacher's labels, so its score is agreement. For a true one, add --data or --dev."
_MOST_TIMED, _SECONDS_TIMED = 2048, 2.0


def compare(teacher: Teacher, student: Predictor, checkpoint: Path, data: DataModule) -> dict[str, Any]:
    """On dev. `agreement` is the student's score against the teacher's labels. A `score` needs true ones."""
    scorer, dev = student.app.new_scorer(), data.records("dev")
    taught = list(labelled_by(teacher, dev))
    taught = [data.renamed(record, data.corpus.renames) for record in taught] if data.corpus.renames else taught
    ours, theirs = scorer.predict(student, dev, student.options_of({})), [*map(teacher.labelling.as_prediction, taught)]
    train = data.records("train")
    inputs = data.inputs(train[:: max(1, len(train) // _MOST_TIMED)][:_MOST_TIMED])

    def figures(model: Predictor, files: Sequence[Path], predictions: Sequence[Any]) -> dict[str, Any]:
        return {
            "score": float(scorer.metrics(dev, predictions)[scorer.metric]) if data.corpus.names else None,
            "bytes": sum(path.stat().st_size for path in files) + _borrowed_bytes(model),
            "inputs_per_second": _speed(model, inputs),
        }

    return {
        "metric": scorer.metric,
        "agreement": float(scorer.metrics(taught, ours)[scorer.metric]),
        "teacher": figures(teacher.model, teacher.files, theirs),
        "student": figures(student, [checkpoint], ours),
    }


def caveats(teacher: Teacher, student: Predictor, data: DataModule) -> list[str]:
    notes = [ONLY_AGREEMENT] * (not data.corpus.names)
    if not notes and overlap_notes(teacher.model, data, data.records("dev")):
        notes.append("The teacher was trained on many of the dev inputs, so its score flatters it.")
    taught = {data.corpus.renames.get(label, label) for label in teacher.model.labels} - {"O"}
    if lacking := sorted(taught.difference(student.labels)):
        notes.append(
            f"The student lacks {', '.join(map(repr, lacking[:10]))}, which the teacher gave to none of its texts. "
            "Add texts of that kind."
        )
    return notes


def _borrowed_bytes(model: Predictor) -> int:
    """Of a frozen encoder, which the model needs and its checkpoint leaves out."""
    if not isinstance(model.run, TorchRunner):
        return 0
    saved = model.run.network.state_dict()
    return sum(weight.nbytes for name, weight in model.run.network.named_parameters() if name not in saved)


def _speed(model: Predictor, inputs: Sequence[object]) -> float:
    """Of `predict`, on as many of the inputs as take about two seconds. The rounds before that warm it up."""
    count = 8
    while True:
        some, began = inputs[:: max(1, len(inputs) // count)], time.perf_counter()
        model.predict(some)
        seconds = time.perf_counter() - began
        if count >= len(inputs) or seconds > _SECONDS_TIMED / 2:
            return len(some) / seconds
        count *= 4
