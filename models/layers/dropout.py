"""Dropout for sequences."""

import torch
from torch import Tensor, nn


class WordDropout(nn.Module):
    """Drops all the features of some steps. x: (batch, time, size)."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return x
        return x * (torch.rand(*x.shape[:2], 1, device=x.device) >= self.rate)


class LockedDropout(nn.Module):
    """Drops the same features at every step of an item (Gal and Ghahramani 2016). x: (batch, time, size).

    It also draws far fewer random numbers than plain dropout, which is slow on a CPU.
    """

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return x
        kept = torch.rand(len(x), 1, x.shape[2], device=x.device) >= self.rate
        return x * (kept.to(x.dtype) / (1 - self.rate))
