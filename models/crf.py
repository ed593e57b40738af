"""A linear-chain conditional random field (Lafferty, McCallum and Pereira 2001)."""

import numpy as np
import torch
from torch import Tensor, nn

from rnnsuite.errors import UsageError
from rnnsuite.models import chain
from rnnsuite.models.checks import check_shape, checked_lengths


class CRF(nn.Module):
    """Scores whole tag sequences. emissions: (batch, time, tags). lengths: (batch,). Padding is ignored.

    `allowed` holds three bool arrays: the tags that may start, the (from, to) moves, and the tags that may end.
    """

    def __init__(
        self, num_tags: int, allowed: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None
    ) -> None:
        super().__init__()
        self.num_tags = num_tags
        self.start = nn.Parameter(torch.zeros(num_tags))
        self.transitions = nn.Parameter(torch.zeros(num_tags, num_tags))
        self.end = nn.Parameter(torch.zeros(num_tags))
        for index, (name, scores) in enumerate(self.named_parameters()):
            mask = torch.ones_like(scores).bool() if allowed is None else torch.tensor(allowed[index]).bool()
            if mask.shape != scores.shape:
                raise UsageError(
                    f"The allowed {name} must have shape {tuple(scores.shape)}, not {tuple(mask.shape)}."
                )
            self.register_buffer(f"allowed_{name}", mask, persistent=False)

    def potentials(self) -> tuple[Tensor, Tensor, Tensor]:
        """The start, transition and end scores, with minus infinity for what is not allowed."""
        start, transitions, end = (
            torch.where(self.get_buffer(f"allowed_{name}"), getattr(self, name), -torch.inf)
            for name in ("start", "transitions", "end")
        )
        return start, transitions, end

    def forward(self, emissions: Tensor, tags: Tensor, lengths: Tensor) -> Tensor:
        """The negative log-likelihood of each item's tags (batch, time). Returns (batch,)."""
        lengths = self._checked(emissions, lengths)
        real = torch.arange(emissions.shape[1], device=emissions.device) < lengths[:, None]
        start, transitions, end = self.potentials()
        emissions, tags = (
            torch.where(real[..., None], emissions.to(start.dtype), 0),
            torch.where(real, tags, 0).long(),
        )
        gold = start[tags[:, 0]] + emissions.gather(2, tags[..., None]).sum((1, 2))
        gold = gold + torch.where(real[:, 1:], transitions[tags[:, :-1], tags[:, 1:]], 0).sum(1)
        gold = gold + end[tags.gather(1, lengths[:, None] - 1)[:, 0]]
        return self._log_partition(emissions, lengths) - gold

    def marginals(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """Each tag's probability at each step: (batch, time, tags), zero past each length."""
        lengths = self._checked(emissions, lengths)
        arrays = [each.detach().cpu().double().numpy() for each in (emissions, *self.potentials())]
        before, after = chain._forward_backward(arrays[0], lengths.cpu().numpy(), *arrays[1:])
        real = torch.arange(emissions.shape[1]) < lengths.cpu()[:, None]
        return torch.where(real[..., None], torch.from_numpy(before + after).softmax(2), 0).to(emissions)

    def decode(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """The likeliest tags: (batch, time), zero past each length."""
        lengths = self._checked(emissions, lengths)
        arrays = [each.detach().cpu().double().numpy() for each in (emissions, *self.potentials())]
        return torch.from_numpy(chain.viterbi(arrays[0], lengths.cpu().numpy(), *arrays[1:])).to(
            emissions.device
        )

    def _checked(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        check_shape("emissions", emissions, batch=None, time=None, num_tags=self.num_tags)
        return checked_lengths(lengths, *emissions.shape[:2]).to(emissions.device)

    def _log_partition(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        start, transitions, end = (scores.clamp(min=-1e30) for scores in self.potentials())
        total = start + emissions[:, 0]
        for t, emission in enumerate(emissions.unbind(1)[1:], 1):
            total = torch.where(
                lengths[:, None] > t, (total[..., None] + transitions).logsumexp(1) + emission, total
            )
        return (total + end).logsumexp(1)
