"""CTC's loss, and the output layer of a decoder together with its loss, where a CPU spends most of a step."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F


def ctc_nats(log_probs: Tensor, steps: Tensor, targets: Tensor, lengths: Tensor, zero_infinity: bool = False) -> Tensor:
    """log_probs: (batch, steps, symbols), with the blank first. targets: (batch, lengths) ids. Returns (batch,)."""
    # Apple's GPUs have no kernel for it.
    scores, targets, steps, lengths = (
        each.cpu() if each.is_mps else each for each in (log_probs, targets, steps, lengths)
    )
    nats = F.ctc_loss(scores.transpose(0, 1), targets, steps, lengths, reduction="none", zero_infinity=zero_infinity)
    return nats.to(log_probs.device)


def output_loss(features: Tensor, weight: Tensor, bias: Tensor, targets: Tensor, smoothing: float) -> Tensor:
    """The mean label-smoothed cross-entropy of `linear(features)`. features: (tokens, size). targets: (tokens,)."""
    if not _is_fused(features):
        return F.cross_entropy(F.linear(features, weight, bias), targets, label_smoothing=smoothing)
    of_target, of_all = output_nats(features, weight, bias, targets)
    return torch.lerp(of_target, of_all, smoothing).mean()


def output_nats(features: Tensor, weight: Tensor, bias: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """(tokens,) each: the nats of the target under `linear(features)`, and their mean over the whole vocabulary."""
    if _is_fused(features):
        return _OutputNats.apply(features, weight, bias, targets)
    nats = -F.linear(features, weight, bias).float().log_softmax(dim=1)
    return nats.gather(1, targets[:, None]).squeeze(1), nats.mean(dim=1)


def _is_fused(features: Tensor) -> bool:
    return features.is_cpu and not torch.is_autocast_enabled("cpu") and torch.is_grad_enabled()


class _OutputNats(torch.autograd.Function):
    """Turns the one (tokens, vocabulary) table into its own gradient, where autograd would fill five more."""

    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, bias: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        table = F.linear(features, weight, bias)
        torch.log_softmax(table, dim=1, out=table)
        nats = -table[torch.arange(len(table)), targets], -table.mean(dim=1)
        ctx.save_for_backward(features, weight, targets, table.exp_())
        return nats

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        """The logits' gradient is the probabilities less the target less a constant. No table is made of it."""
        features, weight, targets, probs = ctx.saved_tensors
        of_target, both, even = outer[0][:, None], (outer[0] + outer[1])[:, None], outer[1][:, None] / len(weight)
        for_features = probs @ weight * both - weight[targets] * of_target - even * weight.sum(dim=0)
        for_weight = torch.addmm(-(even.T @ features), probs.T, features * both)
        for_bias = (both.T @ probs)[0] - even.sum()
        for_weight.index_add_(0, targets, features * -of_target)
        return for_features, for_weight, for_bias.index_add_(0, targets, -outer[0]), None
