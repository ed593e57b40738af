"""Tables of vectors for tokens."""

import torch
from torch import Tensor, nn

# About the size that a learned embedding's entries grow to.
_VECTOR_SCALE = 0.4


def embedding(rows: int, size: int) -> nn.Embedding:
    """A table that starts small, so that a word seen twice holds more of what it learned than of noise."""
    return nn.Embedding.from_pretrained(torch.empty(rows, size).uniform_(-0.1, 0.1), freeze=False)


class WordVectors(nn.Module):
    """A fixed table, whose row 0 is zeros. A word's vector is the mean of its pieces'."""

    table: Tensor

    def __init__(self, rows: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.register_buffer("table", torch.zeros(rows, size))

    def forward(self, pieces: Tensor) -> Tensor:
        """pieces: (..., pieces) rows, padded with zeros. Returns (..., size)."""
        counts = (pieces > 0).sum(dim=-1, keepdim=True).clamp(min=1)
        return nn.functional.embedding(pieces, self.table).sum(dim=-2) * (_VECTOR_SCALE / counts)
