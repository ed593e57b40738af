"""The LightningModule that every app extends: building, growing, optimising, scoring and saving."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch
from pytorch_lightning import Callback, LightningModule
from torch import Tensor, nn

from rnnsuite.aliases import RenamedMethods
from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.config import Config, Training
from rnnsuite.apps.common.loading.base import restore_codecs
from rnnsuite.apps.common.loading.checkpoint import CheckpointModel
from rnnsuite.apps.common.loading.torch_runner import TorchRunner
from rnnsuite.apps.common.training.averaging import WeightAveraging
from rnnsuite.apps.common.training.freezing import freeze_batch_norms, freeze_parts
from rnnsuite.apps.common.training.optimizer import clip_gradients, new_optimizer, use_sparse_gradients
from rnnsuite.apps.common.training.schedule import LEAST_STEPS, Schedule, default_patience
from rnnsuite.checkpoints.grow import grow
from rnnsuite.checkpoints.header import Header
from rnnsuite.checkpoints.storage import unpack
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs import Codecs
from rnnsuite.datamodules.pipeline.holdout import fingerprints
from rnnsuite.errors import CheckpointError, Error, UsageError
from rnnsuite.terminal import figure

TensorBatch = dict[str, Tensor]
FINGERPRINTS_KEPT = 1000
_MOST_SKIPPED_IN_A_ROW = 25


class AppModule(LightningModule, RenamedMethods, ABC):
    """An app gives its `loss`. Of `Training`, it leaves `epochs`, `batch_size` and `seed` to others.

    The network is built in `setup`, once the datamodule has supplied the vocabulary and labels. A
    module that already has weights grows to fit the data instead.
    """

    app: ClassVar[App]
    default_learning_rate: ClassVar[float] = 3e-3
    averages_weights: ClassVar[bool] = False
    old_names: ClassVar = {"pace": "lr_scale", "standing": "checkpoint_rank"}
    network: Any

    def __init__(
        self,
        config: Config | None = None,
        *,
        keep_labels: bool = False,
        freeze: Sequence[str] = (),
        **training: Any,
    ) -> None:
        super().__init__()
        self.config: Any = config or self.app.config()
        self.settings = Training.of(training)
        self.keep_labels, self.frozen = keep_labels, tuple(freeze)
        self.scorer = self.app.new_scorer()
        self.schedule = Schedule()
        self.codecs: Codecs = {}
        self.scores: dict[str, float] = {}
        self.origin: list[dict[str, Any]] = []
        self.fingerprints: list[int] = []
        self._fitted_to: DataModule[Any] | None = None

    @abstractmethod
    def loss(self, batch: TensorBatch) -> Tensor:
        """The mean loss of one batch from the app's datamodule."""

    def fit_codecs(self, data: DataModule[Any]) -> Codecs:
        return data.fit_codecs(data.records("train"), self.codecs or None, self.keep_labels)

    def new_network(self, codecs: Codecs) -> nn.Module:
        return self.config.build(codecs)

    def build(self, data: DataModule[Any]) -> tuple[Codecs, nn.Module]:
        """Codecs for the data, and a network for them with its starting weights."""
        codecs = self.fit_codecs(data)
        return codecs, self.new_network(codecs)

    def lr_scale(self, weight: str) -> float:
        """The multiple of the learning rate that a weight gets."""
        return next((scale for start, scale in self.config.lr_scales.items() if weight.startswith(start)), 1.0)

    def attach(self, data: DataModule[Any]) -> None:
        """Hand the datamodule what it needs to encode for this model."""
        data.codecs = self.codecs

    def predictions(self, data: DataModule[Any], split: str) -> list[Any]:
        """What the scorer judges. An app may compute the same from the cache instead."""
        return self.scorer.predict(self.predictor(), data.records(split), self.app.options())

    def dev_predictions(self, data: DataModule[Any]) -> list[Any]:
        """The predictions for dev during training, where an app may tune its network to dev."""
        return self.predictions(data, "dev")

    def predictor(self) -> Any:
        """A predictor that shares this module's weights. Put the module in eval mode first."""
        return self.app.predictor_class()(TorchRunner(self.network), self.config, self.codecs)

    # Building and growing

    def fit_to(self, data: DataModule[Any]) -> None:
        """Fit the codecs to the training data, and build the network or grow the one there is."""
        if data is self._fitted_to:
            return
        codecs, network = self.build(data)
        base = self.eval().predictor() if self.codecs else None
        if base:
            grow(network, self.network, self.config.named_axes, names_of(codecs), names_of(self.codecs))
        self.network, self.codecs, self._fitted_to = network, codecs, data
        self.attach(data)
        self.fingerprints = np.unique(fingerprints(map(data.key, data.records("train"))))[:FINGERPRINTS_KEPT].tolist()
        self.origin = [*self.origin, {"examples": len(data.records("train")), "data_hash": data.data_hash}]
        if base:
            self.learn_from(base, data)

    def resume_with(self, data: DataModule[Any]) -> None:
        """Go on with the data that this module was fitted to, without fitting anything anew."""
        self._fitted_to = data
        self.attach(data)

    def learn_from(self, base: Any, data: DataModule[Any]) -> None:
        """Given the base's predictor before fine-tuning: note its dev score. An app may take more from it."""
        guesses = self.scorer.predict(base, data.records("dev"), self.app.options())
        self.origin[-1]["before"] = self._metrics(data.records("dev"), guesses)

    def remarks(self, data: DataModule[Any]) -> list[str]:
        """What to say at the end of a run, beside the dev score."""
        if not self.scorer.needs_baselines:
            return []
        found = self.scorer.baselines(self.predictor(), data.records("dev"), lambda: data.records("train"))
        return [f"Baseline: {self.scorer.metric} {figure(score)} ({method})" for method, score in found]

    def setup(self, stage: str) -> None:
        data = self._data
        if stage == "fit" or not self.codecs:
            self.fit_to(data)
            freeze_parts(self.network, self.frozen)
        self.attach(data)
        if self.trainer.strategy.root_device.type == "cpu":
            use_sparse_gradients(self.network)

    @property
    def _data(self) -> DataModule[Any]:
        data = getattr(self.trainer, "datamodule", None)
        if not isinstance(data, DataModule):
            raise UsageError(f"Give the Trainer a datamodule of this app: {self.app.datamodule.split(':')[1]}.")
        return data

    # Learning

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self.network(*args, **kwargs)

    def configure_callbacks(self) -> list[Callback]:
        asked = self.settings.average_weights
        return [WeightAveraging()] if (self.averages_weights if asked is None else asked) else []

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return new_optimizer(self.network, self.peak_learning_rate, self.settings.weight_decay, self.lr_scale)

    def configure_gradient_clipping(
        self,
        optimizer: Any,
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

    @property
    def peak_learning_rate(self) -> float:
        fine_tuning = len(self.origin) > 1
        return self.settings.learning_rate or self.default_learning_rate * (0.5 if fine_tuning else 1)

    @property
    def progress(self) -> float | None:
        """How much of the run is done, or None where only the dev score will end it."""
        return self.schedule.progress(self.settings, self.global_step, self._total_steps)

    @property
    def patience(self) -> int | None:
        open_ended = self.progress is None
        return self.settings.patience or (default_patience(self.trainer.num_training_batches) if open_ended else None)

    def on_train_start(self) -> None:
        self._total_steps = self.trainer.estimated_stepping_batches
        self._first_step, self._skipped_in_a_row = self.global_step, 0
        if self.patience and self.schedule.stale_epochs >= self.patience:
            self.schedule.stale_epochs = 0  # A run that patience ended is being extended.
        self.train()
        freeze_batch_norms(self.network)

    def on_train_batch_start(self, batch: TensorBatch, batch_idx: int) -> None:
        self.learning_rate = self.peak_learning_rate * self.schedule.factor(self.progress, self.global_step)
        for optimizer in self.trainer.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = self.learning_rate * group.get("pace", 1)

    def training_step(self, batch: TensorBatch, batch_idx: int) -> Tensor:
        loss = self.loss(batch)
        self.scores = {}
        # The clock starts after the first step, which may have to compile the kernels.
        if self.global_step <= self._first_step + 1:
            self._began = time.monotonic() - self.schedule.seconds
        # Each process has its own clock, and all must agree on the learning rate and the end.
        self.schedule.seconds = self.trainer.strategy.broadcast(time.monotonic() - self._began)
        # Asked to stop, Lightning first scores dev; it does not when `max_steps` ends a run within an epoch.
        if self.progress == 1 or self.global_step + 1 == self.trainer.max_steps:
            self.trainer.should_stop = True
        # Logging costs a small network some percent of a step, and loggers write only every so often.
        every = self.trainer.log_every_n_steps  # type: ignore[attr-defined]
        if batch_idx == 0 or (every and (self.global_step + 1) % every == 0):
            self.log("train_loss", loss, prog_bar=True, batch_size=1)
        # An infinite loss can have finite gradients. With these spoiled, every process skips the step.
        return loss if math.isfinite(loss.item()) else loss * math.nan

    # Scoring

    def on_validation_epoch_start(self) -> None:
        self._losses: list[tuple[float, int]] = []

    def validation_step(self, batch: TensorBatch, batch_idx: int) -> None:
        self._losses.append((self.loss(batch).item(), len(next(iter(batch.values())))))

    def on_validation_epoch_end(self) -> None:
        if self.trainer.sanity_checking:
            return
        if self.trainer.state.fn != "fit":
            self._log_scores("dev", self.predictions(self._data, "dev"))
            return
        self.scores = self._log_scores("dev", self.dev_predictions(self._data))
        if patience := self.patience:
            too_early = not self.settings.patience and self.global_step < LEAST_STEPS
            self.schedule.observe(self.scorer.monitor_value(self.scores), self.last_loss, patience, too_early)
            self.trainer.should_stop |= self.schedule.stale_epochs >= patience

    on_test_epoch_start = on_validation_epoch_start
    test_step = validation_step

    def on_test_epoch_end(self) -> None:
        self._log_scores("test", self.predictions(self._data, "test"))

    def checkpoint_rank(self) -> tuple[float, float]:
        """What picks the best epoch, once dev is scored: the score, and between equals the loss."""
        return self.scorer.monitor_value(self.scores), -self.last_loss

    def mean_loss(self, scores: dict[str, float]) -> float:
        """Over the split that has just been scored."""
        return sum(loss * n for loss, n in self._losses) / sum(n for _, n in self._losses)

    def _log_scores(self, split: str, predictions: list[Any]) -> dict[str, float]:
        scores = self._metrics(self._data.records(split), predictions)
        # Each process scores all of the split. On unlike machines they could differ, and disagree on when to stop.
        scores, self.last_loss = self.trainer.strategy.broadcast((scores, self.mean_loss(scores)))
        if math.isnan(self.last_loss):
            raise _diverged()
        self.log_dict({f"{split}_{name}": value for name, value in {"loss": self.last_loss, **scores}.items()})
        return scores

    def _metrics(self, records: Sequence[Any], predictions: Sequence[Any]) -> dict[str, float]:
        return {name: float(value) for name, value in self.scorer.metrics(records, predictions).items()}

    # Saving and loading

    def header(self) -> Header:
        codecs = {name: asdict(codec) for name, codec in self.codecs.items()}
        config = self.config.with_files(lambda path: Path(path).absolute().name).to_dict()
        return Header(self.app.name, config, codecs, self.scores, self.origin, self.fingerprints)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.header().store_in(checkpoint)
        checkpoint["schedule"] = asdict(self.schedule)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        unpack(checkpoint)
        header = Header.of(checkpoint)
        config, codecs = self.app.config.of(header.config), restore_codecs(self.app, header)
        if (config, codecs) != (self.config, self.codecs):
            self.network, self.config, self.codecs = config.build(codecs), config, codecs
            self.attach(self._data)
        self.scores, self.origin, self.fingerprints = header.scores, header.origin, header.fingerprints
        self.schedule = Schedule(**checkpoint.get("schedule", {}))

    @classmethod
    def from_saved(cls, saved: CheckpointModel, **settings: Any) -> Self:
        if saved.app is not cls.app:
            raise CheckpointError(f"{saved.path} is a {saved.app.name} model, which {cls.__name__} cannot open.")
        module = cls(saved.config, **settings)
        module.network, module.codecs = saved.network(), saved.codecs
        header = saved.header
        module.scores, module.origin, module.fingerprints = header.scores, header.origin, header.fingerprints
        return module

    @classmethod
    def load_from_checkpoint(  # type: ignore[override]
        cls, checkpoint_path: str | Path, map_location: Any = None, weights_only: bool = True, **settings: Any
    ) -> Self:
        """Open a local checkpoint. Whatever `weights_only` says, nothing in the file is run."""
        return cls.from_saved(CheckpointModel.open(Path(checkpoint_path)), **settings).to(map_location or "cpu")


def _diverged() -> Error:
    return Error("Training has diverged: the loss is no longer a number. Start again with a lower --learning_rate.")


def names_of(codecs: Codecs) -> dict[str, list[str]]:
    return {kind: codec.names for kind, codec in codecs.items() if hasattr(codec, "names")}
