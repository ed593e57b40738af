"""What a run ends by saying."""

from pathlib import Path

from rnnsuite.apps.common.loading.checkpoint import CheckpointModel
from rnnsuite.apps.common.module import AppModule
from rnnsuite.checkpoints import format
from rnnsuite.checkpoints.places import BEST, LAST
from rnnsuite.datamodules.base import DataModule
from rnnsuite.terminal import count
from rnnsuite.training.checkpointing import MIN_DEV_EXAMPLES
from rnnsuite.training.history import History
from rnnsuite.training.result import Run


def report(folder: Path, module: AppModule, data: DataModule) -> Run:
    """From the folder's files, since the training may have been another process's."""
    best, last = CheckpointModel.open(folder / BEST), format.load(folder / LAST)
    latest = last["callbacks"][History.state_key]["rows"][-1]
    module.cpu().eval().network.load_state_dict(best.weights)
    cases = module.scorer.samples(module.predictor(), data.records("dev"))
    remarks = module.remarks(data)
    if (dev := len(data.records("dev"))) < MIN_DEV_EXAMPLES:
        remarks.append(f"Dev has only {count(dev, 'example')}: its score says little, and the last epoch was kept.")
    before = best.header.origin[-1].get("before")
    if before and module.scorer.monitor_value(before) > module.scorer.monitor_value(best.header.scores):
        remarks.append("The base scores better on dev. Train for longer, add data, or lower --learning_rate.")
    if skipped := last["schedule"]["skipped_steps"]:
        remarks.append(f"Skipped {count(skipped, 'step')} whose loss or gradients were not finite.")
    return Run(
        app=module.app.name,
        folder=folder,
        checkpoint=best.path,
        metrics=best.header.scores,
        before=before,
        epochs=latest["epoch"],
        seconds=latest["seconds"],
        samples=[{"input": case.input, "expected": case.expected, "predicted": case.predicted} for case in cases],
        remarks=remarks,
    )
