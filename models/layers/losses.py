"""The output layer of a decoder together with its loss, which is where a CPU spends most of a step."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F


def output_loss(features: Tensor, weight: Tensor, bias: Tensor, targets: Tensor, smoothing: float) -> Tensor:
    """The mean label-smoothed cross-entropy of `linear(features)`. features: (tokens, size). targets: (tokens,)."""
    if features.device.type != "cpu" or torch.is_autocast_enabled("cpu") or not torch.is_grad_enabled():
        return F.cross_entropy(F.linear(features, weight, bias), targets, label_smoothing=smoothing)
    return _OutputLoss.apply(features, weight, bias, targets, smoothing)


class _OutputLoss(torch.autograd.Function):
    """Turns the one (tokens, vocabulary) table into its own gradient, where autograd would fill five more."""

    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, bias: Tensor, targets: Tensor, smoothing: float) -> Tensor:
        table = F.linear(features, weight, bias)
        torch.log_softmax(table, dim=1, out=table)
        rows = torch.arange(len(table))
        loss = -(1 - smoothing) * table[rows, targets].mean() - smoothing * table.mean()
        table.exp_().sub_(smoothing / table.shape[1])
        table[rows, targets] -= 1 - smoothing
        ctx.save_for_backward(features, weight, table)
        return loss

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        features, weight, table = ctx.saved_tensors
        scale = outer[0] / len(table)
        return table @ weight * scale, table.T @ (features * scale), table.sum(dim=0) * scale, None, None
