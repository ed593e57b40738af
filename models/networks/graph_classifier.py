"""A label for each node of a graph, or for whole graphs."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.models.layers.message_passing import Gated, MessagePassing, scatter_max, scatter_sum


class SparseLinear(nn.Module):
    """A linear layer over the features that are present, which for words or categories are few of all."""

    def __init__(self, features: int, size: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(features, size)))
        self.bias = nn.Parameter(torch.zeros(size))
        self.dropout = nn.Dropout(dropout)

    def forward(self, names: Tensor, values: Tensor, counts: Tensor) -> Tensor:
        """counts: (items,), each item's share of the rows `names` and their `values`. Returns (items, size)."""
        starts = counts.cumsum(0) - counts
        if not len(self.weight):  # The sum gives even this weight the gradient that DDP waits for.
            return self.bias.expand(len(counts), -1) + self.weight.sum()
        return self.bias + F.embedding_bag(
            names, self.weight, starts, mode="sum", per_sample_weights=self.dropout(values)
        )


class GraphClassifier(nn.Module):
    """`readout` joins a graph's nodes, by sum, mean or max. With None, each node gets a label."""

    def __init__(
        self,
        nodes: SparseLinear,
        edges: SparseLinear | None,
        layers: list[MessagePassing],
        steps: int,
        readout: str | None,
        labels: int,
        dropout: float,
    ) -> None:
        super().__init__()
        size = nodes.weight.shape[1]
        self.nodes, self.edges, self.encoder = nodes, edges, nn.ModuleList(layers)
        self.steps, self.readout, self.dropout = steps, readout, nn.Dropout(dropout)
        self.head = nn.Sequential(nn.Linear(size, size), nn.ReLU()) if readout else None
        self.output = nn.Linear(size, labels)

    def forward(self, edges: Tensor, sizes: Tensor, **features: Tensor) -> Tensor:
        """Several graphs of `sizes` nodes, numbered on. Returns log-probabilities: (nodes or graphs, labels).

        edges: (edges, 2). `features` are the arguments of `SparseLinear`, as node_names, edge_names and so on.
        """

        def read(part: nn.Module, kind: str) -> Tensor:
            return part(*(features[f"{kind}_{name}"] for name in ("names", "values", "counts")))

        h, carried = read(self.nodes, "node"), read(self.edges, "edge") if self.edges else None
        for depth, layer in enumerate(self.encoder):
            if isinstance(layer, Gated):
                h = layer(h, edges.T, carried, self.steps)
            else:
                h = layer(self.dropout(F.elu(h)) if depth else h, edges.T, carried)
        if self.head:
            graphs = torch.repeat_interleave(sizes)
            h = (scatter_max if self.readout == "max" else scatter_sum)(F.elu(h), graphs, len(sizes))
            h = self.dropout(self.head(h / sizes.unsqueeze(1) if self.readout == "mean" else h))
        return self.output(h).float().log_softmax(dim=1)
