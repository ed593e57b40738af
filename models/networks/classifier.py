"""A text classifier: embedding, recurrent encoder, pooling, linear layer."""

import torch
from torch import Tensor, nn

from rnnsuite.models.layers.dropout import LockedDropout
from rnnsuite.models.layers.embeddings import WordVectors, embedding
from rnnsuite.models.layers.padding import is_padding
from rnnsuite.models.recurrent import Recurrent


class Classifier(nn.Module):
    """`encoder` reads a word, its pair and its vector side by side. `pooling` is last, mean, max or attention."""

    temperature: Tensor
    thresholds: Tensor

    def __init__(
        self,
        words: int,
        pairs: int,
        labels: int,
        pair_size: int,
        encoder: Recurrent,
        pooling: str,
        dropout: float,
        vectors: WordVectors | None = None,
    ) -> None:
        super().__init__()
        self.pooling = pooling
        word_size = encoder.input_size - pair_size - (vectors.size if vectors else 0)
        self.embedding = nn.ModuleDict({"words": embedding(words, word_size), "pairs": embedding(pairs, pair_size)})
        self.vectors = vectors
        self.dropout = LockedDropout(dropout)
        self.encoder = encoder
        if pooling == "attention":
            self.attention = nn.Linear(encoder.output_size, 1, bias=False)
        self.output = nn.Linear(encoder.output_size, labels)
        # Fitted on dev, not by gradient.
        self.register_buffer("temperature", torch.ones(()))
        self.register_buffer("thresholds", torch.full((labels,), 0.5))

    def forward(self, words: Tensor, pairs: Tensor, lengths: Tensor, pieces: Tensor | None = None) -> Tensor:
        """words, pairs: (batch, time) ids. lengths: (batch,), each at least 1. Returns (batch, labels) logits.

        pieces: (batch, time, pieces) rows of the `vectors`, where there are any.
        """
        features = [self.embedding["words"](words), self.embedding["pairs"](pairs)]
        if self.vectors:
            features.append(self.vectors(pieces))
        states, _ = self.encoder(self.dropout(torch.cat(features, dim=2)), lengths)  # (batch, time, hidden)
        return self.output(self.dropout(self._pool(states, lengths).unsqueeze(1)).squeeze(1))

    def calibration(self) -> tuple[Tensor, Tensor]:
        return self.temperature, self.thresholds

    def _pool(self, states: Tensor, lengths: Tensor) -> Tensor:
        if self.pooling == "last":
            return self.encoder.summary(states, lengths)
        if self.pooling == "mean":
            return states.sum(dim=1) / lengths.unsqueeze(1)
        padding = is_padding(lengths, states.shape[1]).unsqueeze(2)
        if self.pooling == "max":
            # Padded steps hold zeros, which would beat negative states.
            return states.masked_fill(padding, -torch.inf).max(dim=1).values
        weights = self.attention(states).masked_fill(padding, -torch.inf).softmax(dim=1)
        return (weights * states).sum(dim=1)
