"""One layer as ONNX can hold it for any length: its own LSTM or GRU operator, or a scan of any other cell."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import linear, pad

from rnnsuite.models.recurrent import torchscript
from rnnsuite.models.recurrent.weights import Weights

# Where ONNX's gates are among ours: it has i, o, f, g and z, r, g.
_GATE_ORDER = {"lstm": [0, 3, 1, 2], "gru": [1, 0, 2]}


def run(weights: Weights, x: Tensor, lengths: Tensor, start: Tensor | None) -> tuple[Tensor, Tensor]:
    """The same as `plain.run`, but only while `torch.onnx.export` is at work."""
    start = weights.zero_state(x.shape[0]) if start is None else start
    return (_by_operator if weights.cell.name in _GATE_ORDER else _scanned)(weights, x, lengths, start)


def _by_operator(weights: Weights, x: Tensor, lengths: Tensor, start: Tensor) -> tuple[Tensor, Tensor]:
    n, name, order = weights.hidden_size, weights.cell.name, _GATE_ORDER[weights.cell.name]
    w, u, b, v = (tensor.detach() for tensor in weights.tensors())
    inner_bias = pad(v, (len(order) * n - int(v.shape[1]), 0)) if name == "gru" else torch.zeros_like(b)
    w, u, b, inner_bias = (
        torch.cat([each[:, gate * n : (gate + 1) * n] for gate in order], dim=1) for each in (w, u, b, inner_bias)
    )
    parts = [start[:, :, first : first + n].transpose(0, 1) for first in range(0, weights.cell.carried * n, n)]
    operator = torchscript.Operator.apply if torch.jit.is_tracing() else _operator
    outputs, *finals = operator(weights, x.transpose(0, 1), w, u, torch.cat([b, inner_bias], 1), lengths.int(), *parts)
    # For an item of no steps, ONNX Runtime gives zeros, not the state that it began with.
    final = torch.where(lengths[:, None, None] > 0, torch.cat(finals, dim=2).transpose(0, 1), start)
    return outputs.permute(2, 0, 1, 3).flatten(2), final


def _operator(weights: Weights, *inputs: Tensor) -> Sequence[Tensor]:
    """It gives outputs (time, directions, batch, hidden), and each part of the state (directions, batch, hidden)."""
    x, _, _, _, _, *parts = inputs
    return torch.onnx.ops.symbolic_multi_out(
        weights.cell.name.upper(),
        inputs,
        torchscript.attributes(weights),
        dtypes=[x.dtype] * (1 + len(parts)),
        shapes=[(x.shape[0], *parts[0].shape), *(part.shape for part in parts)],
    )


def _scanned(weights: Weights, x: Tensor, lengths: Tensor, start: Tensor) -> tuple[Tensor, Tensor]:
    is_real = (torch.arange(x.shape[1])[:, None] < lengths).unsqueeze(2)  # (time, batch, 1)
    outputs, finals = [], []
    for backward, (w, u, b, v) in enumerate(zip(*weights.tensors(), strict=True)):
        steps = [each.flip(0) if backward else each for each in (linear(x.transpose(0, 1), w, b), is_real)]
        final, states = _scan(weights, start[:, backward].contiguous(), steps, u, v)
        outputs.append((states.flip(0) if backward else states)[:, :, : weights.hidden_size])
        finals.append(final)
    return (torch.cat(outputs, dim=2) * is_real).transpose(0, 1), torch.stack(finals, dim=1)


def _scan(weights: Weights, start: Tensor, steps: list[Tensor], u: Tensor, v: Tensor) -> tuple[Tensor, Tensor]:
    """The last state and all of them. A Python loop would be unrolled to the one length that was seen."""
    if torch.jit.is_tracing():
        return torchscript.scripted_loop(weights.cell.update)(*steps, start, u, v)[::-1]
    from torch._higher_order_ops.scan import scan_op

    def step(state: Tensor, wx: Tensor, real: Tensor, u: Tensor, v: Tensor) -> list[Tensor]:
        state = torch.where(real, weights.cell.update(wx, state, u, v), state)
        return [state, state.clone()]

    return scan_op(step, [start], steps, (u.clone(), v.clone()))
