import random
from functools import cache

import pytest
import torch

from rnnsuite import UsageError
from rnnsuite.models import Recurrent, Recursive
from rnnsuite.models.cell_names import CELLS


def random_dag(nodes, arity, seed):
    """Nodes are shared at random, and any child may be missing."""
    rng = random.Random(seed)
    return torch.tensor(
        [[rng.randrange(-1, node) if rng.random() < 0.8 else -1 for _ in range(arity)] for node in range(nodes)]
    )


def by_the_equations(layer, x, children):
    """Socher's composition, or Tai's equations 9 to 14, by plain recursion."""
    n, w, b = layer.hidden_size, layer.chain.input[0], layer.chain.bias[0]
    u = torch.cat([layer.chain.hidden[0], layer.others.weight], dim=1)

    @cache
    def state(node):
        if node < 0:
            return x.new_zeros(n), x.new_zeros(n)
        hs, cs = zip(*map(state, children[node].tolist()), strict=True)
        sums = w @ x[node] + u @ torch.cat(hs) + b
        if layer.chain.cell.name == "srn":
            return sums.tanh(), None
        i, f, g, o = sums.split(n)
        forgets = [f, *layer.forget(torch.cat(hs)).split(n)]
        c = i.sigmoid() * g.tanh() + sum(each.sigmoid() * c for each, c in zip(forgets, cs, strict=True))
        return o.sigmoid() * c.tanh(), c

    return torch.stack([state(node)[0] for node in range(len(x))])


@pytest.mark.parametrize("cell", ["srn", "lstm"])
@pytest.mark.parametrize(("arity", "seed"), [(2, 0), (2, 1), (3, 2)])
def test_levels_give_the_states_and_gradients_of_recursion_on_a_dag(cell, arity, seed):
    torch.manual_seed(seed)
    layer, children = Recursive(3, 4, cell, arity).double(), random_dag(40, arity, seed)
    x, weights = torch.randn(40, 3, dtype=torch.float64, requires_grad=True), torch.randn(40, 4).double()
    ours, theirs = layer(x, children), by_the_equations(layer, x, children)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(
        *(torch.autograd.grad(each, [x, *layer.parameters()], weights) for each in (ours, theirs))
    )


@pytest.mark.parametrize("cell", CELLS)
def test_on_a_chain_it_is_the_cell_of_that_name(cell):
    torch.manual_seed(0)
    tree, chain, x = Recursive(3, 4, cell), Recurrent(3, 4, cell), torch.randn(9, 3)
    chain.layers[0].load_state_dict(tree.chain.state_dict())
    children = torch.tensor([[node - 1, -1] for node in range(9)])
    torch.testing.assert_close(tree(x, children), chain(x[None], torch.tensor([9]))[0][0])


@pytest.mark.parametrize("children", [[[1, -1], [0, -1]], [[0, -1], [-1, -1]], [[-1, -1], [-2, 0]]])
def test_a_cycle_or_a_child_that_is_no_node_is_refused(children):
    with pytest.raises(UsageError, match="earlier node"):
        Recursive(3, 4)(torch.zeros(2, 3), torch.tensor(children))
