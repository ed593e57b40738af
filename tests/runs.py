"""Disturbing a run, and looking into its folder."""

import csv

from pytorch_lightning import Callback

from rnnsuite.checkpoints import format


class CrashError(Exception):
    pass


class At(Callback):
    def __init__(self, step, act):
        self.step, self.act = step, act

    def on_train_batch_start(self, trainer, *_):
        if trainer.global_step == self.step:
            self.act()


def crash():
    raise CrashError


def weights(folder, name="last.ckpt"):
    return format.load(folder / name)["state_dict"]


def history(folder):
    with (folder / "metrics.csv").open() as file:
        return [{name: float(value) for name, value in row.items()} for row in csv.DictReader(file)]
