"""A run's progress: the bar, a line for each dev score, `metrics.csv` and `curves.png`."""

import csv
import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pytorch_lightning import Callback, Trainer

from rnnsuite.apps.common.module import AppModule
from rnnsuite.files import atomic_write
from rnnsuite.terminal import Bar, clock, figure

log = logging.getLogger(__name__)
_SECONDS_BETWEEN_LINES = 2


class History(Callback):
    state_key = "History"

    def __init__(self, says_scores: bool = True) -> None:
        self.rows: list[dict[str, Any]] = []
        self._loss_sum, self._steps = 0.0, 0
        self._said_at = -math.inf if says_scores else math.inf
        self._bar = Bar("Training")
        self._blocked: set[str] = set()

    def on_train_start(self, trainer: Trainer, module: AppModule) -> None:  # type: ignore[override]
        self._bar = Bar("Training")

    def on_train_batch_end(self, trainer: Trainer, module: AppModule, outputs: Any, batch: Any, batch_idx: int) -> None:  # type: ignore[override]
        if math.isfinite(loss := float(outputs["loss"]) * trainer.accumulate_grad_batches):
            self._loss_sum, self._steps = self._loss_sum + loss, self._steps + 1
        if not trainer.is_global_zero:
            return
        status = f"epoch {trainer.current_epoch + 1}, loss {self._loss_sum / max(1, self._steps):.3f}"
        if module.progress is None:
            # Only the dev score can end this run, so the bar shows the least that is left: its patience.
            left = (
                trainer.num_training_batches * ((module.patience or 0) - module.schedule.stale_epochs) - batch_idx - 1
            )
            seconds = left * module.schedule.seconds / max(1, trainer.global_step)
            self._bar.update(trainer.global_step / max(1, trainer.global_step + left), status, seconds)
        else:
            self._bar.update(module.progress, status)

    def on_train_end(self, *_: Any) -> None:
        self._bar.close()

    def on_exception(self, *_: Any) -> None:
        self._bar.close()

    def add(self, trainer: Trainer, module: AppModule, best: bool) -> None:
        row = {
            "epoch": trainer.current_epoch + 1,
            "step": trainer.global_step,
            "seconds": round(module.schedule.seconds, 1),
            "learning_rate": module.learning_rate,
            "train_loss": self._loss_sum / max(1, self._steps),
            "dev_loss": module.last_loss,
            **{f"dev_{name}": value for name, value in module.scores.items()},
        }
        self.rows.append(row)
        self._loss_sum, self._steps = 0.0, 0
        if trainer.is_global_zero and module.schedule.seconds - self._said_at >= _SECONDS_BETWEEN_LINES:
            self._said_at, metric = module.schedule.seconds, module.scorer.metric
            log.info(
                f"Epoch {row['epoch']} at {clock(module.schedule.seconds)}: loss {row['train_loss']:.3f}, "
                f"dev loss {row['dev_loss']:.3f}, dev {metric} {figure(module.scores[metric])}" + " (best)" * best
            )

    def write(self, folder: Path) -> None:
        with self._saving(folder / "metrics.csv") as partial, partial.open("w", encoding="utf-8", newline="") as file:
            # A run that an earlier release began may have gained a metric.
            writer = csv.DictWriter(file, list({name: None for row in self.rows for name in row}))
            writer.writeheader()
            writer.writerows(self.rows)

    def draw(self, folder: Path, metric: str) -> None:
        from matplotlib.figure import Figure
        from matplotlib.ticker import MaxNLocator

        picture = Figure(figsize=(9, 3.4))
        picture.subplots_adjust(left=0.07, right=0.98, bottom=0.14, top=0.9)
        panels = {"loss": ["train_loss", "dev_loss"], f"dev {metric}": [f"dev_{metric}"]}
        for axes, (title, columns) in zip(picture.subplots(1, 2), panels.items(), strict=True):
            for column in columns:
                split = column.split("_")[0]
                values = ([row[name] for row in self.rows] for name in ("epoch", column))
                axes.plot(*values, marker=".", label=split, color="C0" if split == "train" else "C1")
            axes.set(title=title, xlabel="epoch")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
            axes.grid(alpha=0.3)
        picture.axes[0].legend()
        with self._saving(folder / "curves.png") as partial:
            picture.savefig(partial, dpi=100)

    @contextmanager
    def _saving(self, path: Path) -> Iterator[Path]:
        """No run ends because a spreadsheet or a viewer holds one of these open. The next try writes it whole."""
        try:
            with atomic_write(path) as partial:
                yield partial
        except PermissionError as error:
            if path.name not in self._blocked:
                log.warning(f"Cannot update {path}: {error.strerror}. Close it to see it grow. The run goes on.")
            self._blocked.add(path.name)

    def state_dict(self) -> dict[str, Any]:
        return {"rows": self.rows, "loss_sum": self._loss_sum, "steps": self._steps}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.rows, self._loss_sum, self._steps = list(state["rows"]), state["loss_sum"], state["steps"]
