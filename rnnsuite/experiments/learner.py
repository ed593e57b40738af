"""The small network that the experiments train."""

from collections.abc import Callable, Iterator
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.models import Recurrent
from rnnsuite.models.recurrent.weights import Weights
from rnnsuite.terminal import track

# A target of this value is not asked for.
UNASKED = -100


class StepClassifier(nn.Module):
    """One recurrent layer, and a class at each step."""

    def __init__(self, cell: str, inputs: int, hidden_size: int, classes: int) -> None:
        super().__init__()
        self.recurrent, self.output = Recurrent(inputs, hidden_size, cell), nn.Linear(hidden_size, classes)

    @property
    def weights(self) -> Weights:
        return cast(Weights, self.recurrent.layers[0])

    def forward(self, x: Tensor) -> Tensor:
        """x: (batch, time, inputs). Returns (batch, time, classes) logits."""
        return self.output(self.states(x))

    def states(self, x: Tensor) -> Tensor:
        return self.recurrent(x, torch.full((len(x),), x.shape[1]))[0]

    @torch.no_grad()
    def right(self, x: Tensor, targets: Tensor) -> float:
        """The percentage of items in which every asked step is right."""
        return 100 * ((self(x).argmax(dim=2) == targets) | (targets == UNASKED)).all(dim=1).float().mean().item()

    def learn(
        self, draw: Callable[[], tuple[Tensor, Tensor]], steps: int, optimizer: torch.optim.Optimizer, clip: float = 1.0
    ) -> Iterator[tuple[float, float]]:
        """Train on batches from `draw`, and give each step's loss and its gradient's norm before clipping."""
        for _ in track(range(steps), f"Training {self.recurrent.cell}"):
            x, targets = draw()
            loss = F.cross_entropy(self(x).flatten(0, 1), targets.flatten(), ignore_index=UNASKED)
            optimizer.zero_grad()
            loss.backward()
            norm = nn.utils.clip_grad_norm_(self.parameters(), clip)
            optimizer.step()
            yield loss.item(), norm.item()
