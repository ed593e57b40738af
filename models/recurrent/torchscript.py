"""What `traced.py` needs in a program that still calls `torch.onnx.export` with `dynamo=False`."""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor

from rnnsuite.models.recurrent import plain
from rnnsuite.models.recurrent.weights import Weights


def attributes(weights: Weights) -> dict[str, Any]:
    """Of ONNX's LSTM or GRU operator, for either exporter."""
    direction = "forward" if len(weights.input) == 1 else "bidirectional"
    of_gru = {"linear_before_reset": 1} if weights.cell.name == "gru" else {}
    return {"hidden_size": weights.hidden_size, "direction": direction, **of_gru}


class Operator(torch.autograd.Function):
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
        typed = {f"{name}_{'s' if isinstance(each, str) else 'i'}": each for name, each in attributes(weights).items()}
        return graph.op(weights.cell.name.upper(), *inputs, outputs=1 + weights.cell.carried, **typed)


@cache
def scripted_loop(update: Callable[..., Tensor]) -> Callable[..., tuple[Tensor, Tensor]]:
    """Scripted, because a trace would unroll it to the one length that it saw."""

    def loop(wx: Tensor, real: Tensor, state: Tensor, u: Tensor, v: Tensor) -> tuple[Tensor, Tensor]:
        states = []
        for t in range(wx.shape[0]):
            state = torch.where(real[t], update(wx[t], state, u, v), state)
            states.append(state)
        return torch.stack(states), state

    return torch.jit.script(loop)
