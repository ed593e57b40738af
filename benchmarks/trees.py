"""The recursive layer beside plain recursion, which runs the same composition on one node at a time."""

import random
from collections.abc import Iterator
from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import linear

from benchmarks.measure import Row, timed_row
from rnnsuite.models import Recursive

TREES, LEAVES, SIZE = 32, 20, 128


def beside_recursion(seconds: float) -> Iterator[Row]:
    children: list[list[int]] = []
    rng = random.Random(0)

    def grown(leaves: int) -> int:
        left = rng.randrange(1, leaves) if leaves > 1 else 0
        children.append([grown(left), grown(leaves - left)] if left else [-1, -1])
        return len(children) - 1

    roots = [grown(LEAVES) for _ in range(TREES)]
    x = torch.randn(len(children), SIZE)
    for cell, name in {"srn": "recursive network", "lstm": "Tree-LSTM"}.items():
        layer = Recursive(SIZE, SIZE, cell)
        yield timed_row(
            f"{name}, {TREES} trees of {LEAVES} leaves, {SIZE} wide, forward and backward",
            partial(_by_levels, layer, x, torch.tensor(children), roots),
            "node by node",
            partial(_by_nodes, layer, x, children, roots),
            seconds,
        )


def _by_levels(layer: Recursive, x: Tensor, children: Tensor, roots: list[int]) -> None:
    layer(x, children)[roots].sum().backward()


def _by_nodes(layer: Recursive, x: Tensor, children: list[list[int]], roots: list[int]) -> None:
    w, u, b, v = (tensor.squeeze(0) for tensor in layer.chain.tensors())
    inputs, nothing = linear(x, w, b).split(1), torch.zeros(1, layer.state_size)

    def state(node: int) -> Tensor:
        if node < 0:
            return nothing
        return layer.compose(inputs[node], torch.stack([state(child) for child in children[node]], dim=1), u, v)

    torch.cat([state(root) for root in roots])[:, :SIZE].sum().backward()
