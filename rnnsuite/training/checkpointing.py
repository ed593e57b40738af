"""Keeps a run's folder up to date, whatever happens to the process."""

import logging
import multiprocessing
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pytorch_lightning
import torch
from pytorch_lightning import Callback, Trainer

from rnnsuite.apps.common.loading.torch_runner import memory_advice
from rnnsuite.apps.common.module import AppModule
from rnnsuite.apps.common.training.distributed import all_gather, for_rank
from rnnsuite.checkpoints import format
from rnnsuite.checkpoints.places import BEST, CONFIG, LAST
from rnnsuite.checkpoints.storage import pack_without_loss
from rnnsuite.datamodules.base import DataModule
from rnnsuite.errors import Error
from rnnsuite.terminal import reporting, shell_word
from rnnsuite.training.history import History

log = logging.getLogger(__name__)
SECONDS_BETWEEN_SAVES = 20
# With fewer dev examples, the best score is luck, and is often that of an untrained network.
MIN_DEV_EXAMPLES = 20
_LESS_MEMORY = "Start again with a smaller --batch_size, or where a few examples are very long, --loader.batch_steps"
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class _StoppedError(Exception):
    """Leaves `Trainer.fit`, which would turn KeyboardInterrupt into exit status 1, and SIGTERM into 0."""


