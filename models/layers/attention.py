"""Scaled dot-product attention with several heads (Vaswani et al. 2017, section 3.2)."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.models.layers.linear import Linear


class Attention(nn.Module):
    def __init__(self, size: int, heads: int = 4) -> None:
        super().__init__()
        self.heads = math.gcd(size, heads)
        self.query = Linear(size, size)
        self.key_value = Linear(size, 2 * size, bias=False)
        self.output = Linear(size, size)

    def remember(self, states: Tensor) -> Tensor:
        """states: (batch, source, size). Returns their keys and values: (batch, 2, heads, source, size / heads)."""
        return self.key_value(states).unflatten(2, (2, self.heads, -1)).permute(0, 2, 3, 1, 4).contiguous()

    def forward(self, queries: Tensor, memory: Tensor, padding: Tensor, bias: Tensor | None = None) -> Tensor:
        """queries: (batch, queries, size). memory: from `remember`. padding: (batch, source), true where padded.

        `bias` (batch, heads, queries, source) is added to the scores.
        Returns the contexts, shaped as the queries. Torch's kernel keeps memory linear in the lengths.
        """
        keys, values = memory.unbind(1)
        mask = ~padding[:, None, None] if bias is None else bias.masked_fill(padding[:, None, None], -torch.inf)
        contexts = F.scaled_dot_product_attention(self._heads(queries), keys, values, mask)
        return self.output(contexts.transpose(1, 2).flatten(2))

    def weights(self, queries: Tensor, memory: Tensor, padding: Tensor, bias: Tensor | None = None) -> Tensor:
        """What `forward` weighs the values by: (batch, heads, queries, source)."""
        scores = self._heads(queries) @ memory[:, 0].transpose(2, 3) / math.sqrt(memory.shape[-1])
        scores = scores if bias is None else scores + bias
        return scores.masked_fill(padding[:, None, None], -torch.inf).softmax(dim=3)

    def _heads(self, queries: Tensor) -> Tensor:
        return self.query(queries).unflatten(2, (self.heads, -1)).transpose(1, 2)
