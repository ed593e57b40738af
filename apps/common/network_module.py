"""The half of `AppModule` that is a model: codecs and a network, which it builds from data, grows, saves and loads."""

from abc import ABC
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import asdict
from inspect import Parameter, signature
from pathlib import Path
from types import GeneratorType
from typing import Any, ClassVar, Self, cast

import torch
from pytorch_lightning import LightningModule
from torch import nn

from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.config import Config, Training
from rnnsuite.apps.common.loading.base import restore_codecs
from rnnsuite.apps.common.loading.checkpoint import CheckpointModel
from rnnsuite.apps.common.loading.torch_runner import TorchRunner
from rnnsuite.apps.common.predictor import M
from rnnsuite.apps.common.scorer import Scorer
from rnnsuite.checkpoints import format
from rnnsuite.checkpoints.grow import grow
from rnnsuite.checkpoints.header import Header, damaged
from rnnsuite.checkpoints.storage import unpack
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs import C, names_of
from rnnsuite.datamodules.pipeline.binding import Binding, FrozenEncoder, Teacher
from rnnsuite.datamodules.pipeline.holdout import TrainingSet, distinct
from rnnsuite.datamodules.pipeline.task import R
from rnnsuite.errors import CheckpointError
from rnnsuite.generics import Generic

FINGERPRINTS_KEPT = 1000
# These belong to one run, and would cut the next one short.
_RUN_LENGTH = {"epochs", "minutes", "patience"}


