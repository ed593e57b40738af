"""The graph app's settings."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from rnnsuite.apps.common.config import Config, layers_option, size_option
from rnnsuite.models.cell_names import CELLS
from rnnsuite.settings import option

if TYPE_CHECKING:
    from rnnsuite.datamodules.codecs.graphs import GraphCodecs
    from rnnsuite.models.networks.graph_classifier import GraphClassifier


@dataclass(frozen=True, kw_only=True)
class GraphConfig(Config["GraphCodecs"]):
    kind: str | None = option(
        None, "how messages pass (default: gcn to label nodes, gated to label graphs)", choices=("gated", "gcn", "gat")
    )
    cell: str = option("gru", "the cell that updates a node in the gated network", choices=CELLS)
    hidden_size: int = size_option(64, "the size of a node's state")
    layers: int = layers_option(2, "rounds of messages, and so how many edges away a node can see")
    heads: int = option(8, "attention heads in gat", least=1, most=64)
    readout: str = option("sum", "how a graph's nodes are pooled into one vector", choices=("sum", "mean", "max"))
    dropout: float | None = option(
        None, "the share of features dropped in training (default: 0.6 for nodes, 0.1 for graphs)", least=0, below=1
    )
    penalty: float | None = option(
        None, "adds this times the squared weights to the loss (default: 0.0005 for nodes, 0 for graphs)", least=0
    )

    named_axes: ClassVar = {
        "nodes.weight": ("node_features",),
        "edges.weight": ("edge_features",),
        "edges.bias": (),
        "output.weight": ("labels",),
        "output.bias": ("labels",),
    }

    def build(self, codecs: "GraphCodecs") -> "GraphClassifier":
        from rnnsuite.models.layers.message_passing import Attention, Convolution, Gated, MessagePassing
        from rnnsuite.models.networks.graph_classifier import GraphClassifier, SparseLinear

        size, of_graphs = self.hidden_size, codecs["shape"].of_graphs
        dropout = (0.1 if of_graphs else 0.6) if self.dropout is None else self.dropout
        kind = self.kind or ("gated" if of_graphs else "gcn")
        # The first layer follows the linear one over the features, and the last one leads into the output.
        projecting = [0 < depth < self.layers - 1 for depth in range(self.layers)]
        layers: list[MessagePassing]
        if kind == "gated":
            layers = [Gated(size, self.cell)]
        elif kind == "gcn":
            layers = [Convolution(size, projects) for projects in projecting]
        else:
            layers = [Attention(size, self.heads, dropout, projects) for projects in projecting]
        # A node of a small graph often has one feature, its kind, which is too much to drop.
        nodes = SparseLinear(len(codecs["node_features"]), size, 0 if of_graphs else dropout)
        edges = SparseLinear(len(codecs["edge_features"]), size) if codecs["edge_features"] else None
        readout = self.readout if of_graphs else None
        return GraphClassifier(nodes, edges, layers, self.layers, readout, len(codecs["labels"]), dropout)
