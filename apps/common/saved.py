"""From a checkpoint file to a working model, without Lightning."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn

from rnnsuite import apps
from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.config import Config
from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.apps.common.runner import TorchRunner, choose_device
from rnnsuite.checkpoints import format
from rnnsuite.checkpoints.format import Header
from rnnsuite.datamodules.codecs import Codecs
from rnnsuite.errors import CheckpointError, UsageError


@dataclass(frozen=True)
class SavedModel:
    path: Path
    header: Header
    app: App
    config: Config
    codecs: Codecs
    weights: dict[str, torch.Tensor]

    @classmethod
    def open(cls, path: Path) -> "SavedModel":
        return cls.of(format.load(path), path)

    @classmethod
    def of(cls, checkpoint: dict[str, Any], path: Path) -> "SavedModel":
        header = Header.of(checkpoint)
        try:
            app = apps.get(header.app)
            config, codecs = app.config.of(header.config), restore_codecs(app, header)
        except UsageError as error:
            raise CheckpointError(f"{path} needs a newer rnnsuite. {error}") from error
        except (AttributeError, KeyError, TypeError) as error:
            raise format.damaged(path) from error
        return cls(path, header, app, config, codecs, format.network_weights(checkpoint))

    def network(self) -> nn.Module:
        # Drawing initial weights must not move the caller's random numbers.
        with torch.random.fork_rng(devices=[]):
            network = self.config.build(self.codecs)
        try:
            network.load_state_dict(self.weights)
        except RuntimeError as error:
            raise format.damaged(self.path) from error
        return network

    def predictor(self, device: str = "cpu") -> Predictor[Any, Any]:
        network = self.network().to(choose_device(device)).eval()
        model = self.app.predictor_class()(TorchRunner(network), self.config, self.codecs)
        model.saved_as = self.path, self.header
        return model


def restore_codecs(app: App, header: Header) -> Codecs:
    types = app.predictor_class().codec_types
    return {name: types[name](**state) for name, state in header.codecs.items()}
