"""From a checkpoint file to a working model, without Lightning."""

import threading
from collections import Counter
from pathlib import Path
from typing import Any, Self

import torch
from torch import nn

from rnnsuite.apps.common.loading.base import StoredModel
from rnnsuite.apps.common.loading.torch_runner import TorchRunner, choose_device
from rnnsuite.checkpoints import format
from rnnsuite.checkpoints.header import Header, damaged

# Of two threads that build at once, the later would put back the random state that the earlier had drawn from.
_BUILDING = threading.RLock()


class CheckpointModel(StoredModel):
    def __init__(self, path: Path, checkpoint: dict[str, Any]) -> None:
        super().__init__(path, Header.of(checkpoint))
        self.weights = format.network_weights(checkpoint)

    @classmethod
    def open(cls, path: Path) -> Self:
        return cls(path, format.load(path))

    @property
    def parts(self) -> dict[str, int]:
        sizes: Counter[str] = Counter()
        for name, weight in self.weights.items():
            if "." in name:
                sizes[name.split(".")[0]] += weight.numel()
        return dict(sizes)

    def network(self) -> nn.Module:
        # Drawing initial weights must not move the caller's random numbers.
        with _BUILDING, torch.random.fork_rng(devices=[]):
            network = self.config.build(self.codecs)
        try:
            network.load_state_dict(self.weights)
        except RuntimeError as error:
            raise damaged(self.path) from error
        return network

    def runner(self, device: str) -> TorchRunner:
        return TorchRunner(self.network().to(choose_device(device)).eval())
