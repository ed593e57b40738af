"""The learning rate over a run."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from pytorch_lightning import Trainer
from torch import Tensor
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler

from rnnsuite.apps.common.config import Training

_FLOOR = 0.01
_MOST_WARM_UP_STEPS = 100
_MOST_WARM_UP_SHARE = 0.15


@dataclass
class Schedule:
    """How far a run has come, and the rate that follows: warm-up, then a cosine over the run's epochs or minutes.

    A run with neither holds its rate, halves it when dev stands still, and ends when that no longer helps.
    """

    total_steps: float = math.inf
    seconds: float = 0.0
    skipped_steps: int = 0
    stale_epochs: int = 0
    scale: float = 1.0
    best_merit: float = -math.inf  # the best `monitor_value`, by its name in checkpoints
    best_loss: float = math.inf

    def progress(self, training: Training, step: int) -> float | None:
        """How much of the run is done, or None where its length is open."""
        parts = [step / self.total_steps] if 0 < self.total_steps < math.inf else []
        if training.minutes:
            parts.append(self.seconds / (60 * training.minutes))
        return min(1.0, max(parts)) if parts else None

    def factor(self, progress: float | None, step: int) -> float:
        """The share of the peak learning rate to use now."""
        if progress is None:
            return self.scale * min(1, (step + 1) / _MOST_WARM_UP_STEPS)
        warm_up = min(1, max((step + 1) / _MOST_WARM_UP_STEPS, progress / _MOST_WARM_UP_SHARE))
        return warm_up * (_FLOOR + (1 - _FLOOR) * (1 + math.cos(math.pi * progress)) / 2)

    def observe(self, monitor_value: float, loss: float, patience: int, too_early: bool) -> None:
        """Take in one dev result, which is not held against a run where it is `too_early` to tell.

        A clearly lower loss also counts as a gain, because scores such as WER stand still at first.
        """
        lower = loss < self.best_loss - max(0.005 * abs(self.best_loss), 0.002)
        if lower or math.isinf(self.best_loss):
            self.best_loss = loss
        gained = lower or monitor_value > self.best_merit
        self.stale_epochs = 0 if gained or too_early else self.stale_epochs + 1
        self.best_merit = max(self.best_merit, monitor_value)
        if self.stale_epochs and self.stale_epochs % max(1, patience // 2) == 0:
            self.scale /= 2


class ScheduledRate(LRScheduler):
    """Multiplies each group's rate by `factor()`. Its state is in the `Schedule`, which the module saves."""

    def __init__(self, optimizer: Optimizer, factor: Callable[[], float]) -> None:
        # The rates stay whole until training starts, in case a subclass keeps the optimiser and drops this.
        self.factor: Callable[[], float] = lambda: 1.0
        super().__init__(optimizer)
        self.factor = factor

    def get_lr(self) -> list[float | Tensor]:
        factor = self.factor()
        return [rate * factor for rate in self.base_lrs]

    def refresh(self) -> None:
        """Take up a change that came between two steps, such as a resumed run's new length."""
        for group, rate in zip(self.optimizer.param_groups, self.get_lr(), strict=True):
            group["lr"] = rate

    def state_dict(self) -> dict[str, object]:
        return {}


def scheduled_rates(trainer: Trainer) -> list[ScheduledRate]:
    """None where a subclass has brought its own optimiser."""
    return [each.scheduler for each in trainer.lr_scheduler_configs if isinstance(each.scheduler, ScheduledRate)]


def default_patience(steps_per_epoch: float) -> int:
    """Short epochs give noisy scores, so they get more of them."""
    return 3 if steps_per_epoch > 2000 else min(30, max(4, math.ceil(300 / steps_per_epoch)))
