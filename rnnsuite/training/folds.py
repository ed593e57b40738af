"""Cross-validation: a model's recipe is repeated without each fold of the data in turn."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from rnnsuite.apps.common.loading.checkpoint import CheckpointModel
from rnnsuite.apps.common.loading.open import open_checkpoint
from rnnsuite.apps.common.loading.torch_runner import choose_device, own_random_state
from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.checkpoints.places import BEST
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Record
from rnnsuite.datamodules.pipeline.holdout import FEWEST_GROUPS, assign_folds, fingerprints
from rnnsuite.datamodules.pipeline.prepared import Prepared
from rnnsuite.datamodules.settings import Reading, Sources
from rnnsuite.errors import UsageError
from rnnsuite.terminal import count, quiet
from rnnsuite.training.building import new_module
from rnnsuite.training.checkpointing import RunCheckpoint
from rnnsuite.training.history import History
from rnnsuite.training.plan import Plan, run_plan
from rnnsuite.training.refit import best_epochs, refit
from rnnsuite.training.seen import overlap_notes
from rnnsuite.training.trainer import new_trainer

log = logging.getLogger(__name__)
# A fold is trained in this process, and leaves nothing behind.
_OF_THE_RUN_ALONE = {"devices", "num_nodes", "strategy", "callbacks", "logger", "accelerator"}


class Fold(NamedTuple):
    """`model` has learned from `train`, and not from `held`, which are the `rows` of all the records."""

    model: Predictor
    rows: list[int]
    held: list[Record]
    train: list[Record]


def recipe_of(model: Predictor, task: DataModule, records: Sequence[Record], device: str) -> Plan:
    """Its run's settings. A model outside a run is fine-tuned; or, if it has seen these records, trained anew."""
    if (plan := run_plan(model)) is None:
        if not model.saved_as:
            raise UsageError("Folds need a saved model. Name a run's folder or a checkpoint.")
        path, header = model.saved_as
        base = None if overlap_notes(model, task, records) else open_checkpoint(path)
        plan = Plan.new(model.app.name, base, data=[], model=header.config)
        log.info(
            "The model is not in a run's folder, so each fold "
            + ("fine-tunes it." if base else "trains its network anew.")
        )
    return replace(
        plan,
        reading=replace(plan.reading, skip_bad=True, corrections=()) if plan.teacher else Reading(skip_bad=True),
        running=replace(plan.running, device=device, tensorboard=False),
        trainer={name: value for name, value in plan.trainer.items() if name not in _OF_THE_RUN_ALONE},
    )


def trained_folds(plan: Plan, task: DataModule, records: Sequence[Record], folds: int) -> Iterator[Fold]:
    """The folds depend on the records alone, so two recipes meet the same ones."""
    if task.runs_on(records):
        raise UsageError("These examples follow one another, so they cannot be dealt into folds. Leave out --folds.")
    groups = fingerprints(task.group(record) or task.key(record) for record in records)
    if len(np.unique(groups)) < max(folds, FEWEST_GROUPS):
        groups = fingerprints(map(task.key, records))
    if (distinct := len(np.unique(groups))) < folds:
        raise UsageError(f"{count(distinct, 'different example')} cannot fill {folds} folds. Add some.")
    numbers = assign_folds(groups, map(task.labels, records), folds)
    for number in range(folds):
        held, train = (
            [each for each, n in zip(records, numbers, strict=True) if (n == number) == side] for side in (True, False)
        )
        log.info(f"Fold {number + 1} of {folds}: training on {count(len(train), 'example')}.")
        try:
            model = _trained(replace(plan, data=Sources([Prepared(train)]), dev=[]))
        except SourceError as error:
            raise UsageError(
                f"Without fold {number + 1}, too little is left to learn from. {error.cause} "
                "Add more examples that differ, or raise --folds."
            ) from error
        yield Fold(model, np.flatnonzero(numbers == number).tolist(), held, train)


def _trained(plan: Plan) -> Predictor:
    with TemporaryDirectory(prefix="rnnsuite-fold-") as name, own_random_state(choose_device(plan.running.device)):
        saver = RunCheckpoint(History(says_scores=False), folder := Path(name))
        with quiet():
            module = new_module(plan, data := plan.datamodule())
        saver.fit(new_trainer(plan, [saver.history, saver]), module, data)
        if plan.running.refit:
            refit(plan, folder, data, best_epochs(folder))
        model = CheckpointModel.open(folder / BEST).predictor(plan.running.device)
    model.cached_encoder = module.frozen_encoder()
    return model
