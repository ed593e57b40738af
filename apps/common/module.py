"""The LightningModule that every app extends: Lightning's hooks for optimising, scoring and predicting."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any, ClassVar

from pytorch_lightning import Callback
from pytorch_lightning.utilities.model_helpers import is_overridden
from pytorch_lightning.utilities.types import OptimizerLRScheduler
from torch import Tensor
from torch.optim import Optimizer

from rnnsuite.aliases import RenamedMethods
from rnnsuite.apps.common.network_module import NetworkModule
from rnnsuite.apps.common.predictor import M, Result
from rnnsuite.apps.common.training.averaging import PolyakAveraging
from rnnsuite.apps.common.training.distributed import share_sparse_gradients
from rnnsuite.apps.common.training.freezing import freeze_batch_norms, freeze_parts
from rnnsuite.apps.common.training.optimizer import clip_gradients, new_optimizer, use_sparse_gradients
from rnnsuite.apps.common.training.schedule import Schedule, ScheduledRate, default_patience, scheduled_rates
from rnnsuite.apps.common.training.stopping import Stopping
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs import C
from rnnsuite.datamodules.pipeline.loader import HostList
from rnnsuite.datamodules.pipeline.task import R
from rnnsuite.errors import Error, UsageError
from rnnsuite.terminal import figures

TensorBatch = dict[str, Tensor]
_MOST_SKIPPED_IN_A_ROW = 25


class AppModule(NetworkModule[R, C, M], RenamedMethods):
    """An app gives its `loss`. `NetworkModule` has the constructor, and builds, saves and loads the network."""

    default_learning_rate: ClassVar[float] = 3e-3
    averages_weights: ClassVar[bool] = False
    # Whether bf16 is known to be faster and to cost no score, so that `train` takes it on a CPU that has it.
    prefers_bf16: ClassVar[bool] = False
    old_names: ClassVar = {"pace": "lr_scale", "standing": "checkpoint_rank"}

    # What an app may change

    @abstractmethod
    def loss(self, batch: TensorBatch) -> Tensor:
        """The mean loss of one batch from the app's datamodule."""

    def lr_scale(self, weight: str) -> float:
        """The multiple of the learning rate that a weight gets."""
        return next((scale for start, scale in self.config.lr_scales.items() if weight.startswith(start)), 1.0)

    def predictions(self, data: DataModule[R, C], split: str) -> list[Any]:
        """What the scorer judges. An app may compute the same from the cache instead."""
        model = self.scoring_predictor()
        return self.scorer.predict(model, data.records(split), model.options_of({}))

    def dev_predictions(self, data: DataModule[R, C]) -> list[Any]:
        """The predictions for dev during training, where an app may tune its network to dev."""
        return self.predictions(data, "dev")

    def mean_loss(self, scores: dict[str, float]) -> float:
        """Over the split that has just been scored."""
        return sum(loss * n for loss, n in self._losses) / sum(n for _, n in self._losses)

    def checkpoint_rank(self) -> tuple[float, float]:
        """What picks the best epoch, once dev is scored: the score, and between equals the loss."""
        return self._dev_score(), -self.last_loss

    def remarks(self, data: DataModule[R, C]) -> list[str]:
        """What to say at the end of a run, beside the dev score."""
        if not self.scorer.needs_baselines:
            return []
        found = self.scorer.baseline_metrics(self.predictor(), data.records("dev"), lambda: data.records("train"))
        lines = [f"Baseline: {figures(metrics)} ({method})" for method, metrics in found.items()]
        if not self.scores:
            return lines
        score, theirs = (
            self.scores[self.scorer.metric],
            [(name, own[self.scorer.metric]) for name, own in found.items()],
        )
        return lines + self.scorer.shortfall(self.predictor(), score, theirs, len(data.records("dev")))

    # Setting up

    def setup(self, stage: str) -> None:
        # A subclass's own `configure_callbacks` may have left it out, and the run might then never end.
        callbacks = self.trainer.callbacks  # type: ignore[attr-defined]
        if not any(isinstance(each, Stopping) and each.module is self for each in callbacks):
            callbacks[:] = [
                Stopping(self, self._dev_score),
                *(each for each in callbacks if not isinstance(each, Stopping)),
            ]
        self._prepare_stage()

    def configure_callbacks(self) -> list[Callback]:
        asked = self.settings.average_weights
        averages = self.averages_weights if asked is None else asked
        return [Stopping(self, self._dev_score), *([PolyakAveraging()] if averages else [])]

    def configure_optimizers(self) -> OptimizerLRScheduler:
        # Lightning's `Tuner` leaves the rate that it finds in `hparams`.
        if (found := self.hparams.get("learning_rate")) != self.hparams_initial.get("learning_rate"):
            self.settings = replace(self.settings, learning_rate=found)
        optimizer = new_optimizer(self.network, self.peak_learning_rate, self.settings.weight_decay, self.lr_scale)
        scheduler = ScheduledRate(optimizer, self._rate_factor)
        if self._trainer:  # DDP has wrapped the module by now.
            share_sparse_gradients(self.trainer.strategy.model)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}

    def _prepare_stage(self) -> None:
        stage = self.trainer.state.fn
        if stage == "predict" and self.trainer.datamodule is None:  # type: ignore[attr-defined]
            return  # The inputs come from a plain DataLoader.
        if stage in ("test", "predict") and not self.codecs and "train" not in self._data.corpus.names:
            return  # The network will come from `ckpt_path`, which Lightning loads after this.
        if stage == "fit" or not self.codecs:
            self.fit_to(self._data)
        self.attach(self._data)
        if stage == "fit":
            freeze_parts(self.network, self.frozen)
            # This cannot wait for `configure_optimizers`, since DDP looks at the tables before that.
            on_cpu = self.trainer.strategy.root_device.type == "cpu"
            use_sparse_gradients(self.network, on_cpu and not is_overridden("configure_optimizers", self, AppModule))

    @property
    def _data(self) -> DataModule[R, C]:
        data = self.trainer.datamodule  # type: ignore[attr-defined]
        if not isinstance(data, DataModule):
            raise UsageError(f"Give the Trainer a datamodule of this app: {self.app.datamodule.split(':')[1]}.")
        return data

    # Learning

    @cached_property
    def schedule(self) -> Schedule:
        return Schedule()

    @property
    def peak_learning_rate(self) -> float:
        fine_tuning = len(self.origin) > 1
        return self.settings.learning_rate or self.default_learning_rate * (0.5 if fine_tuning else 1)

    @property
    def progress(self) -> float | None:
        """How much of the run is done, or None where only the dev score will end it."""
        return self.schedule.progress(self.settings, self.global_step)

    @property
    def patience(self) -> int | None:
        open_ended = self.progress is None
        return self.settings.patience or (default_patience(self.trainer.num_training_batches) if open_ended else None)

    def on_train_start(self) -> None:
        self._skipped_in_a_row = 0
        self.train()
        freeze_batch_norms(self.network)

    def on_train_batch_start(self, batch: TensorBatch, batch_idx: int) -> None:
        """Note the step's rate, before any weight's `lr_scale`, for the run's history."""
        if scheduled_rates(self.trainer):
            self.learning_rate = self.peak_learning_rate * self._rate_factor()
        else:
            self.learning_rate = self.trainer.optimizers[0].param_groups[0]["lr"]

    def training_step(self, batch: TensorBatch, batch_idx: int) -> Tensor:
        loss = self.loss(batch)
        self.scores = {}
        # Logging costs a small network some percent of a step, and loggers write only every so often.
        every = self.trainer.log_every_n_steps  # type: ignore[attr-defined]
        if batch_idx == 0 or (every and (self.global_step + 1) % every == 0):
            self.log("train_loss", loss, prog_bar=True, batch_size=1)
        # An infinite loss can have finite gradients. With these spoiled, every process skips the step.
        return loss if math.isfinite(loss.item()) else loss * math.nan

    def configure_gradient_clipping(
        self,
        optimizer: Optimizer,
        gradient_clip_val: float | None = None,
        gradient_clip_algorithm: str | None = None,
    ) -> None:
        """Clip by norm, and skip a step whose gradients are not finite."""
        if gradient_clip_algorithm == "value":
            raise UsageError("Gradients are clipped by their norm. Leave out gradient_clip_algorithm.")
        most = 1.0 if gradient_clip_val is None else gradient_clip_val or math.inf
        if clip_gradients(self.parameters(), most).isfinite():
            self._skipped_in_a_row = 0
            return
        self.zero_grad()
        self.schedule.skipped_steps += 1
        self._skipped_in_a_row += 1
        if self._skipped_in_a_row == _MOST_SKIPPED_IN_A_ROW:
            raise _diverged()

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_save_checkpoint(checkpoint)
        checkpoint["schedule"] = asdict(self.schedule)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_load_checkpoint(checkpoint)
        self.schedule = Schedule(**checkpoint.get("schedule", {}))
        if self._trainer and self.trainer.state.status == "running":
            # The weights may have learned from other data than `setup` met, and the network may be a new one.
            fitted = self._fitted_to
            if fitted and self.trainer.state.fn != "fit" and fitted.data_hash != self.origin[-1]["data_hash"]:
                self._fitted_to = None
            self._prepare_stage()

    def _rate_factor(self) -> float:
        return self.schedule.factor(self.progress, self.global_step)

    # Scoring and predicting

    def on_validation_epoch_start(self) -> None:
        if self.trainer.state.fn != "fit":
            self._data.require_held_out("test" if self.trainer.testing else "dev")
        self._losses: list[tuple[float, int]] = []

    def validation_step(self, batch: TensorBatch, batch_idx: int) -> None:
        self._losses.append((self.loss(batch).item(), len(next(iter(batch.values())))))

    def on_validation_epoch_end(self) -> None:
        if self.trainer.sanity_checking:
            return
        if self.trainer.state.fn == "fit":
            self.scores = self._log_scores("dev", self.dev_predictions(self._data))
        else:
            self._log_scores("dev", self.predictions(self._data, "dev"))

    on_test_epoch_start = on_validation_epoch_start
    test_step = validation_step

    def on_test_epoch_end(self) -> None:
        self._log_scores("test", self.predictions(self._data, "test"))

    def on_test_start(self) -> None:
        if not self.codecs:
            raise UsageError("This module has no network yet. Train it, pass ckpt_path, or use load_from_checkpoint.")

    on_predict_start = on_test_start

    def predict_step(self, batch: Iterable[object], batch_idx: int = 0, dataloader_idx: int = 0) -> list[Result]:
        """A batch is a list of what `predictor().predict` takes, and gives a list of its results."""
        if isinstance(batch, Mapping):
            raise UsageError(
                "trainer.predict takes inputs, not encoded batches. Give it the datamodule, "
                "or DataLoader(inputs, batch_size=64, collate_fn=list)."
            )
        return HostList(self.predictor().predict(list(batch)))

    def _dev_score(self) -> float:
        return self.scorer.monitor_value(self.scores)

    def _log_scores(self, split: str, predictions: list[Any]) -> dict[str, float]:
        scores = self._metrics(self._data.records(split), predictions)
        # Each process scores all of the split. On unlike machines they could differ, and disagree on when to stop.
        scores, self.last_loss = self.trainer.strategy.broadcast((scores, self.mean_loss(scores)))
        if math.isnan(self.last_loss):
            raise _diverged()
        self.log_dict({f"{split}_{name}": value for name, value in {"loss": self.last_loss, **scores}.items()})
        return scores


def _diverged() -> Error:
    return Error("Training has diverged: the loss is no longer a number. Start again with a lower --learning_rate.")
