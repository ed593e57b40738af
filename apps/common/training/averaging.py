"""Weight averaging, for networks that learn their data by heart long before a run ends."""

from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from torch import Tensor

_STEPS_BETWEEN_UPDATES = 4
# A step's weight in the average grows with the square of its number, so the last fifth of a run makes up half.
_RECENCY = 3


class PolyakAveraging(Callback):
    """Scores and saves a running average of the weights (Polyak and Juditsky 1992).

    The network holds the average from a validation until the next training step, so a checkpoint that
    anyone saves in between has the weights that were scored. The other set is kept here.
    """

    state_key = "Averaging"  # what checkpoints have always called it

    def __init__(self) -> None:
        self.other_weights: list[Tensor] = []
        self.network_is_averaged = False

    @torch.no_grad()
    def on_train_batch_start(self, trainer: Trainer, module: LightningModule, *_: object) -> None:
        if self.network_is_averaged:
            self._swap(module)
        updates, since = divmod(trainer.global_step, _STEPS_BETWEEN_UPDATES)
        if since or not updates:
            return
        if not self.other_weights:
            self.other_weights = [weight.clone() for weight in _trained(module)]
        torch._foreach_lerp_(self.other_weights, _trained(module), _RECENCY / (updates + _RECENCY - 1))

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        self.other_weights = [weight.to(module.device) for weight in self.other_weights]

    def on_validation_start(self, trainer: Trainer, module: LightningModule) -> None:
        if trainer.state.fn == "fit" and self.other_weights and not self.network_is_averaged:
            self._swap(module)

    def state_dict(self) -> dict[str, Any]:
        return {"waiting": self.other_weights, "network_is_averaged": self.network_is_averaged}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.other_weights, self.network_is_averaged = state["waiting"], state["network_is_averaged"]

    @torch.no_grad()
    def _swap(self, module: LightningModule) -> None:
        for weight, other in zip(_trained(module), self.other_weights, strict=True):
            held = weight.clone()
            weight.copy_(other)
            other.copy_(held)
        self.network_is_averaged = not self.network_is_averaged


def _trained(module: LightningModule) -> list[Tensor]:
    return [weight for weight in module.parameters() if weight.requires_grad]
