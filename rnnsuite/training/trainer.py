"""The Lightning Trainer of a run: ours, with the user's `--trainer.*` settings on top."""

import logging
import os
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from lightning_fabric.utilities.exceptions import MisconfigurationException
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import (
    Checkpoint,
    DeviceStatsMonitor,
    LearningRateMonitor,
    ProgressBar,
    ThroughputMonitor,
)
from pytorch_lightning.loggers import CSVLogger, TensorBoardLogger
from pytorch_lightning.plugins import Precision
from pytorch_lightning.plugins.environments import ClusterEnvironment, LightningEnvironment, TorchElasticEnvironment
from pytorch_lightning.plugins.io import CheckpointIO

from rnnsuite.apps.common.loading.torch_runner import choose_device
from rnnsuite.checkpoints import format
from rnnsuite.errors import UsageError, require_extra
from rnnsuite.models.precision import cpu_has_bf16
from rnnsuite.training.plan import Plan, is_plain

if TYPE_CHECKING:
    from jsonargparse import ArgumentParser

log = logging.getLogger(__name__)
# These do nothing but log, so they come with a logger.
_MONITORS = (DeviceStatsMonitor, LearningRateMonitor, ThroughputMonitor)
_PRECISIONS = ("32-true", "bf16-mixed", "16-mixed")


class MisconfiguredError(UsageError):
    """Lightning has refused one of the user's settings."""


class SafeCheckpointIO(CheckpointIO):
    """Saves in one step beside the target, and never loads anything but tensors and plain values."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        format.save(checkpoint, Path(path))

    def load_checkpoint(self, path: Any, map_location: Any = None, weights_only: Any = None) -> dict[str, Any]:
        # Spawned processes hand their weights back in a file that has no header.
        return (format.read if Path(path).name == ".temp.ckpt" else format.load)(Path(path))

    def remove_checkpoint(self, path: Any) -> None:
        Path(path).unlink(missing_ok=True)


def new_trainer(plan: Plan, callbacks: list[Callback]) -> Trainer:
    if plan.running.tensorboard:
        require_extra("tensorboard", "--tensorboard", "tensorboard")
    theirs = _instantiated(plan.trainer)
    callbacks = [*_listed(theirs.pop("callbacks", None)), *callbacks]
    settings = {
        "accelerator": choose_device(plan.running.device).type,
        "devices": 1,
        "max_epochs": plan.training.epochs or -1,
        "num_sanity_val_steps": 0,
        "enable_model_summary": False,
        "enable_progress_bar": any(isinstance(callback, ProgressBar) for callback in callbacks),
        "enable_checkpointing": any(isinstance(callback, Checkpoint) for callback in callbacks),
        "logger": False,
        **theirs,
        "callbacks": callbacks,
        "plugins": [*_listed(theirs.get("plugins")), SafeCheckpointIO()],
    }
    if "precision" not in settings and _trains_in_bf16(plan, settings):
        settings["precision"] = "bf16-mixed"
    if _is_alone_in_a_slurm_job(settings):
        settings["plugins"].append(LightningEnvironment())
    with misconfiguration_as_message(plan):
        trainer = Trainer(**settings)
    # Only Lightning knows what `auto`, `64` or a plugin comes to, and that on a CPU 16-mixed is bf16.
    if trainer.precision not in _PRECISIONS:
        raise UsageError(
            f"--trainer.precision {trainer.precision} would change the weights themselves, which stay in fp32. "
            f"Choose from: {', '.join(_PRECISIONS)}."
        )
    if trainer.precision != "32-true" and trainer.strategy.root_device.type == "cpu" and not cpu_has_bf16():
        log.warning("This CPU has no bf16 instructions and would imitate them slowly, so training is in fp32.")
        trainer.strategy.precision_plugin = Precision()
    if trainer.gradient_clip_algorithm == "value":
        raise UsageError("--trainer: gradients are clipped by their norm. Leave out gradient_clip_algorithm.")
    if not trainer.limit_val_batches or not trainer.limit_train_batches:
        raise UsageError("--trainer: a run needs both training and dev batches, so neither limit can be 0.")
    return trainer


def _trains_in_bf16(plan: Plan, settings: dict[str, Any]) -> bool:
    """ARM's bf16 does not count, since our kernel has no form for it."""
    is_open = settings["accelerator"] == "cpu" and not any(isinstance(each, Precision) for each in settings["plugins"])
    is_x86 = torch.backends.cpu.get_cpu_capability() == "AVX512"
    return is_open and is_x86 and cpu_has_bf16() and plan.app.module_class().prefers_bf16