class RunCheckpoint(Callback):
    """Saves `model.ckpt` when dev improves, and `last.ckpt` by the clock, at the end, and on a signal.

    A fit that is `part_of` another run has no true dev score, and keeps its latest weights.
    """

    state_key = "Keeper"  # what `last.ckpt` has always called it

    def __init__(self, history: History, folder: Path = Path(), part_of: Path | None = None) -> None:
        self.history, self.folder, self._part_of = history, folder, part_of
        self.finished = False
        self._best: tuple[float, ...] = ()
        self._saved_at = 0.0
        self._signal: int | None = None
        self._device = torch.device("cpu")
        self._random_states: list[dict[str, torch.Tensor]] = []

    def fit(self, trainer: Trainer, module: AppModule, data: DataModule, last: Path | None = None) -> None:
        """`trainer.fit`. A signal is held back until the run is saved, and then takes its usual course."""
        self._keeps_latest = data.count(data.records("dev")) < MIN_DEV_EXAMPLES or self._part_of is not None
        try:
            with self._holding_signals(), memory_advice(_LESS_MEMORY):
                trainer.fit(module, datamodule=data, ckpt_path=last, weights_only=True)
        except _StoppedError:
            if ((run := self._part_of or self.folder) / CONFIG).exists():  # A fold is no run to go on with.
                log.info(f"Stopped. Go on with: rnnsuite resume {shell_word(str(run))}")
            # Lightning would answer any other status by killing the first process, which has yet to give its own.
            if trainer.local_rank:
                raise SystemExit(0) from None
        if self._signal is not None:
            signal.raise_signal(self._signal)
            raise Error(f"The run {self.folder} was stopped by {signal.Signals(self._signal).name}.")
        if trainer.is_global_zero and not (self.folder / BEST).exists():
            raise Error(f"{self.folder} ended before a dev score. Train for longer: rnnsuite resume {self.folder}")

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A spawned process is outside the call that shows our messages and hides Lightning's, so it makes its own."""
        vars(self).update(state, _reporting=ExitStack())
        if multiprocessing.current_process().name != "MainProcess":
            vars(self)["_reporting"].enter_context(reporting())

    def setup(self, trainer: Trainer, module: AppModule, stage: str) -> None:  # type: ignore[override]
        self.folder = trainer.strategy.broadcast(self.folder)
        # After a crash, model.ckpt may be newer than last.ckpt, so it alone knows the score to beat.
        if trainer.is_global_zero and (self.folder / BEST).exists():
            self._best = tuple(format.load(self.folder / BEST)["standing"])

    def on_train_start(self, trainer: Trainer, module: AppModule) -> None:  # type: ignore[override]
        # Lightning has just put a SIGTERM handler of its own in front of ours.
        self._listen()
        if self._random_states:
            _set_random_state(for_rank(self._random_states, trainer.global_rank), module.device)
        elif trainer.global_rank:
            torch.manual_seed(module.settings.seed + trainer.global_rank)  # or all would drop the same features
        self._device = module.device
        self._saved_at = module.schedule.seconds
        if trainer.global_step == 0:
            self._save_last(trainer, module)

    def on_train_batch_end(self, trainer: Trainer, module: AppModule, *_: Any) -> None:  # type: ignore[override]
        if trainer.check_val_every_n_epoch and (trainer.should_stop or trainer.current_epoch + 1 == trainer.max_epochs):
            trainer.check_val_every_n_epoch = 1  # The end of a run is always scored.
        # A run resumed from an epoch's last batch would skip that epoch's dev score.
        mid_step = trainer.fit_loop.epoch_loop.batch_progress.current.ready % trainer.accumulate_grad_batches
        if not (trainer.is_last_batch or trainer.should_stop or mid_step):
            self._save_if_due(trainer, module)

    def on_validation_end(self, trainer: Trainer, module: AppModule) -> None:  # type: ignore[override]
        if trainer.sanity_checking:
            return
        rank = module.checkpoint_rank()
        best = rank > self._best or self._keeps_latest
        self.history.add(trainer, module, best and not self._keeps_latest)
        if best:
            self._best = rank
        if trainer.is_global_zero:
            if best:
                self._save_best(trainer, module)
            self.history.write(self.folder)

    def on_train_epoch_end(self, trainer: Trainer, module: AppModule) -> None:  # type: ignore[override]
        ends = (trainer.current_epoch + 1 == trainer.max_epochs, trainer.global_step == trainer.max_steps)
        self.finished = trainer.should_stop or any(ends)
        self._save_if_due(trainer, module)

    def state_dict(self) -> dict[str, Any]:
        return {"finished": self.finished, "random_states": all_gather(_random_state(self._device))}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._random_states = state["random_states"]

    def _save_if_due(self, trainer: Trainer, module: AppModule) -> None:
        stopping = trainer.strategy.reduce_boolean_decision(self._signal is not None, all=False)
        if stopping or self.finished or module.schedule.seconds - self._saved_at > SECONDS_BETWEEN_SAVES:
            self._save_last(trainer, module)
            if trainer.is_global_zero and self.history.rows and (self.folder / CONFIG).exists():
                self.history.draw(self.folder, module.scorer.metric)
        if stopping:
            self._signal = self._signal or signal.SIGTERM
            raise _StoppedError

    def _save_last(self, trainer: Trainer, module: AppModule) -> None:
        self._saved_at = module.schedule.seconds
        trainer.save_checkpoint(self.folder / LAST, weights_only=False)

    def _save_best(self, trainer: Trainer, module: AppModule) -> None:
        pack_without_loss(weights := {name: weight.cpu() for name, weight in module.state_dict().items()})
        checkpoint = {
            "epoch": trainer.current_epoch,
            "global_step": trainer.global_step,
            "pytorch-lightning_version": pytorch_lightning.__version__,
            "state_dict": weights,
            "standing": [float(part) for part in self._best],
        }
        module.header().store_in(checkpoint)
        format.save(checkpoint, self.folder / BEST)

    @contextmanager
    def _holding_signals(self) -> Iterator[None]:
        before = self._listen()
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def _listen(self) -> dict[signal.Signals, Any]:
        if threading.current_thread() is not threading.main_thread():
            return {}
        return {number: signal.signal(number, self._on_signal) for number in _STOP_SIGNALS}

    def _on_signal(self, number: int, _: Any) -> None:
        if self._signal == number == signal.SIGINT:
            raise _StoppedError  # A second Ctrl-C does not wait for the save.
        self._signal = number


def _random_state(device: torch.device) -> dict[str, torch.Tensor]:
    state = {"cpu": torch.get_rng_state()}
    return (
        state if device.type == "cpu" else state | {device.type: torch.get_device_module(device).get_rng_state(device)}
    )


def _set_random_state(state: dict[str, torch.Tensor], device: torch.device) -> None:
    torch.set_rng_state(state["cpu"])
    if device.type != "cpu" and device.type in state:
        torch.get_device_module(device).set_rng_state(state[device.type], device)
