"""A mixture density over the pen's next offset (Graves 2013, equations 17 to 26)."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

# Without these bounds, training is spent on a precision that no reader sees, and not on spelling.
_LEAST_DEVIATION = 0.1
_MOST_CORRELATION = 0.98


class Mixture(NamedTuple):
    """Gaussians in the plane.

    log_weights, correlations: (..., components). means, deviations: (..., components, 2).
    """

    log_weights: Tensor
    means: Tensor
    deviations: Tensor
    correlations: Tensor

    def log_density(self, offsets: Tensor) -> Tensor:
        """offsets: (..., 2). Returns (...)."""
        x, y = ((offsets.unsqueeze(-2) - self.means) / self.deviations).unbind(-1)
        unshared = 1 - self.correlations.square()
        distance = x.square() + (y - self.correlations * x).square() / unshared
        log_area = math.log(2 * math.pi) + self.deviations.log().sum(-1) + unshared.log() / 2
        return torch.logsumexp(self.log_weights - distance / 2 - log_area, dim=-1)


class MixtureDensity(nn.Module):
    """Turns (..., input) states into a `Mixture`."""

    def __init__(self, input_size: int, components: int) -> None:
        super().__init__()
        self.linear = nn.Linear(input_size, 6 * components)

    def forward(self, states: Tensor) -> Mixture:
        # Half precision is too coarse for a narrow Gaussian.
        values = self.linear(states).float().unflatten(-1, (6, -1))
        weights, means, deviations, correlations = values.split([1, 2, 2, 1], dim=-2)
        return Mixture(
            weights.squeeze(-2).log_softmax(-1),
            means.transpose(-1, -2),
            F.softplus(deviations).transpose(-1, -2) + _LEAST_DEVIATION,
            correlations.squeeze(-2).tanh() * _MOST_CORRELATION,
        )
