"""What a run ends by saying."""

from pathlib import Path

from rnnsuite.apps.common.loading.checkpoint import CheckpointModel
from rnnsuite.apps.common.module import AppModule
from rnnsuite.checkpoints import format
from rnnsuite.checkpoints.places import BEST, LAST
from rnnsuite.datamodules.base import DataModule
from rnnsuite.errors import CheckpointError
from rnnsuite.terminal import count
from rnnsuite.training.checkpointing import MIN_DEV_EXAMPLES
from rnnsuite.training.comparison import caveats, compare
from rnnsuite.training.history import History
from rnnsuite.training.refit import BEFORE_REFIT
from rnnsuite.training.result import Run
from rnnsuite.training.teacher import Teacher


def report(folder: Path, module: AppModule, data: DataModule, teacher: Teacher | None = None) -> Run:
    """From the folder's files, since the training may have been another process's."""
    best, last = CheckpointModel.open(folder / BEST), format.load(folder / LAST)
    final, notes = best, []
    if best.header.refitted:
        if not (folder / BEFORE_REFIT).exists():
            raise CheckpointError(f"{folder} has finished, and its {BEFORE_REFIT} is gone. Use its {BEST} as it is.")
        best = CheckpointModel.open(folder / BEFORE_REFIT)
        examples = count(final.header.origin[-1]["examples"], "example")
        notes.append(f"{BEST} was then trained again on all {examples}. The dev scores are those of {BEFORE_REFIT}.")
    latest = last["callbacks"][History.state_key]["rows"][-1]
    module.cpu().eval().network.load_state_dict(best.weights)
    module.scores = best.header.scores
    module.codecs |= {name: codec for name, codec in best.codecs.items() if name in module.config.tuned_on_dev}
    cases = module.scorer.samples(module.scoring_predictor(), data.records("dev"))
    remarks = [*module.remarks(data), *notes, *(caveats(teacher, module.predictor(), data) if teacher else [])]
    if (dev := data.count(data.records("dev"))) < MIN_DEV_EXAMPLES:
        remarks.insert(0, f"Dev has only {count(dev, 'example')}: its score says little, and the last epoch was kept.")
    before = best.header.origin[-1].get("before")
    if before and module.scorer.monitor_value(before) > module.scorer.monitor_value(best.header.scores):
        remarks.append("The base scores better on dev. Train for longer, add data, or lower --learning_rate.")
    if skipped := last["schedule"]["skipped_steps"]:
        remarks.append(f"Skipped {count(skipped, 'step')} whose loss or gradients were not finite.")
    return Run(
        app=module.app.name,
        folder=folder,
        checkpoint=final.path,
        metrics=best.header.scores,
        before=before,
        epochs=latest["epoch"],
        seconds=latest["seconds"],
        samples=[{"input": case.input, "expected": case.expected, "predicted": case.predicted} for case in cases],
        remarks=remarks,
        comparison=compare(teacher, best.predictor(teacher.device), final.path, data) if teacher else None,
    )
