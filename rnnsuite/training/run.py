"""One run from start to end: its folder, its data, the fit, and what it reports."""

import logging
import os
from dataclasses import replace
from itertools import count as numbers
from pathlib import Path
from typing import Any

import torch

from rnnsuite.apps.common.freezing import freeze_parts
from rnnsuite.apps.common.module import AppModule
from rnnsuite.apps.common.runner import choose_device
from rnnsuite.apps.common.saved import SavedModel
from rnnsuite.checkpoints import format
from rnnsuite.checkpoints.header import Header
from rnnsuite.checkpoints.places import BEST, CONFIG, LAST
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.formats.sources import is_in_memory, save_source
from rnnsuite.errors import CheckpointError, DataError, UsageError
from rnnsuite.files import replacing
from rnnsuite.terminal import count, reporting
from rnnsuite.training.changes import report_changes
from rnnsuite.training.history import History
from rnnsuite.training.keeper import FEWEST_TO_CHOOSE_BY, Keeper
from rnnsuite.training.plan import Plan
from rnnsuite.training.result import Run
from rnnsuite.training.trainer import log_to_tensorboard, new_trainer

log = logging.getLogger(__name__)
_REMEMBERED = ("source", "target", "rename", "label_separator", "date_order")


# Once more, because importing Lightning has turned its messages on again.
@reporting()
def start(plan: Plan, out: str | os.PathLike[str] | None) -> Run:
    out = None if out is None else Path(out).expanduser()
    history = History()
    keeper = Keeper(history)
    trainer = new_trainer(plan, [history, keeper])
    if trainer.is_global_zero and out is not None:
        _require_unused(out)
    with torch.random.fork_rng():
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
            keeper.folder = _new_folder(out, plan.app.name)
            _write_plan(plan, keeper.folder)
            log.info(f"The run is kept in {keeper.folder}.")
        if plan.running.tensorboard:
            log_to_tensorboard(trainer, keeper.folder)
        keeper.fit(trainer, module, data)
    return _report(keeper.folder, module, data, history)


@reporting()
def go_on(run: str | os.PathLike[str], epochs: int | None, minutes: float | None, device: str | None) -> Run:
    folder = Path(run).expanduser()
    folder = folder.parent if folder.is_file() else folder
    if not (folder / LAST).is_file():
        raise CheckpointError(
            f"{folder} is not a run that can be resumed: it holds no {LAST}. "
            "Name a run's folder, or start from a model's weights with `rnnsuite finetune`."
        )
    history = History()
    keeper = Keeper(history, folder)
    last = format.load(folder / LAST)
    history.load_state_dict(last["callbacks"][history.state_key])
    plan = _extended(Plan.of_run(folder), last, epochs, minutes)
    plan = replace(plan, running=replace(plan.running, device=device or plan.running.device))
    saved = SavedModel(folder / LAST, last)
    module = plan.app.module_class().from_saved(saved, **plan.tuning.to_dict(), **plan.training.to_dict())
    data = plan.datamodule()
    require_same_data(data, saved.header, folder)
    module.resume_with(data)
    if plan.base and plan.tuning.keep_labels:
        module.learn_from(SavedModel.open(plan.base).predictor(), data)
    if last["callbacks"][keeper.state_key]["finished"] and epochs is None and minutes is None:
        log.info(f"{folder} has finished. To train it further, add --epochs or --minutes.")
        return _report(folder, module, data, history)
    trainer = new_trainer(plan, [history, keeper])
    _encode(module, data)
    if trainer.is_global_zero:
        _write_plan(plan, folder)
    if plan.running.tensorboard:
        log_to_tensorboard(trainer, folder)
    with torch.random.fork_rng():
        keeper.fit(trainer, module, data, folder / LAST)
    return _report(folder, module, data, history)


def require_same_data(data: DataModule[Any], header: Header, folder: Path) -> None:
    if data.data_hash != header.origin[-1]["data_hash"]:
        raise DataError(
            f"{data.corpus.place} has changed since the run {folder} began. Put it back as it was, "
            "or name the data with --data to `rnnsuite finetune` or `rnnsuite evaluate`."
        )


def _new(plan: Plan, data: DataModule[Any]) -> AppModule:
    module = plan.app.module_class()(plan.model, **plan.training.to_dict())
    module.fit_to(data)
    return module


