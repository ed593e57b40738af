"""What each cell computes, after chapter 6 of Xipeng Qiu's Neural Networks and Deep Learning.

Every update takes the same four tensors and returns the next state:

    wx     (batch, gates * hidden)    W x_t + b, the gates side by side
    state  (batch, carried * hidden)  h, followed by whatever else the cell carries
    u      (recurrent * hidden, hidden)
    v      (vectors * hidden,)        the peepholes, or the GRU's inner bias

The gates of `lstm` and `gru` are in torch's order. A cell with no `u` or `v` is given an empty one.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, sigmoid, tanh
from torch.nn.functional import linear, pad

DELAYS = 4  # a TDNN layer sees the present step and this many before it


def srn(wx: Tensor, h: Tensor, u: Tensor, v: Tensor) -> Tensor:
    return tanh(wx + linear(h, u))


def srn_logistic(wx: Tensor, h: Tensor, u: Tensor, v: Tensor) -> Tensor:
    return sigmoid(wx + linear(h, u))


def accumulator(wx: Tensor, h: Tensor, u: Tensor, v: Tensor) -> Tensor:
    return h + tanh(wx)


def residual(wx: Tensor, h: Tensor, u: Tensor, v: Tensor) -> Tensor:
    return h + tanh(wx + linear(h, u))


def lstm(wx: Tensor, state: Tensor, u: Tensor, v: Tensor) -> Tensor:
    h, c = state.chunk(2, dim=1)
    i, f, g, o = (wx + linear(h, u)).chunk(4, dim=1)
    c = sigmoid(f) * c + sigmoid(i) * tanh(g)
    return torch.cat([sigmoid(o) * tanh(c), c], dim=1)


def lstm_no_forget(wx: Tensor, state: Tensor, u: Tensor, v: Tensor) -> Tensor:
    h, c = state.chunk(2, dim=1)
    i, g, o = (wx + linear(h, u)).chunk(3, dim=1)
    c = c + sigmoid(i) * tanh(g)
    return torch.cat([sigmoid(o) * tanh(c), c], dim=1)


def lstm_coupled(wx: Tensor, state: Tensor, u: Tensor, v: Tensor) -> Tensor:
    h, c = state.chunk(2, dim=1)
    i, g, o = (wx + linear(h, u)).chunk(3, dim=1)
    c = c + sigmoid(i) * (tanh(g) - c)
    return torch.cat([sigmoid(o) * tanh(c), c], dim=1)


def lstm_peephole(wx: Tensor, state: Tensor, u: Tensor, v: Tensor) -> Tensor:
    h, c = state.chunk(2, dim=1)
    i, f, g, o = (wx + linear(h, u)).chunk(4, dim=1)
    v_i, v_f, v_o = v.chunk(3)
    c = sigmoid(f + v_f * c) * c + sigmoid(i + v_i * c) * tanh(g)
    return torch.cat([sigmoid(o + v_o * c) * tanh(c), c], dim=1)


def gru_classic(wx: Tensor, h: Tensor, u: Tensor, v: Tensor) -> Tensor:
    wx_rz, wx_g = wx.split(2 * h.shape[1], dim=1)
    u_rz, u_g = u.split(2 * h.shape[1])
    r, z = sigmoid(wx_rz + linear(h, u_rz)).chunk(2, dim=1)
    g = tanh(wx_g + linear(r * h, u_g))
    return g + z * (h - g)


def gru(wx: Tensor, h: Tensor, u: Tensor, v: Tensor) -> Tensor:
    wx_r, wx_z, wx_g = wx.chunk(3, dim=1)
    uh_r, uh_z, uh_g = linear(h, u).chunk(3, dim=1)
    g = tanh(wx_g + sigmoid(wx_r + uh_r) * (uh_g + v))
    return g + sigmoid(wx_z + uh_z) * (h - g)


def tdnn(wx: Tensor, state: Tensor, u: Tensor, v: Tensor) -> Tensor:
    """h_t = tanh(b + sum over k of W_k x_{t-k}). The state carries the sums begun for the coming steps."""
    n = u.shape[1]
    sums = wx + pad(state[:, n:], (0, n))
    return torch.cat([tanh(sums[:, :n]), sums[:, n:]], dim=1)


@dataclass(frozen=True)
class Cell:
    """An update, and the sizes of its tensors in multiples of the hidden size."""

    name: str
    update: Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]
    gates: int
    recurrent: int
    biases: int
    carried: int = 1
    vectors: int = 0
    forget_gate: int | None = None
    # Whether a gate scales the last block of U h, so that this has a gradient of its own, which is left in `saved`.
    scales_product: bool = False

    @property
    def saved(self) -> int:
        """What the compiled loop keeps of a step beside its gates: h, and for gated cells one more block."""
        return min(self.recurrent, 2)


CELL_BY_NAME = {
    cell.name: cell
    for cell in [
        Cell("srn", srn, gates=1, recurrent=1, biases=1),
        Cell("srn-logistic", srn_logistic, gates=1, recurrent=1, biases=1),
        Cell("linear", accumulator, gates=1, recurrent=0, biases=1),
        Cell("residual", residual, gates=1, recurrent=1, biases=1),
        Cell("lstm", lstm, gates=4, recurrent=4, biases=4, carried=2, forget_gate=1),
        Cell("lstm-no-forget", lstm_no_forget, gates=3, recurrent=3, biases=3, carried=2),
        Cell("lstm-coupled", lstm_coupled, gates=3, recurrent=3, biases=3, carried=2),
        Cell(
            "lstm-peephole",
            lstm_peephole,
            gates=4,
            recurrent=4,
            biases=4,
            carried=2,
            vectors=3,
            forget_gate=1,
        ),
        Cell("gru-classic", gru_classic, gates=3, recurrent=3, biases=3),
        Cell("gru", gru, gates=3, recurrent=3, biases=3, vectors=1, scales_product=True),
        Cell("tdnn", tdnn, gates=DELAYS + 1, recurrent=0, biases=1, carried=DELAYS + 1),
    ]
}
