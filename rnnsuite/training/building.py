"""A run's module, new or grown from a base, with its data ready in the cache."""

import logging
from pathlib import Path
from typing import Any

import torch

from rnnsuite.apps.common.loading.checkpoint import CheckpointModel
from rnnsuite.apps.common.loading.torch_runner import choose_device
from rnnsuite.apps.common.module import AppModule
from rnnsuite.apps.common.training.freezing import freeze_parts
from rnnsuite.checkpoints.header import Header
from rnnsuite.checkpoints.places import short_name
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.formats.sources import is_in_memory
from rnnsuite.terminal import count
from rnnsuite.training.changes import report_changes
from rnnsuite.training.plan import Plan

log = logging.getLogger(__name__)
_REMEMBERED = ("source", "target", "rename", "label_separator", "date_order", "decimal", "series", "verbatim")


def new_module(plan: Plan, data: DataModule) -> AppModule:
    """It seeds torch, whose random state the caller may wish to keep."""
    torch.manual_seed(plan.training.seed)
    module = _fine_tuned(plan, plan.base, data) if plan.base else _new(plan, data)
    reading = data.corpus.reading.to_dict()
    sources = [*plan.data, *plan.unlabelled]
    module.origin[-1].update(
        data=["in memory" if is_in_memory(source) else Path(source).absolute().name for source in sources],
        reading={name: reading[name] for name in _REMEMBERED if reading[name]},
        **({"teacher": plan.teacher.title} if plan.teacher else {}),
    )
    return module


def _new(plan: Plan, data: DataModule) -> AppModule:
    module = plan.app.module_class()(plan.model, **plan.training.to_dict())
    module.to(choose_device(plan.running.device)).fit_to(data)
    return module


def _fine_tuned(plan: Plan, path: Path, data: DataModule) -> AppModule:
    base = CheckpointModel.open(path)
    module = plan.app.module_class().from_saved(base, plan.model, **plan.tuning.to_dict(), **plan.training.to_dict())
    freeze_parts(module.network, plan.tuning.freeze)  # A wrong name should not wait for the data.
    data.corpus.inherit(remembered_reading(base.header))
    module.to(choose_device(plan.running.device)).fit_to(data)
    freeze_parts(module.network, plan.tuning.freeze)
    report_changes(base.codecs, module)
    module.origin[-1]["base"] = short_name(path)
    metric = module.scorer.metric
    log.info(f"Before fine-tuning: dev {metric} {module.origin[-1]['before'][metric]:.2f}.")
    return module


def remembered_reading(header: Header) -> dict[str, Any]:
    remembered = header.origin[-1].get("reading", {})
    # What 0 and 1 meant in a shipped model's corpus says nothing of a user's own labels.
    return {name: each for name, each in remembered.items() if name != "rename" or not header.card}


def fill_cache(module: AppModule, data: DataModule) -> None:
    """Before the clock starts."""
    for split in ("train", "dev"):
        data.examples(split)
    weights = sum(weight.numel() for weight in module.network.state_dict().values())
    log.info(
        f"Training {module.app.name} on {count(data.count(data.training_records()), 'example')}, "
        f"with {data.count(data.records('dev')):,} for dev. The network has {weights:,} weights."
    )
