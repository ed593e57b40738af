"""Message passing on a graph (Gilmer et al. 2017), and three networks that are instances of it.

h         (nodes, size)   the nodes' states
edges     (2, edges)      each edge's sender and receiver
features  (edges, size)   what the edges carry, or None
"""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.errors import UsageError
from rnnsuite.models.recurrent import Recurrent


class MessagePassing(nn.Module, ABC):
    """m_v = the sum over neighbours u of f(h_v, h_u, e_uv), and then h_v = g(h_v, m_v).

    Here f = a_uv * (W h_u) * (1 + e_uv). An instance chooses the weights a, and its `forward` is g.
    """

    # Whether a node also sends to itself, along an edge that carries zeros.
    loops = True

    def __init__(self, size: int, projects: bool = True) -> None:
        """A layer next to a linear one has no need of a W of its own, and learns better without."""
        super().__init__()
        self.send = nn.Linear(size, size, bias=False) if projects else nn.Identity()
        for weight in self.send.parameters():
            nn.init.xavier_uniform_(weight)

    @abstractmethod
    def weigh(self, sent: Tensor, edges: Tensor, features: Tensor | None) -> Tensor:
        """sent: (nodes, size), which is W h. Returns (edges, heads): each head weighs an equal part of a message."""

    def received(self, h: Tensor, edges: Tensor, features: Tensor | None) -> Tensor:
        """m: (nodes, size)."""
        if self.loops:
            edges = torch.cat([edges, torch.arange(len(h), device=h.device).expand(2, -1)], dim=1)
            features = None if features is None else F.pad(features, (0, 0, 0, len(h)))
        sent = self.send(h).to(h.dtype)
        weights = self.weigh(sent, edges, features)
        messages = sent.index_select(0, edges[0])
        if features is not None:
            messages = messages * (1 + features)
        messages = (messages.unflatten(1, (weights.shape[1], -1)) * weights.unsqueeze(2)).flatten(1)
        return scatter_sum(messages, edges[1], len(h))


class Gated(MessagePassing):
    """Messages are added up, and are the input of a recurrent cell (Li et al. 2016)."""

    loops = False

    def __init__(self, size: int, cell: str = "gru") -> None:
        super().__init__(size)
        self.cell = Recurrent(size, size, cell)

    def forward(self, h: Tensor, edges: Tensor, features: Tensor | None = None, steps: int = 1) -> Tensor:
        """`steps` rounds with the same weights."""
        state = self.cell.state_from(h)
        for _ in range(steps):
            h, state = self.cell.step(self.received(h, edges, features), state)
        return h

    def weigh(self, sent: Tensor, edges: Tensor, features: Tensor | None) -> Tensor:
        return sent.new_ones(edges.shape[1], 1)


class Convolution(MessagePassing):
    """GCN: a_uv = 1 / sqrt(d_u d_v), with d the degree (Kipf and Welling 2017, equation 2, before its ReLU)."""

    def __init__(self, size: int, projects: bool = True) -> None:
        super().__init__(size, projects)
        self.bias = nn.Parameter(torch.zeros(size))

    def weigh(self, sent: Tensor, edges: Tensor, features: Tensor | None) -> Tensor:
        scale = torch.bincount(edges[1], minlength=len(sent)).to(sent.dtype).rsqrt()
        return (scale[edges[0]] * scale[edges[1]]).unsqueeze(1)

    def forward(self, h: Tensor, edges: Tensor, features: Tensor | None = None) -> Tensor:
        return self.received(h, edges, features) + self.bias


class Attention(Convolution):
    """GAT: a is a softmax over each node's neighbours (Veličković et al. 2018, equations 3 and 5)."""

    def __init__(self, size: int, heads: int = 8, dropout: float = 0.0, projects: bool = True) -> None:
        super().__init__(size, projects)
        if size % heads:
            raise UsageError(f"hidden_size is shared by the {heads} heads, so it must be a multiple, not {size}.")
        # What a head looks for: in the sender, in the receiver, and on the edge.
        self.query = nn.Parameter(torch.empty(3, heads, size // heads).uniform_(-0.3, 0.3))
        self.dropout = nn.Dropout(dropout)

    def weigh(self, sent: Tensor, edges: Tensor, features: Tensor | None) -> Tensor:
        def asked(x: Tensor, role: int) -> Tensor:
            return (x.unflatten(1, self.query.shape[1:]) * self.query[role]).sum(dim=2)

        senders, receivers = edges
        scores = asked(sent, 0).index_select(0, senders) + asked(sent, 1).index_select(0, receivers)
        scores = F.leaky_relu(scores if features is None else scores + asked(features, 2), 0.2)
        weights = (scores - scatter_max(scores.detach(), receivers, len(sent))[receivers]).exp()
        return self.dropout(weights / scatter_sum(weights, receivers, len(sent)).index_select(0, receivers))


def scatter_sum(rows: Tensor, groups: Tensor, count: int) -> Tensor:
    """rows: (rows, size). groups: (rows,) numbers below `count`. Returns (count, size)."""
    return rows.new_zeros(count, rows.shape[1]).index_add(0, groups, rows)


def scatter_max(rows: Tensor, groups: Tensor, count: int) -> Tensor:
    """Like `scatter_sum`."""
    index = groups.unsqueeze(1).expand_as(rows)
    return rows.new_zeros(count, rows.shape[1]).scatter_reduce(0, index, rows, "amax", include_self=False)
