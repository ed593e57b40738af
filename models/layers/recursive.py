"""Recursion over trees and DAGs: one composition, shared by all nodes, and run for a whole level at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn, sigmoid, tanh
from torch.nn.functional import linear

from rnnsuite.errors import UsageError
from rnnsuite.models.checks import check_cell, check_shape, check_sizes
from rnnsuite.models.recurrent.cells import CELL_BY_NAME
from rnnsuite.models.recurrent.weights import Weights


class Recursive(nn.Module):
    """A node's state is computed from its own input and its children's states.

    `srn` is the recursive network, h = tanh(W x + U [h_left; h_right] + b) (Socher et al. 2011), and `lstm` the
    N-ary Tree-LSTM, with a forget gate for each child (Tai et al. 2015, equations 9 to 14). Any other cell takes its
    first child as the step before, and the others as further input. On a chain, each is the cell of that name.
    """

    def __init__(self, input_size: int, hidden_size: int, cell: str = "lstm", arity: int = 2) -> None:
        super().__init__()
        check_cell(cell)
        check_sizes(input_size=input_size, hidden_size=hidden_size, arity=arity)
        self.input_size, self.hidden_size, self.arity = input_size, hidden_size, arity
        self.chain = Weights(CELL_BY_NAME[cell], input_size, hidden_size, directions=1)
        self.state_size = self.chain.cell.carried * hidden_size
        others = (arity - 1) * hidden_size
        self.others = nn.Linear(others, self.chain.cell.gates * hidden_size, bias=False) if others else None
        self.forget = nn.Linear(arity * hidden_size, others) if others and cell == "lstm" else None
        if self.forget:
            nn.init.ones_(self.forget.bias)

    def forward(self, x: Tensor, children: Tensor) -> Tensor:
        """x: (nodes, input). children: (nodes, arity) numbers of earlier nodes, with -1 for none.

        The nodes may form any number of trees, and a node may have several parents. Returns (nodes, hidden).
        """
        check_shape("x", x, nodes=None, input_size=self.input_size)
        check_shape("children", children, nodes=len(x), arity=self.arity)
        if not len(x):
            return x.new_zeros(0, self.hidden_size)
        order, levels = _schedule(children.cpu().numpy())
        w, u, b, v = (tensor.squeeze(0) for tensor in self.chain.tensors())

        def rows(indices: np.ndarray) -> Tensor:
            return torch.from_numpy(indices).to(x.device)

        inputs = linear(x.index_select(0, rows(order)), w, b).split([level.size for level in levels[1:]])
        # States go straight to the levels that need them. One shared table would cost autograd a copy a level.
        arrived: list[list[Tensor]] = [[] for _ in levels]
        state, hiddens = w.new_zeros(1, self.state_size), []
        for number, level in enumerate(levels):
            if number:
                below = torch.cat(arrived[number]).index_select(0, rows(level.slots))
                arrived[number].clear()
                state = self.compose(inputs[number - 1], below.view(level.size, self.arity, -1), u, v).to(w.dtype)
                hiddens.append(state[:, : self.hidden_size])
            parts = state.index_select(0, rows(level.sent)).split(level.counts) if level.counts else ()
            for receiver, part in zip(level.receivers, parts, strict=True):
                arrived[receiver].append(part)
        return torch.cat(hiddens).index_select(0, rows(np.argsort(order)))

    def compose(self, wx: Tensor, below: Tensor, u: Tensor, v: Tensor) -> Tensor:
        """wx, u and v are as for a cell. below: (nodes, arity, state) of the children. Returns (nodes, state)."""
        h = below[:, :, : self.hidden_size]
        if self.others:
            wx = wx + self.others(h[:, 1:].flatten(1))
        if not self.forget:
            return self.chain.cell.update(wx, below[:, 0], u, v)
        i, f, g, o = (wx + linear(h[:, 0], u)).chunk(4, dim=1)
        kept = sigmoid(torch.cat([f, self.forget(h.flatten(1))], dim=1)).view_as(h) * below[:, :, self.hidden_size :]
        c = kept.sum(dim=1) + sigmoid(i) * tanh(g)
        return torch.cat([sigmoid(o) * tanh(c), c], dim=1)


class _Level(NamedTuple):
    """The nodes of one height. Its rows `sent` go, `counts` at a time, to the levels `receivers`.

    What has arrived here, taken in the order `slots`, is each node's children in turn.
    """

    size: int
    sent: np.ndarray
    counts: list[int]
    receivers: list[int]
    slots: np.ndarray


def _schedule(children: np.ndarray) -> tuple[np.ndarray, Sequence[_Level]]:
    """The nodes by height, and the levels. Level 0 holds the one state of zeros that stands for a missing child."""
    nodes, arity = children.shape
    if children.dtype.kind != "i" or (children < -1).any() or (children >= np.arange(nodes)[:, None]).any():
        raise UsageError("Each of children must be the number of an earlier node, or -1. List children before parents.")
    found = [0] * (nodes + 1)  # The last entry is that of child -1.
    for node, own in enumerate(children.tolist()):
        found[node] = 1 + max([found[child] for child in own])
    heights = np.array(found)
    order, sizes = np.argsort(heights, kind="stable"), np.bincount(heights)
    rows = np.empty(nodes + 1, np.int64)
    rows[order] = np.arange(nodes + 1) - (sizes.cumsum() - sizes)[heights[order]]
    order = order[1:]

    # One entry for each child of each node, by the node's height.
    child, receiver = children[order].ravel(), heights[order].repeat(arity)
    sender = heights[child]
    leaving = np.split(np.argsort(sender, kind="stable"), np.bincount(sender, minlength=len(sizes)).cumsum()[:-1])
    arriving = [sender[:0], *np.split(sender, arity * sizes[1:].cumsum()[:-1])]
    levels = []
    for size, out, senders in zip(sizes.tolist(), leaving, arriving, strict=True):
        receivers, counts = np.unique(receiver[out], return_counts=True)
        slots = np.argsort(np.argsort(senders, kind="stable"))
        levels.append(_Level(size, rows[child[out]], counts.tolist(), receivers.tolist(), slots))
    return order, levels
