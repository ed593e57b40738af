"""What a layer's gates do along an input. The kernels keep none of it, so it is worked out again here."""

import torch
from torch import Tensor, sigmoid
from torch.nn.functional import linear

from rnnsuite.models.recurrent.weights import Weights


@torch.no_grad()
def gate_readings(weights: Weights, x: Tensor) -> dict[str, Tensor]:
    """The forward direction of an LSTM or GRU over x (time, input): its gates, and then its state, by their names.

    Each is (time, hidden).
    """
    w, u, b, v = (tensor[0] for tensor in weights.tensors())
    name, wx = weights.cell.name, linear(x, w, b)
    states = [weights.zero_state(1)[:, 0]]
    for row in wx:
        states.append(weights.cell.update(row[None], states[-1], u, v))
    h, *c = torch.cat(states).split(weights.hidden_size, dim=1)
    sums = (wx + linear(h[:-1], u)).split(weights.hidden_size, dim=1)
    if name.startswith("gru"):
        return {"reset gate": sigmoid(sums[0]), "update gate": sigmoid(sums[1]), "state": h[1:]}
    v_i, v_f, v_o = v.chunk(3) if len(v) else (0, 0, 0)
    entering = sigmoid(sums[0] + v_i * c[0][:-1])
    if weights.cell.forget_gate is None:
        kept = 1 - entering if name == "lstm-coupled" else torch.ones_like(entering)
    else:
        kept = sigmoid(sums[1] + v_f * c[0][:-1])
    leaving = sigmoid(sums[-1] + v_o * c[0][1:])
    return {"input gate": entering, "forget gate": kept, "output gate": leaving, "state": c[0][1:]}
