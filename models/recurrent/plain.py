"""One layer in ordinary torch operations: the definition that the faster kernels must equal."""

import torch
from torch import Tensor
from torch.nn.functional import linear

from rnnsuite.models.recurrent.weights import Weights


def run(weights: Weights, x: Tensor, lengths: Tensor, start: Tensor | None) -> tuple[Tensor, Tensor]:
    """x: (batch, time, input). lengths: (batch,). start: (batch, directions, state), None for zeros.

    Returns the outputs (batch, time, directions * hidden) and the final state, shaped as `start`.
    """
    is_real = (torch.arange(x.shape[1], device=x.device) < lengths.to(x.device)[:, None]).unsqueeze(-1)
    x = torch.where(is_real, x, 0)  # not a product, which would let a NaN in the padding through
    start = weights.zero_state(len(x)) if start is None else start
    outputs, finals = [], []
    for backward, (w, u, b, v) in enumerate(zip(*weights.tensors(), strict=True)):
        order = -1 if backward else 1
        steps = list(zip(linear(x, w, b).unbind(1), is_real.unbind(1), strict=True))
        state, hiddens = start[:, backward], []
        for wx, real in steps[::order]:
            state = torch.where(real, weights.cell.update(wx, state, u, v), state)
            hiddens.append(state[:, : weights.hidden_size])
        outputs.append(torch.stack(hiddens[::order], dim=1))
        finals.append(state)
    return torch.where(is_real, torch.cat(outputs, dim=2), 0), torch.stack(finals, dim=1)
