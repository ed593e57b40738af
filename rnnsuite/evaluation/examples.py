"""Which examples `evaluate` scores, and which `review` goes through."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, reduce
from operator import add
from typing import Any, NamedTuple

from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.apps.common.scorer import TrainingData
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.formats.records import Record
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import Error, UsageError
from rnnsuite.loading import load
from rnnsuite.terminal import quiet
from rnnsuite.training.comparison import ONLY_AGREEMENT
from rnnsuite.training.plan import run_plan
from rnnsuite.training.refit import BEFORE_REFIT
from rnnsuite.training.run import require_same_data

log = logging.getLogger(__name__)
_SPLIT_NAMES = {"val": "dev", "valid": "dev", "validation": "dev"}


class Examples(NamedTuple):
    split: str
    records: Sequence[Record]
    task: DataModule
    train: TrainingData
    notes: Sequence[str] = ()


def split_named(split: str | None) -> str | None:
    split = _SPLIT_NAMES.get(split or "", split)
    if split not in (None, "train", "dev", "test"):
        raise UsageError(f"There is no {split} split. Choose from: train, dev, test.")
    return split


def model_for_dev(model: Predictor, device: str) -> Predictor:
    """A refitted model has learned from its run's dev data, so the one from before stands in for it."""
    if (
        not _is_refitted(model)
        or not model.saved_as
        or not (path := model.saved_as[0].with_name(BEFORE_REFIT)).exists()
    ):
        return model
    log.info(f"{model.saved_as[0]} has learned from dev too, so {BEFORE_REFIT} is scored in its place.")
    return load(path, device)


def examples_to_score(model: Predictor, data: Any, split: str | None, reading: Reading) -> Examples:
    task = _datamodule(model, data, reading)
    records: Sequence[Record]
    if data is not None:
        split, records = task.corpus.for_scoring(split)
    else:
        split = split or "dev"
        if split != "test" and model.saved_as:
            require_same_data(_as_trained(model, task), model.saved_as[1], model.saved_as[0].parent)
        if split not in ("train", "dev", *task.corpus.names):
            raise UsageError(f"The run's data has no {split} split. Name one with --data.")
        records = task.corpus.for_scoring(split)[1] if split == "test" else task.records(split)

    @cache
    def train() -> Sequence[Record]:
        if data is None:
            return _as_trained(model, task).records("train")
        if model.app.new_scorer().trains_a_baseline and (own := _own_training_data(model)):
            return own
        return task.corpus.records("train") if split != "train" else []

    return Examples(split, records, task, train, [ONLY_AGREEMENT] * (not task.corpus.names))


def examples_for_folds(model: Predictor, data: Any, splits: Sequence[str], reading: Reading) -> Examples:
    """Those of the `splits` that the data has, and its rows that are in no split."""
    task = _datamodule(model, data, reading)
    names = [name for name in task.corpus.names if name in (*splits, "all")]
    if not task.corpus.names:
        raise UsageError("This student's run has only its teacher's labels. Name true ones with --data.")
    if not names:
        raise UsageError(f"{task.corpus.place} has no {' or '.join(splits)} data. Name some with --data.")
    parts = [task.corpus.records(name) if name == "all" else task.corpus.for_scoring(name)[1] for name in names]
    task.corpus.stop_at_bad_rows()
    return Examples(" and ".join(names), reduce(add, parts), task, list)


def _datamodule(model: Predictor, data: Any, reading: Reading) -> DataModule:
    if data is not None:
        task: DataModule = model.app.datamodule_class()(data, **reading.to_dict())
        task.corpus.inherit(model.trained_reading)
        return task
    if not (plan := run_plan(model)):
        raise UsageError("This model is not in a run's folder, so it has no data of its own. Name some with --data.")
    given = {name: value for name, value in reading.to_dict().items() if value}
    return replace(plan, reading=replace(plan.reading, **given)).datamodule()


def _is_refitted(model: Predictor) -> bool:
    return bool(model.saved_as and model.saved_as[1].refitted)


def _as_trained(model: Predictor, task: DataModule) -> DataModule:
    return task.with_dev_in_train() if _is_refitted(model) else task


def _own_training_data(model: Predictor) -> Sequence[Record]:
    """Nothing, where the model has left its run's folder or the data has changed."""
    with suppress(Error), quiet():
        task = _as_trained(model, _datamodule(model, None, Reading()))
        if model.saved_as and task.data_hash == model.saved_as[1].origin[-1].get("data_hash"):
            return task.records("train")
    return []
