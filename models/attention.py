"""Scaled dot-product attention with several heads (Vaswani et al. 2017, section 3.2)."""

import math

import torch
from torch import Tensor, nn


class Attention(nn.Module):
    def __init__(self, size: int, heads: int = 4) -> None:
        super().__init__()
        self.heads = math.gcd(size, heads)
        self.query = nn.Linear(size, size)
        self.key_value = nn.Linear(size, 2 * size, bias=False)
        self.output = nn.Linear(size, size)

    def remember(self, states: Tensor) -> Tensor:
        """states: (batch, source, size). Returns their keys and values: (batch, 2, heads, source, size / heads)."""
        return self.key_value(states).unflatten(2, (2, self.heads, -1)).permute(0, 2, 3, 1, 4).contiguous()

    def forward(self, queries: Tensor, memory: Tensor, padding: Tensor) -> tuple[Tensor, Tensor]:
        """queries: (batch, queries, size). memory: from `remember`. padding: (batch, source), true where padded.

        Returns the contexts, shaped as the queries, and the weights: (batch, heads, queries, source).
        """
        keys, values = memory.unbind(1)
        queries = self.query(queries).unflatten(2, (self.heads, -1)).transpose(1, 2)
        scores = queries @ keys.transpose(2, 3) / math.sqrt(keys.shape[3])
        weights = scores.masked_fill(padding[:, None, None], -torch.inf).softmax(dim=3)
        return self.output((weights @ values).transpose(1, 2).flatten(2)), weights