def _fine_tuned(plan: Plan, path: Path, data: DataModule[Any]) -> AppModule:
    base = SavedModel.open(path)
    module = plan.app.module_class().from_saved(base, **plan.tuning.to_dict(), **plan.training.to_dict())
    freeze_parts(module.network, plan.tuning.freeze)  # A wrong name should not wait for the data.
    remembered = base.header.origin[-1].get("reading", {})
    # What 0 and 1 meant in a shipped model's corpus says nothing of a user's own labels.
    data.corpus.inherit({name: each for name, each in remembered.items() if name != "rename" or not base.header.card})
    module.config = plan.model
    module.network.to(choose_device(plan.running.device))
    module.fit_to(data)
    freeze_parts(module.network, plan.tuning.freeze)
    report_changes(base.codecs, module)
    module.origin[-1]["base"] = path.absolute().parent.name if path.name in (BEST, LAST) else path.stem
    metric = module.scorer.metric
    log.info(f"Before fine-tuning: dev {metric} {module.origin[-1]['before'][metric]:.2f}.")
    return module


def _encode(module: AppModule, data: DataModule[Any]) -> None:
    """Fill the cache before the clock starts."""
    for split in ("train", "dev"):
        data.examples(split)
    weights = sum(weight.numel() for weight in module.network.state_dict().values())
    log.info(
        f"Training {module.app.name} on {count(len(data.records('train')), 'example')}, "
        f"with {len(data.records('dev')):,} for dev. The network has {weights:,} weights."
    )


def _extended(plan: Plan, last: dict[str, Any], epochs: int | None, minutes: float | None) -> Plan:
    if epochs is None and minutes is None:
        return plan
    asked = replace(plan.training, epochs=epochs, minutes=minutes)
    done = last["loops"]["fit_loop"]["epoch_progress"]["current"]["processed"]
    if asked.epochs and asked.epochs <= done:
        raise UsageError(
            f"The run has done {count(done, 'epoch')}, and --epochs counts them too. Give more than {done}."
        )
    total = asked.minutes and asked.minutes + last["schedule"]["seconds"] / 60
    trainer = {name: value for name, value in plan.trainer.items() if name not in ("max_epochs", "max_steps")}
    return replace(plan, training=replace(asked, minutes=total), trainer=trainer)


def _require_unused(folder: Path) -> None:
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
        remedy = f", or go on with `rnnsuite resume {folder}`" if (folder / LAST).exists() else ""
        raise UsageError(f"{folder} already exists, and a run is never overwritten. Choose another --out{remedy}.")


def _new_folder(out: Path | None, app: str) -> Path:
    try:
        for folder in [out] if out is not None else (Path("runs", f"{app}-{number}") for number in numbers(1)):
            if out is None and folder.exists():
                continue
            folder.mkdir(parents=True, exist_ok=True)
            # Of two runs that reach one folder together, only one can make this file.
            (folder / CONFIG).touch(exist_ok=False)
            break
    except OSError as error:
        raise UsageError(f"Cannot start a run in {folder}: {error.strerror}. Choose another --out.") from error
    return folder


def _write_plan(plan: Plan, folder: Path) -> None:
    def written(sources: list[Any], role: str) -> list[Any]:
        return [
            save_source(source, folder, f"{role}-{number}").name if is_in_memory(source) else source
            for number, source in enumerate(sources, 1)
        ]

    plan = plan.with_absolute_paths()
    plan = replace(plan, data=written(plan.data, "data"), dev=written(plan.dev, "heldout"))
    with replacing(folder / CONFIG) as partial:
        partial.write_text(plan.to_yaml(), encoding="utf-8")


def _report(folder: Path, module: AppModule, data: DataModule[Any], history: History) -> Run:
    best = SavedModel.open(folder / BEST)
    module.cpu().eval().network.load_state_dict(best.weights)
    cases = module.scorer.samples(module.predictor(), data.records("dev"))
    remarks = module.remarks(data)
    if (dev := len(data.records("dev"))) < FEWEST_TO_CHOOSE_BY:
        remarks.append(f"Dev has only {count(dev, 'example')}: its score says little, and the last epoch was kept.")
    before = best.header.origin[-1].get("before")
    if before and module.scorer.merit(before) > module.scorer.merit(best.header.scores):
        remarks.append("The base scores better on dev. Train for longer, add data, or lower --learning_rate.")
    if module.schedule.skipped_steps:
        remarks.append(f"Skipped {count(module.schedule.skipped_steps, 'step')} whose gradients were not finite.")
    return Run(
        app=module.app.name,
        folder=folder,
        checkpoint=best.path,
        metrics=best.header.scores,
        before=before,
        epochs=history.rows[-1]["epoch"],
        seconds=history.rows[-1]["seconds"],
        samples=[{"input": case.input, "expected": case.expected, "predicted": case.predicted} for case in cases],
        remarks=remarks,
    )