class NetworkModule(LightningModule, ABC, Generic[R, C, M]):
    """The network is built once a datamodule has supplied the vocabulary and labels.

    A module that already has weights grows to fit the data instead. The parameters are the app's record,
    its codecs and its predictor.

    Args:
        config: The network's settings, as the app's `Config` or as a dict.
        keep_labels: In fine-tuning, keep the labels that the new data lacks.
        freeze: The parts of the network to leave as they are.
        training: The fields of `Training`. A Trainer of your own sets the epochs, and the datamodule the batch size.
    """

    app: ClassVar[App]
    network: nn.Module

    def __init__(
        self,
        config: dict[str, Any] | Config | None = None,
        *,
        keep_labels: bool = False,
        freeze: Sequence[str] = (),
        **training: Any,
    ) -> None:
        super().__init__()
        self.config: Config[C] = config if isinstance(config, Config) else self.app.config.of(config or {})
        Training.check_names(training)
        # LightningCLI finds the flags that `**training` stands for by following it into this call.
        self.settings = Training(**training)
        self.keep_labels, self.frozen = keep_labels, tuple(freeze)
        self.scorer = self.app.new_scorer()
        self.codecs = cast(C, {})
        self._teacher: Teacher[R] | None = None
        self.scores: dict[str, float] = {}
        self.origin: list[dict[str, Any]] = []
        self.fingerprints: list[int] = []
        self._fitted_to: DataModule[R, C] | None = None
        self._save_hyperparameters()

    @property
    def scorer(self) -> Scorer[R, Any, M]:
        return self._scorer.for_codecs(self.codecs)

    @scorer.setter
    def scorer(self, scorer: Scorer[R, Any, M]) -> None:
        self._scorer = scorer

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self.network(*args, **kwargs)

    def predictor(self) -> M:
        """A predictor that shares this module's weights. Put the module in eval mode first."""
        return self.app.predictor_class()(TorchRunner(self.network), self.config, self.codecs)

    def scoring_predictor(self) -> M:
        """The same for the data's own inputs, whose features are kept in the cache."""
        model = self.predictor()
        model.cached_encoder = self.frozen_encoder()
        return model

    # What an app may change

    def new_teacher(self, base: M, data: DataModule[R, C]) -> Teacher[R] | None:
        """In fine-tuning, what adds labels to the data. `base` is the predictor of the weights that it starts from."""
        return None

    def fit_codecs(self, data: DataModule[R, C]) -> C:
        return data.fit_codecs(data.labelled("train"), self.codecs or None, self.keep_labels)

    def new_network(self, codecs: C) -> nn.Module:
        return self.config.build(codecs)

    def build(self, data: DataModule[R, C]) -> tuple[C, nn.Module]:
        """Codecs for the data, and a network for them with its starting weights."""
        codecs = self.fit_codecs(data)
        return codecs, self.new_network(codecs)

    def frozen_encoder(self) -> FrozenEncoder | None:
        """The part of the network whose outputs the datamodule may cache."""
        return None

    def solve(self, data: DataModule[R, C], base: M | None) -> None:
        """Before training, fit the parts of the network that do not learn by gradient."""

    def learn_from(self, base: M, data: DataModule[R, C]) -> None:
        """Given the base's predictor before fine-tuning: note its dev score."""
        predictions = self.scorer.predict(base, data.records("dev"), base.options_of({}))
        self.origin[-1]["before"] = self._metrics(data.records("dev"), predictions)

    # Meeting data

    def attach(self, data: DataModule[R, C]) -> None:
        """Bind the datamodule to this model."""
        fitted = data is self._fitted_to
        data.bind(
            Binding(
                config=self.config,
                codecs=self.codecs,
                encoder=self.frozen_encoder(),
                teacher=self._teacher if fitted else None,
                trained_on=None if fitted or not self.origin else TrainingSet.of(self.origin, self.fingerprints),
                fitted=fitted,
            )
        )

    def fit_to(self, data: DataModule[R, C]) -> None:
        """Fit the codecs to the training data, and build the network or grow the one there is."""
        if data is self._fitted_to:
            return
        base = self.eval().scoring_predictor() if self.codecs else None
        self._teacher = self.new_teacher(base, data) if base else None
        data.bind(Binding(config=self.config, teacher=self._teacher, fitted=True))
        codecs, network = self.build(data)
        if base:
            grow(network, self.network, self.config.named_axes, names_of(codecs), names_of(self.codecs))
        self.network, self.codecs, self._fitted_to = network, codecs, data
        self.attach(data)
        self.fingerprints = distinct(data.corpus.fingerprints_of(data.records("train")))[:FINGERPRINTS_KEPT].tolist()
        self.origin = [*self.origin, {"examples": len(data.records("train")), "data_hash": data.data_hash}]
        if self.frozen_encoder():
            self.network.to(self.device)
        if base:
            self.learn_from(base, data)
        self.solve(data, base)

    def resume_with(self, data: DataModule[R, C], base: M | None = None) -> None:
        """Go on with the data that this module was fitted to. A teacher needs the predictor of the run's `base`."""
        self._fitted_to, self._teacher = data, self.new_teacher(base, data) if base else None
        self.attach(data)

    def _metrics(self, records: Sequence[R], predictions: Sequence[Any]) -> dict[str, float]:
        return {name: float(value) for name, value in self.scorer.metrics(records, predictions).items()}

    # Saving and loading

    def header(self) -> Header:
        codecs = {name: asdict(cast(Any, codec)) for name, codec in self.codecs.items()}
        return Header(self.app.name, self._plain_config(), codecs, self.scores, self.origin, self.fingerprints)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.header().store_in(checkpoint)
        # A subclass's `save_hyperparameters` may have put the object there, with which the file could not be opened.
        checkpoint.setdefault(self.CHECKPOINT_HYPER_PARAMS_KEY, {})["config"] = self._plain_config()

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        unpack(checkpoint)
        header = Header.of(checkpoint)
        config, codecs = self.app.config.of(header.config), cast(C, restore_codecs(self.app, header))
        if (config, codecs) != (self.config, self.codecs):
            self.config, self.codecs, self.hparams["config"] = config, codecs, header.config
            # Drawing initial weights must not move the caller's random numbers.
            with torch.random.fork_rng(devices=[]):
                self.network = self.new_network(codecs)
        self.scores, self.origin, self.fingerprints = header.scores, header.origin, header.fingerprints

    @classmethod
    def from_saved(cls, saved: CheckpointModel, config: Config | None = None, **settings: Any) -> Self:
        """With another `config`, the network takes that on when it meets its next training data."""
        cls._require_own(saved)
        module = cls(config or saved.config, **settings)
        module.network, module.codecs = saved.network(), cast(C, saved.codecs)
        header = saved.header
        module.scores, module.origin, module.fingerprints = header.scores, header.origin, header.fingerprints
        return module

    @classmethod
    def load_from_checkpoint(  # type: ignore[override]
        cls,
        checkpoint_path: str | Path,
        map_location: torch.device | str | None = None,
        weights_only: bool | None = True,
        strict: bool | None = None,
        **settings: Any,
    ) -> Self:
        """Open a local checkpoint. Whatever `weights_only` says, nothing in the file is run.

        `settings` win over the saved hyperparameters. By default only the network's weights must match the file's,
        so a subclass may add layers beside it. With `strict` all must, and with `strict=False` none.
        """
        saved = CheckpointModel(path := Path(checkpoint_path), checkpoint := format.load(path))
        cls._require_own(saved)
        module = cls._with_hyperparameters(saved.config, checkpoint.get(cls.CHECKPOINT_HYPER_PARAMS_KEY, {}), settings)
        # Without a Trainer's state, since whatever training follows is a new run.
        module.on_load_checkpoint({name: each for name, each in checkpoint.items() if name != "schedule"})
        try:
            missing, unexpected = module.load_state_dict(checkpoint["state_dict"], strict=False)
        except RuntimeError as error:
            raise damaged(path) from error
        checked = () if strict is False else "" if strict else format.WEIGHTS_PREFIX
        if unmatched := [name for name in (*missing, *unexpected) if name.startswith(checked)]:
            raise CheckpointError(
                f"{path} and {cls.__name__} do not both have {', '.join(unmatched[:5])}. "
                "Pass strict=False to load the weights that they share."
            )
        return module.to(map_location or "cpu")

    @classmethod
    def _require_own(cls, saved: CheckpointModel) -> None:
        if saved.app is not cls.app:
            raise CheckpointError(f"{saved.path} is a {saved.app.name} model, which {cls.__name__} cannot open.")

    @classmethod
    def _with_hyperparameters(cls, config: Config, saved: Mapping[str, Any], given: Mapping[str, Any]) -> Self:
        parameters = signature(cls).parameters
        arguments = {name: saved[name] for name in parameters.keys() & saved.keys() - {"config"}} | dict(given)
        module = cls(*[config] * _takes_config(parameters.values(), arguments), **arguments)
        # The others do not go through `**training`, to which a subclass may add some of the same itself.
        chosen = {name: each for name, each in module.settings.to_dict().items() if each != getattr(Training, name)}
        restored = {name: saved[name] for name in (saved.keys() & Training.names()) - given.keys() - _RUN_LENGTH}
        module.settings = Training(**restored | chosen)
        module._save_hyperparameters()
        return module

    def _save_hyperparameters(self) -> None:
        """As plain values, which is all that a checkpoint may hold."""
        tuning = {"keep_labels": self.keep_labels, "freeze": list(self.frozen)}
        values = {"config": self._plain_config(), **tuning, **self.settings.to_dict()}
        # A frame with no caller, or Lightning would compare `values` with a subclass's arguments, such as an array.
        self.save_hyperparameters(values, frame=cast("GeneratorType[None]", (None for _ in ())).gi_frame)

    def _plain_config(self) -> dict[str, Any]:
        """Files go by their names alone, since a checkpoint holds no path."""
        return self.config.with_files(lambda path: Path(path).absolute().name).to_dict()


def _takes_config(parameters: Iterable[Parameter], given: Container[str]) -> bool:
    """A subclass may call its first parameter otherwise, or use it for something else."""
    first = next((each for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD), None)
    return first is not None and first.name not in given and (first.name == "config" or first.default is first.empty)
