"""One layer as ONNX can hold it for any length: its own LSTM or GRU operator, or a loop over any other cell."""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import linear, pad

from rnnsuite.models.recurrent import plain
from rnnsuite.models.recurrent.weights import Weights

# Where ONNX's gates are among ours: it has i, o, f, g and z, r, g.
_GATE_ORDER = {"lstm": [0, 3, 1, 2], "gru": [1, 0, 2]}


def run(weights: Weights, x: Tensor, lengths: Tensor, start: Tensor | None) -> tuple[Tensor, Tensor]:
    """The same as `plain.run`."""
    start = weights.zero_state(x.shape[0]) if start is None else start
    if weights.cell.name not in _GATE_ORDER:
        return _looped(weights, x, lengths, start)
    n, order = weights.hidden_size, _GATE_ORDER[weights.cell.name]
    w, u, b, v = (tensor.detach() for tensor in weights.tensors())
    inner_bias = pad(v, (len(order) * n - int(v.shape[1]), 0))
    w, u, b, inner_bias = (
        torch.cat([each[:, gate * n : (gate + 1) * n] for gate in order], dim=1) for each in (w, u, b, inner_bias)
    )
    parts = [start[:, :, first : first + n].transpose(0, 1) for first in range(0, weights.cell.carried * n, n)]
    outputs, *finals = _Operator.apply(
        weights, x.transpose(0, 1), w, u, torch.cat([b, inner_bias], 1), lengths.int(), *parts
    )
    # For an item of no steps, ONNX Runtime gives zeros, not the state that it began with.
    final = torch.where(lengths[:, None, None] > 0, torch.cat(finals, dim=2).transpose(0, 1), start)
    return outputs.permute(2, 0, 1, 3).flatten(2), final


class _Operator(torch.autograd.Function):
    """Time comes first here: outputs are (time, directions, batch, hidden), and states (directions, batch, hidden)."""

    @staticmethod
    def forward(
        ctx: Any, weights: Weights, x: Tensor, w: Tensor, u: Tensor, b: Tensor, lengths: Tensor, *parts: Tensor
    ) -> tuple[Tensor, ...]:
        outputs, final = plain.run(weights, x.transpose(0, 1), lengths, torch.cat(parts, dim=2).transpose(0, 1))
        n = weights.hidden_size
        return outputs.unflatten(2, (-1, n)).permute(1, 2, 0, 3).clone(), *(
            each.clone() for each in final.transpose(0, 1).split(n, 2)
        )

    @staticmethod
    def symbolic(graph: Any, weights: Weights, *inputs: Any) -> Any:
        settings = {"linear_before_reset_i": 1} if weights.cell.name == "gru" else {}
        return graph.op(
            weights.cell.name.upper(),
            *inputs,
            outputs=1 + weights.cell.carried,
            hidden_size_i=weights.hidden_size,
            direction_s="forward" if len(weights.input) == 1 else "bidirectional",
            **settings,
        )


def _looped(weights: Weights, x: Tensor, lengths: Tensor, start: Tensor) -> tuple[Tensor, Tensor]:
    is_real = (torch.arange(x.shape[1])[:, None] < lengths).unsqueeze(2)  # (time, batch, 1)
    outputs, finals = [], []
    for backward, (w, u, b, v) in enumerate(zip(*weights.tensors(), strict=True)):
        flipped = [0] * backward
        wx, real = (each.flip(flipped) if backward else each for each in (linear(x.transpose(0, 1), w, b), is_real))
        states, final = _loop(weights.cell.update)(wx, real, start[:, backward], u, v)
        outputs.append((states.flip(flipped) if backward else states)[:, :, : weights.hidden_size])
        finals.append(final)
    return (torch.cat(outputs, dim=2) * is_real).transpose(0, 1), torch.stack(finals, dim=1)


@cache
def _loop(update: Callable[..., Tensor]) -> Callable[..., tuple[Tensor, Tensor]]:
    """Scripted, because a trace would unroll it to the one length that it saw."""

    def loop(wx: Tensor, real: Tensor, state: Tensor, u: Tensor, v: Tensor) -> tuple[Tensor, Tensor]:
        states = []
        for t in range(wx.shape[0]):
            state = torch.where(real[t], update(wx[t], state, u, v), state)
            states.append(state)
        return torch.stack(states), state

    return torch.jit.script(loop)
