"""One run from start to end: its folder, its data, the fit, and what it reports."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Trainer

from rnnsuite.apps.common.loading.checkpoint import CheckpointModel
from rnnsuite.apps.common.loading.torch_runner import choose_device
from rnnsuite.apps.common.module import AppModule
from rnnsuite.apps.common.training.freezing import freeze_parts
from rnnsuite.checkpoints import format
from rnnsuite.checkpoints.header import Header
from rnnsuite.checkpoints.places import BEST, CONFIG, LAST
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.formats.sources import is_in_memory
from rnnsuite.errors import CheckpointError, DataError, UsageError
from rnnsuite.terminal import count, reporting
from rnnsuite.training.changes import report_changes
from rnnsuite.training.checkpointing import RunCheckpoint
from rnnsuite.training.folder import discard, locked, new_folder, require_unused, write_plan
from rnnsuite.training.history import History
from rnnsuite.training.plan import Plan
from rnnsuite.training.report import report
from rnnsuite.training.result import Run
from rnnsuite.training.trainer import MisconfiguredError, add_loggers, misconfiguration_as_message, new_trainer

log = logging.getLogger(__name__)
_REMEMBERED = ("source", "target", "rename", "label_separator", "date_order")


# Once more, because importing Lightning has turned its messages on again.
@reporting()
def start(plan: Plan, out: str | os.PathLike[str] | None, again: bool = False) -> Run:
    """`again` says that `out` is this run's own folder already."""
    out = None if out is None else Path(out).expanduser()
    trainer, saver = _new_trainer(plan)
    if trainer.is_global_zero and out is not None and not again:
        require_unused(out)
    with _quiet_on_other_ranks(trainer), torch.random.fork_rng():
        torch.manual_seed(plan.training.seed)
        data = plan.datamodule()
        module = _fine_tuned(plan, plan.base, data) if plan.base else _new(plan, data)
        plan = replace(plan, reading=data.corpus.reading)
        reading = plan.reading.to_dict()
        module.origin[-1].update(
            data=["in memory" if is_in_memory(source) else Path(source).absolute().name for source in plan.data],
            reading={name: reading[name] for name in _REMEMBERED if reading[name]},
        )
        _encode(module, data)
        # Only now, so that bad data or a wrong flag leaves no folder behind.
        if trainer.is_global_zero:
            saver.folder = out if out and again else new_folder(out, plan.app.name)
            log.info(f"The run is kept in {saver.folder}.")
        try:
            return _fit(plan, trainer, saver, module, data)
        except MisconfiguredError as error:
            if trainer.global_step:
                raise UsageError(
                    f"{error}\nThe run so far is kept. Mend `trainer` in {saver.folder / CONFIG}, and go on with "
                    f"`rnnsuite resume {saver.folder}`."
                ) from error
            if trainer.is_global_zero and not again:
                discard(saver.folder)
            raise


@reporting()
def resume(run: str | os.PathLike[str], epochs: int | None, minutes: float | None, device: str | None) -> Run:
    folder = Path(run).expanduser()
    folder = folder.parent if folder.is_file() else folder
    if (folder / CONFIG).is_file() and not (folder / LAST).exists() and not (folder / BEST).exists():
        # It was killed before its first step.
        return start(_extended(Plan.of_run(folder), epochs, minutes, device), folder, again=True)
    if not (folder / LAST).is_file():
        raise CheckpointError(
            f"{folder} is not a run that can be resumed: it holds no {LAST}. "
            "Name a run's folder, or start from a model's weights with `rnnsuite finetune`."
        )
    last = format.load(folder / LAST)
    if RunCheckpoint.state_key not in last.get("callbacks", {}):
        raise CheckpointError(
            f"{folder / LAST} holds no state of a run. Start from its weights with `rnnsuite finetune`."
        )
    done = last["loops"]["fit_loop"]["epoch_progress"]["current"]["processed"]
    plan = _extended(Plan.of_run(folder), epochs, minutes, device, done, last["schedule"]["seconds"])
    saved = CheckpointModel(folder / LAST, last)
    module = plan.app.module_class().from_saved(saved, **plan.tuning.to_dict(), **plan.training.to_dict())
    data = plan.datamodule()
    require_same_data(data, saved.header, folder)
    module.resume_with(
        data, CheckpointModel.open(plan.base).predictor() if plan.base and plan.tuning.keep_labels else None
    )
    if last["callbacks"][RunCheckpoint.state_key]["finished"] and epochs is None and minutes is None:
        log.info(f"{folder} has finished. To train it further, add --epochs or --minutes.")
        return report(folder, module, data)

    trainer, saver = _new_trainer(plan)
    saver.folder = folder
    with _quiet_on_other_ranks(trainer), torch.random.fork_rng():
        _encode(module, data)
        return _fit(plan, trainer, saver, module, data, folder / LAST)


