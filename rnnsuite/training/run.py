"""One run from start to end: its folder, its data, the fit, and what it reports."""

import logging
import os
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from pytorch_lightning import Trainer

from rnnsuite.apps.common.loading.checkpoint import CheckpointModel
from rnnsuite.apps.common.loading.torch_runner import own_random_state
from rnnsuite.apps.common.module import AppModule
from rnnsuite.checkpoints import format
from rnnsuite.checkpoints.header import Header
from rnnsuite.checkpoints.places import BEST, CONFIG, LAST
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import CheckpointError, DataError, Error, UsageError
from rnnsuite.terminal import count, quiet, reporting, shell_word
from rnnsuite.training.building import fill_cache, new_module, remembered_reading
from rnnsuite.training.checkpointing import RunCheckpoint
from rnnsuite.training.folder import discard, is_waiting, locked, new_folder, require_plan, require_unused, write_plan
from rnnsuite.training.history import History
from rnnsuite.training.plan import Plan
from rnnsuite.training.refit import best_epochs, refit
from rnnsuite.training.report import report
from rnnsuite.training.result import Run
from rnnsuite.training.teacher import Teacher
from rnnsuite.training.teaching import check_teaching
from rnnsuite.training.trainer import MisconfiguredError, add_loggers, misconfiguration_as_message, new_trainer

log = logging.getLogger(__name__)


# Once more, because importing Lightning has turned its messages on again.
@reporting()
def start(plan: Plan, out: str | os.PathLike[str] | None, again: bool = False) -> Run:
    """`again` says that `out` is this run's own folder already."""
    out = None if out is None else Path(out).expanduser()
    trainer, saver = _new_trainer(plan)
    again = again or (out is not None and is_waiting(out, plan))
    if trainer.is_global_zero and out is not None and not again:
        require_unused(out)
    with quiet(not trainer.is_global_zero), own_random_state(trainer.strategy.root_device):
        if not plan.base:
            plan.model.check_sources()
        if plan.teacher and plan.data:
            plan = replace(plan, reading=_reading_as_taught(plan, plan.teacher))
        data = plan.datamodule()
        if plan.teacher:
            out, again = _label(plan, data, out, again, trainer.is_global_zero), True
        module = new_module(plan, data)
        plan = replace(plan, reading=data.corpus.reading)
        fill_cache(module, data)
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
        require_plan(folder)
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
        if plan.running.refit:
            with locked(folder) if os.environ.get("LOCAL_RANK", "0") == "0" else nullcontext():
                refit(plan, folder, data, best_epochs(folder))
        log.info(f"{folder} has finished. To train it further, add --epochs or --minutes.")
        return report(folder, module, data, plan.teacher)

    trainer, saver = _new_trainer(plan)
    saver.folder = folder
    with quiet(not trainer.is_global_zero), own_random_state(trainer.strategy.root_device):
        fill_cache(module, data)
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
        if plan.running.refit:
            refit(plan, saver.folder, data, trainer.strategy.broadcast(best_epochs(saver.folder) if first else None))
    result: Any = report(saver.folder, module, data, plan.teacher) if first else None
    return trainer.strategy.broadcast(result)


def _reading_as_taught(plan: Plan, teacher: Teacher) -> Reading:
    """The true labels are often the teacher's own training data, and are then read as it read them."""
    corpus = replace(plan, teacher=None).datamodule().corpus
    corpus.inherit(remembered_reading(teacher.model.saved_as[1]) if teacher.model.saved_as else {})
    return corpus.reading


def _label(plan: Plan, data: DataModule, out: Path | None, again: bool, first: bool) -> Path | None:
    """Have the teacher label the data. That may take hours, so the run gets its folder first, to be resumed from."""
    check_teaching(data.corpus.data[-1], data)
    if first and not again:
        write_plan(plan, out := new_folder(out, plan.app.name))
    try:
        data.records("train")
    except Error:
        if first and out and not again:
            discard(out)
        raise
    except (KeyboardInterrupt, SystemExit):
        log.info(f"Stopped. The labels so far are kept. Go on with: rnnsuite resume {shell_word(str(out))}")
        raise
    return out


def require_same_data(data: DataModule, header: Header, folder: Path) -> None:
    if data.data_hash != header.origin[-1]["data_hash"]:
        raise DataError(
            f"{data.corpus.place} has changed since the run {folder} began. Put it back as it was, "
            "or name the data with --data to `rnnsuite finetune` or `rnnsuite evaluate`."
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
