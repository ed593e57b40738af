"""The calls that train. The work is in `run.py`, which imports Lightning and so is loaded late."""

import os
from typing import Any

from rnnsuite.apps.common.loading.open import open_checkpoint
from rnnsuite.checkpoints.places import ModelName
from rnnsuite.errors import UsageError
from rnnsuite.terminal import reporting
from rnnsuite.training.plan import Device, Plan
from rnnsuite.training.result import Run
from rnnsuite.training.teacher import Teacher
from rnnsuite.unlabelled import unlabelled_sources

__all__ = ["Run", "distill", "finetune", "resume", "train"]


@reporting()
def train(app: str, data: Any = None, *, out: str | os.PathLike[str] | None = None, **options: Any) -> Run:
    """Train a new model, by default on the app's example.

    `data` is a path, `hf:NAME`, a list of them, or records, a DataFrame or a Dataset. `options` are the
    flags of `rnnsuite train`, with `model`, `loader` and `trainer` as dicts.
    """
    plan = Plan.new(app, None, data=data, **options)
    from rnnsuite.training import run

    return run.start(plan, out)


@reporting()
def finetune(base: ModelName, data: Any = None, *, out: str | os.PathLike[str] | None = None, **options: Any) -> Run:
    """Start a run from a model's weights. Takes what `train` does, and `keep_labels` and `freeze`."""
    saved = open_checkpoint(base)
    plan = Plan.new(saved.app.name, saved, data=data, **options)
    from rnnsuite.training import run

    return run.start(plan, out)


@reporting()
def distill(
    teacher: ModelName,
    unlabelled: Any = None,
    data: Any = None,
    *,
    out: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Run:
    """Train a new model on a teacher's probabilities for `unlabelled`, and on any true labels in `data`.

    `teacher` is one of our models, or a classifier or tagger as `hf:NAME`. `unlabelled` is a path, or the texts
    themselves. Takes the options of `train`.
    """
    plan = distill_plan(teacher, unlabelled, data=data, **options)
    from rnnsuite.training import run

    return run.start(plan, out)


def distill_plan(teacher: ModelName, unlabelled: Any = None, **options: Any) -> Plan:
    if not (sources := unlabelled_sources(unlabelled)) and "config" not in options:
        raise UsageError("The teacher needs texts to label. Name a file or folder with --unlabelled.")
    opened = Teacher.of(teacher)
    opened.device = Device(device=options.get("device") or "auto").device
    return Plan.new(opened.model.app.name, None, teacher=opened, unlabelled=sources or None, **options)


@reporting()
def resume(
    run: str | os.PathLike[str], epochs: int | None = None, minutes: float | None = None, device: str | None = None
) -> Run:
    """Go on with a run: to its planned end, until it has done `epochs` in all, or for `minutes` more."""
    from rnnsuite.training.run import resume as resume_run

    return resume_run(run, epochs, minutes, device)
