"""A label for every node of a tree, from the words below it."""

import torch
from torch import Tensor, nn

from rnnsuite.models.layers.embeddings import FeatureLayers, TextNetwork, width_of
from rnnsuite.models.layers.recursive import Recursive


class TreeClassifier(TextNetwork):
    """Each layer runs from the leaves up, and where it is `bidirectional`, then from the root down."""

    def __init__(
        self,
        features: FeatureLayers,
        labels: int,
        *,
        cell: str,
        hidden_size: int,
        layers: int,
        bidirectional: bool,
        dropout: float,
    ) -> None:
        super().__init__(features)
        self.dropout = nn.Dropout(dropout)
        width = hidden_size * (1 + bidirectional)
        sizes = [width_of(features), *[width] * (layers - 1)]
        self.encoder = nn.ModuleList(Recursive(size, hidden_size, cell) for size in sizes)
        self.descent = nn.ModuleList(Recursive(hidden_size, hidden_size, cell, arity=1) for _ in sizes * bidirectional)
        self.output = nn.Linear(width, labels)

    def forward(self, words: Tensor, children: Tensor, pieces: Tensor | None = None, **others: Tensor) -> Tensor:
        """children: (nodes, 2), as `Recursive` takes them. Returns (nodes, labels) log-probabilities.

        words: (leaves,) ids, in the order of the leaves' numbers. The other features have the same first axis.
        """
        read = torch.cat(self.embed(words=words, pieces=pieces, **others), dim=1)
        leaves = (children[:, 0] < 0).nonzero().squeeze(1)
        x = read.new_zeros(len(children), read.shape[1]).index_copy(0, leaves, self.dropout(read))
        for depth, ascent in enumerate(self.encoder):
            x = ascent(x, children)
            if self.descent:
                x = torch.cat([x, self.descent[depth](x.flip(0), _parents_backward(children)).flip(0)], dim=1)
            x = self.dropout(x)
        return self.output(x).float().log_softmax(dim=1)


def _parents_backward(children: Tensor) -> Tensor:
    """(nodes, 1): each node's parent, with the nodes numbered from the end, so that parents come first."""
    parents = children.new_full((len(children),), -1)
    nodes, sides = (children >= 0).nonzero(as_tuple=True)
    parents[children[nodes, sides]] = len(children) - 1 - nodes
    return parents.flip(0).unsqueeze(1)
