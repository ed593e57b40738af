import pytest
import torch
from torch import nn
from torch.nn import functional as F

from rnnsuite.models.layers.message_passing import Attention, Convolution, Gated

NODES, SIZE = 7, 6
LAYERS = {"gated": lambda: Gated(SIZE), "gcn": lambda: Convolution(SIZE), "gat": lambda: Attention(SIZE, heads=2)}


@pytest.fixture
def graph():
    """`linked[v, u]` says that u sends to v, and `carried[v, u]` what the edge carries. Node 0 hears from nobody."""
    torch.manual_seed(0)
    linked = (torch.rand(NODES, NODES) < 0.4) & ~torch.eye(NODES, dtype=torch.bool)
    linked[0] = False
    carried = torch.randn(NODES, NODES, SIZE) * linked[..., None]
    return torch.randn(NODES, SIZE), linked, carried, linked.nonzero().T.flip(0), carried[linked]


def test_gcn_is_the_normalised_adjacency_matrix_times_the_features(graph):
    h, linked, _, edges, _ = graph
    layer, adjacency = Convolution(SIZE), linked + torch.eye(NODES)
    root = adjacency.sum(dim=1).rsqrt().diag()
    torch.testing.assert_close(layer(h, edges), root @ adjacency @ root @ h @ layer.send.weight.T + layer.bias)


def test_gat_is_a_masked_softmax_for_each_head(graph):
    h, linked, carried, edges, features = graph
    layer, heads = Attention(SIZE, heads=2), []
    for head, part in enumerate([slice(0, 3), slice(3, 6)]):
        sent, on_edge, (of_sender, of_receiver, of_edge) = (
            layer.send(h)[:, part],
            carried[..., part],
            layer.query[:, head],
        )
        scores = F.leaky_relu((sent @ of_sender)[None] + (sent @ of_receiver)[:, None] + on_edge @ of_edge, 0.2)
        weights = scores.masked_fill(~(linked | torch.eye(NODES, dtype=torch.bool)), -torch.inf).softmax(dim=1)
        heads.append((weights[..., None] * sent * (1 + on_edge)).sum(dim=1))
    torch.testing.assert_close(layer(h, edges, features), torch.cat(heads, dim=1))


def test_the_gated_network_is_torch_s_gru_cell_on_the_summed_messages(graph):
    h, linked, carried, edges, features = graph
    layer, cell = Gated(SIZE), nn.GRUCell(SIZE, SIZE)
    w, u, b, v = (tensor[0] for tensor in layer.cell.layers[0].tensors())
    cell.load_state_dict({"weight_ih": w, "weight_hh": u, "bias_ih": b, "bias_hh": F.pad(v, (2 * SIZE, 0))})
    expected = h
    for _ in range(3):
        expected = cell((linked[..., None] * layer.send(expected) * (1 + carried)).sum(dim=1), expected)
    torch.testing.assert_close(layer(h, edges, features, steps=3), expected)


@pytest.mark.parametrize("kind", LAYERS)
def test_renumbering_the_nodes_and_edges_changes_nothing(graph, kind):
    h, _, _, edges, features = graph
    layer, old_numbers, order = LAYERS[kind](), torch.randperm(NODES), torch.randperm(edges.shape[1])
    renumbered = layer(h[old_numbers], old_numbers.argsort()[edges[:, order]], features[order])
    torch.testing.assert_close(renumbered, layer(h, edges, features)[old_numbers])