def _new_trainer(plan: Plan) -> tuple[Trainer, RunCheckpoint]:
    saver = RunCheckpoint(History())
    return new_trainer(plan, [saver.history, saver]), saver


def _fit(
    plan: Plan,
    trainer: Trainer,
    saver: RunCheckpoint,
    module: AppModule,
    data: DataModule,
    last: Path | None = None,
) -> Run:
    """Only the first process touches the folder, which the others may not even see."""
    first = trainer.is_global_zero
    with locked(saver.folder) if first else nullcontext():
        if first:
            write_plan(plan, saver.folder)
        add_loggers(trainer, plan, saver.folder)
        with misconfiguration_as_message(plan):
            saver.fit(trainer, module, data, last)
    result: Any = report(saver.folder, module, data) if first else None
    return trainer.strategy.broadcast(result)


@contextmanager
def _quiet_on_other_ranks(trainer: Trainer) -> Iterator[None]:
    """Every process of a run has the same to say, and the first says it."""
    ours = logging.getLogger("rnnsuite")
    level = ours.level
    ours.setLevel(level if trainer.is_global_zero else logging.ERROR)
    try:
        yield
    finally:
        ours.setLevel(level)


def require_same_data(data: DataModule, header: Header, folder: Path) -> None:
    if data.data_hash != header.origin[-1]["data_hash"]:
        raise DataError(
            f"{data.corpus.place} has changed since the run {folder} began. Put it back as it was, "
            "or name the data with --data to `rnnsuite finetune` or `rnnsuite evaluate`."
        )


def _new(plan: Plan, data: DataModule) -> AppModule:
    module = plan.app.module_class()(plan.model, **plan.training.to_dict())
    module.fit_to(data)
    return module


def _fine_tuned(plan: Plan, path: Path, data: DataModule) -> AppModule:
    base = CheckpointModel.open(path)
    module = plan.app.module_class().from_saved(base, plan.model, **plan.tuning.to_dict(), **plan.training.to_dict())
    freeze_parts(module.network, plan.tuning.freeze)  # A wrong name should not wait for the data.
    remembered = base.header.origin[-1].get("reading", {})
    # What 0 and 1 meant in a shipped model's corpus says nothing of a user's own labels.
    data.corpus.inherit({name: each for name, each in remembered.items() if name != "rename" or not base.header.card})
    module.network.to(choose_device(plan.running.device))
    module.fit_to(data)
    freeze_parts(module.network, plan.tuning.freeze)
    report_changes(base.codecs, module)
    module.origin[-1]["base"] = path.absolute().parent.name if path.name in (BEST, LAST) else path.stem
    metric = module.scorer.metric
    log.info(f"Before fine-tuning: dev {metric} {module.origin[-1]['before'][metric]:.2f}.")
    return module


def _encode(module: AppModule, data: DataModule) -> None:
    """Fill the cache before the clock starts."""
    for split in ("train", "dev"):
        data.examples(split)
    weights = sum(weight.numel() for weight in module.network.state_dict().values())
    log.info(
        f"Training {module.app.name} on {count(len(data.training_records()), 'example')}, "
        f"with {len(data.records('dev')):,} for dev. The network has {weights:,} weights."
    )


def _extended(
    plan: Plan, epochs: int | None, minutes: float | None, device: str | None, done: int = 0, seconds: float = 0
) -> Plan:
    """`done` epochs and `seconds` are how far the run has come."""
    plan = replace(plan, running=replace(plan.running, device=device or plan.running.device))
    if epochs is None and minutes is None:
        return plan
    asked = replace(plan.training, epochs=epochs, minutes=minutes)
    if asked.epochs and asked.epochs <= done:
        raise UsageError(
            f"The run has done {count(done, 'epoch')}, and --epochs counts them too. Give more than {done}."
        )
    total = asked.minutes and asked.minutes + seconds / 60
    trainer = {name: value for name, value in plan.trainer.items() if name not in ("max_epochs", "max_steps")}
    return replace(plan, training=replace(asked, minutes=total), trainer=trainer)