def _is_alone_in_a_slurm_job(settings: dict[str, Any]) -> bool:
    """Lightning takes a job's tasks for the run's processes, though only `srun` with several devices makes them so."""
    is_chosen = any(isinstance(plugin, ClusterEnvironment) for plugin in settings["plugins"])
    if "SLURM_NTASKS" not in os.environ or is_chosen or TorchElasticEnvironment.detect():
        return False
    devices = settings["devices"]
    has_one_device = len(devices) == 1 if isinstance(devices, list) else str(devices) == "1"
    by_srun = os.environ.keys() & {"SLURM_STEP_ID", "SLURM_NTASKS_PER_NODE"}
    return settings.get("num_nodes", 1) == 1 and (has_one_device or not by_srun)


def add_loggers(trainer: Trainer, plan: Plan, folder: Path) -> None:
    """Those that write into the run's folder, which is made after the Trainer."""
    monitors = any(isinstance(callback, _MONITORS) for callback in trainer.callbacks)  # type: ignore[attr-defined]
    if plan.running.tensorboard:
        trainer.loggers = [*trainer.loggers, TensorBoardLogger(folder, name="tensorboard", version="")]
    elif monitors and "logger" not in plan.trainer:
        trainer.loggers = [logger := CSVLogger(folder, name="logs")]
        log.info(f"What the callbacks log is kept in {Path(logger.log_dir, 'metrics.csv')}.")


@contextmanager
def misconfiguration_as_message(plan: Plan) -> Iterator[None]:
    """Lightning refuses many of the user's settings only once the run is under way, and with errors of any class."""
    try:
        yield
    except Exception as error:
        callers = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__))
        # torch raises for an attribute that a callback expects of the module, and that it lacks.
        *_, raiser = (name for name in callers if name != "torch.nn.modules.module")
        is_lightning_s = raiser.startswith(("pytorch_lightning.", "lightning_fabric."))
        if isinstance(error, MisconfigurationException) or (plan.trainer and is_lightning_s):
            raise MisconfiguredError(f"--trainer: {str(error).strip()}") from error
        raise


def parse_trainer_flags(flags: Sequence[str]) -> dict[str, Any]:
    """`--trainer.*` flags as plain values, read as LightningCLI reads them."""
    from jsonargparse import ArgumentError

    try:
        return _parser().parse_args(list(flags), defaults=False).trainer.as_dict()
    except ArgumentError as error:
        raise UsageError(f"{error}\nThe --trainer.* flags are the arguments of Lightning's Trainer.") from error


def _instantiated(settings: dict[str, Any]) -> dict[str, Any]:
    """Check plain settings, and build the callbacks and loggers that they name by `class_path`."""
    plain = {name: value for name, value in settings.items() if is_plain(value)}
    if not plain:
        return dict(settings)
    from jsonargparse import ArgumentError

    try:
        built = _parser().instantiate(_parser().parse_object({"trainer": plain})).trainer
    except (ArgumentError, MisconfigurationException, TypeError, ValueError) as error:
        raise UsageError(f"--trainer: {error}") from error
    return {**settings, **{name: built[name] for name in plain}}


@cache
def _parser() -> "ArgumentParser":
    from jsonargparse import ArgumentParser

    parser = ArgumentParser(exit_on_error=False)
    parser.add_class_arguments(Trainer, "trainer", instantiate=False)
    return parser


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]
