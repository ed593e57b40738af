"""Dropout for sequences."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def dropped(x: Tensor, rate: float, shape: Sequence[int] | None = None) -> Tensor:
    """Dropout, by a mask of x's shape or of one that is broadcast to it.

    torch draws each random number on one core, which is slow, so here each one decides for four features.
    """
    shape = shape or x.shape
    if not x.is_cpu or torch.compiler.is_compiling():
        return x * F.dropout(x.new_ones(shape), rate)
    size = math.prod(shape)
    draws = torch.empty(-(-size // 4), dtype=torch.int64).random_(-(2**63), None).view(torch.int16)[:size].view(shape)
    return x * (draws >= int(rate * 2**16) - 2**15).to(x.dtype).div_(1 - rate)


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
    """Drops the same features at every step of an item (Gal and Ghahramani 2016). x: (batch, time, size)."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return x
        return dropped(x, self.rate, (len(x), 1, x.shape[2]))
