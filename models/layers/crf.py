"""A linear-chain conditional random field (Lafferty, McCallum and Pereira 2001)."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from rnnsuite.errors import UsageError
from rnnsuite.models.checks import check_shape, check_sizes, checked_lengths
from rnnsuite.models.search import chain


class CRF(nn.Module):
    """Scores whole sequences of tags. emissions: (batch, time, tags). lengths: (batch,). Padding is ignored.

    `allowed` holds three bool arrays: the tags that may start, the (from, to) moves, the tags that may end.
    The sums run on the CPU in float64, wherever the tensors lie: each step is too small to pay on a GPU.
    """

    allowed_start: Tensor
    allowed_transitions: Tensor
    allowed_end: Tensor

    def __init__(self, num_tags: int, allowed: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None) -> None:
        super().__init__()
        check_sizes(num_tags=num_tags)
        if allowed is not None and len(allowed) != 3:
            raise UsageError("allowed must hold three arrays: for the start, the transitions and the end.")
        self.num_tags = num_tags
        self.start = nn.Parameter(torch.zeros(num_tags))
        self.transitions = nn.Parameter(torch.zeros(num_tags, num_tags))
        self.end = nn.Parameter(torch.zeros(num_tags))
        for index, (name, scores) in enumerate(self.named_parameters()):
            mask = np.ones(scores.shape, bool) if allowed is None else np.asarray(allowed[index], bool)
            if mask.shape != scores.shape:
                raise UsageError(f"The allowed {name} must have shape {tuple(scores.shape)}, not {mask.shape}.")
            self.register_buffer(f"allowed_{name}", torch.from_numpy(mask.copy()), persistent=False)

    def potentials(self) -> tuple[Tensor, Tensor, Tensor]:
        """The start, transition and end scores, with minus infinity for what is not allowed."""
        return (
            self.start.where(self.allowed_start, -torch.inf),
            self.transitions.where(self.allowed_transitions, -torch.inf),
            self.end.where(self.allowed_end, -torch.inf),
        )

    def forward(self, emissions: Tensor, tags: Tensor, lengths: Tensor) -> Tensor:
        """The negative log-likelihood (batch,) of `tags` (batch, time): infinite if they are not allowed."""
        arrays = self._arrays(emissions, lengths)
        check_shape("tags", tags, batch=len(emissions), time=emissions.shape[1])
        if tags.is_floating_point():
            raise UsageError(f"tags must be integers, not {tags.dtype}.")
        tag_array = np.array(tags.numpy(force=True), np.int64, order="C")
        return _Loss.apply(chain.Chains.of(*arrays), tag_array, emissions, self.start, self.transitions, self.end)

    def decode(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """The likeliest tags: (batch, time), zero past each length."""
        return torch.from_numpy(chain.viterbi(*self._arrays(emissions, lengths))).to(emissions.device)

    def marginals(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """Each tag's probability at each step: (batch, time, tags), zero past each length. No gradient."""
        _, probabilities, _ = chain.expectations(chain.Chains.of(*self._arrays(emissions, lengths)))
        return torch.from_numpy(probabilities).to(self.start)

    def _arrays(self, emissions: Tensor, lengths: Tensor) -> list[np.ndarray]:
        """The arguments of the functions in `chain`."""
        check_shape("emissions", emissions, batch=None, time=None, num_tags=self.num_tags)
        lengths = checked_lengths(lengths, *emissions.shape[:2])
        scores = self.start, self.transitions, self.end
        masks = self.allowed_start, self.allowed_transitions, self.allowed_end
        potentials = (np.where(_array(mask), _array(each), -np.inf) for mask, each in zip(masks, scores, strict=True))
        return [_array(emissions), lengths.numpy(), *potentials]


def _array(tensor: Tensor) -> np.ndarray:
    return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy(force=True)


class _Loss(torch.autograd.Function):
    """The gradient for a score is how often the model expects to use it, less how often the tags do."""

    @staticmethod
    def forward(ctx: Any, chains: chain.Chains, tags: np.ndarray, emissions: Tensor, *scores: Tensor) -> Tensor:
        loss, ctx.marginals, ctx.moves = _loss_and_counts(chains, tags)
        ctx.chains, ctx.tags = chains, tags
        return torch.from_numpy(loss).to(scores[0])

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_loss: Tensor) -> tuple[Tensor | None, ...]:
        from rnnsuite.models.search import chain_kernels

        chains, weights = ctx.chains, _array(d_loss).astype(np.float64)
        emissions, start, transitions, end = (np.zeros(each.shape) for each in (chains.emissions, *chains[2:]))
        chain_kernels.weigh(weights, chains.lengths, ctx.marginals, emissions, start, end)
        # The moves were counted over all items, as a sum or a mean needs them. Each item's could take gigabytes.
        for weight in (distinct := np.unique(weights)):
            items = np.flatnonzero(weights == weight)
            moves = ctx.moves if len(distinct) == 1 else _loss_and_counts(chains.only(items), ctx.tags[items])[2]
            transitions += weight * moves
        gradients = emissions, start, transitions, end
        return None, None, *(torch.from_numpy(each).to(d_loss.dtype).to(d_loss.device) for each in gradients)


def _loss_and_counts(chains: chain.Chains, tags: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    from rnnsuite.models.search import chain_kernels

    found = chain.expectations(chains)
    if not chain_kernels.subtract_tags(*chains, tags, *found):
        raise UsageError(f"Each tag within its item's length must be from 0 to {len(chains.start) - 1}.")
    return found
