"""`--refit`: once dev has chosen the epochs, a second model learns from train and dev together."""

import logging
import shutil
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rnnsuite.apps.common.loading.torch_runner import own_random_state
from rnnsuite.checkpoints import format
from rnnsuite.checkpoints.header import Header
from rnnsuite.checkpoints.places import BEST, LAST
from rnnsuite.datamodules.base import DataModule
from rnnsuite.files import atomic_write
from rnnsuite.terminal import count, quiet
from rnnsuite.training.building import new_module
from rnnsuite.training.checkpointing import RunCheckpoint
from rnnsuite.training.history import History
from rnnsuite.training.plan import Plan
from rnnsuite.training.trainer import new_trainer

log = logging.getLogger(__name__)
BEFORE_REFIT = "before-refit.ckpt"
# These would record the second fit over the first, or end it by a dev score that it does not have.
_OF_THE_FIRST_FIT = {"callbacks", "logger", "max_epochs", "min_epochs", "val_check_interval"}


class Best(NamedTuple):
    epochs: int
    steps: int


def best_epochs(folder: Path) -> Best | None:
    """When the run's best model was saved, or None where that is refitted already."""
    best = format.load(folder / BEST)
    return None if Header.of(best).refitted else Best(best["epoch"] + 1, best["global_step"])


def refit(plan: Plan, folder: Path, data: DataModule, best: Best | None) -> None:
    """It works in a folder of its own, from which it goes on after an interruption."""
    if best is None:
        return
    data, work = data.with_dev_in_train(), folder / f"refit-{best.steps}"
    settings = {name: value for name, value in plan.trainer.items() if name not in _OF_THE_FIRST_FIT}
    plan = replace(
        plan,
        training=replace(plan.training, epochs=best.epochs, patience=None),
        trainer=settings | {"check_val_every_n_epoch": best.epochs},
    )
    log.info(
        f"Training again on all {count(len(data.records('train')), 'example')}, for {count(best.epochs, 'epoch')}."
    )
    saver = RunCheckpoint(History(says_scores=False), work, part_of=folder)
    trainer = new_trainer(plan, [saver.history, saver])
    with own_random_state(trainer.strategy.root_device):
        with quiet():
            module = new_module(plan, data)
        saver.fit(trainer, module, data, work / LAST if (work / LAST).exists() else None)
    if trainer.is_global_zero:
        _take_over(work / BEST, folder, module.config.tuned_on_dev)
        for each in folder.glob("refit-*"):
            shutil.rmtree(each)


def _take_over(refitted: Path, folder: Path, tuned_on_dev: tuple[str, ...]) -> None:
    """What only a true dev split can tell comes from the first model, which stays beside the second."""
    first, second = format.read(folder / BEST), format.read(refitted)
    for name in (format.WEIGHTS_PREFIX + each for each in tuned_on_dev):
        # The shapes differ where dev has brought a label.
        if name in first["state_dict"] and first["state_dict"][name].shape == second["state_dict"][name].shape:
            second["state_dict"][name] = first["state_dict"][name]
    header = Header.of(second)
    header.codecs |= {name: codec for name, codec in Header.of(first).codecs.items() if name in tuned_on_dev}
    header.scores, header.origin[-1]["refit"], second["standing"] = Header.of(first).scores, True, first["standing"]
    header.store_in(second)
    with atomic_write(folder / BEFORE_REFIT) as partial:
        shutil.copyfile(folder / BEST, partial)
    format.save(second, folder / BEST)
