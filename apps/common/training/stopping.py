"""When a run ends: by the clock, or when dev stands still."""

import time
from collections.abc import Callable
from typing import Protocol

from pytorch_lightning import Callback, Trainer

from rnnsuite.apps.common.config import Training
from rnnsuite.apps.common.training.schedule import Schedule, scheduled_rates

# Unless --patience is given, a run is not judged before this many steps.
_LEAST_STEPS = 300


class Scheduled(Protocol):
    settings: Training
    scores: dict[str, float]
    last_loss: float

    @property
    def schedule(self) -> Schedule: ...

    @property
    def progress(self) -> float | None: ...

    @property
    def patience(self) -> int | None: ...


class Stopping(Callback):
    """Keeps a module's `schedule` up to date, and stops the Trainer when the minutes or the patience are used up.

    It works with any optimiser and scheduler. `dev_score` gives the latest, of which higher is better.
    """

    def __init__(self, module: Scheduled, dev_score: Callable[[], float]) -> None:
        self.module, self.dev_score = module, dev_score
        self._first_step, self._began = 0, 0.0

    def on_train_start(self, trainer: Trainer, *_: object) -> None:
        schedule, self._first_step = self.module.schedule, trainer.global_step
        schedule.total_steps = trainer.estimated_stepping_batches
        if (patience := self.module.patience) and schedule.stale_epochs >= patience:
            schedule.stale_epochs = 0  # A run that patience ended is being extended.
        _refresh_rate(trainer)

    # Not at the batch's end, since the scheduler and the other callbacks must see the new time by then.
    def on_before_backward(self, trainer: Trainer, *_: object) -> None:
        schedule = self.module.schedule
        # The clock starts after the first step, which may have to compile the kernels.
        if trainer.global_step <= self._first_step + 1:
            self._began = time.monotonic() - schedule.seconds
        # Each process has its own clock, and all must agree on the learning rate and the end.
        schedule.seconds = trainer.strategy.broadcast(time.monotonic() - self._began)
        # Asked to stop, Lightning first scores dev; it does not when `max_steps` ends a run within an epoch.
        if self.module.progress == 1 or trainer.global_step + 1 == trainer.max_steps:
            trainer.should_stop = True

    def on_validation_end(self, trainer: Trainer, *_: object) -> None:
        module = self.module
        if trainer.sanity_checking or trainer.state.fn != "fit" or not (patience := module.patience):
            return
        if not module.scores:  # A subclass validates in its own way.
            return
        too_early = not module.settings.patience and trainer.global_step < _LEAST_STEPS
        module.schedule.observe(self.dev_score(), module.last_loss, patience, too_early)
        trainer.should_stop |= module.schedule.stale_epochs >= patience
        _refresh_rate(trainer)


def _refresh_rate(trainer: Trainer) -> None:
    for scheduler in scheduled_rates(trainer):
        scheduler.refresh()
