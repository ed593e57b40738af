"""A text classifier: embedding, recurrent encoder, pooling, linear layer."""

import torch
from torch import Tensor, nn

from rnnsuite.models.layers.dropout import LockedDropout
from rnnsuite.models.layers.embeddings import FeatureLayers, TextNetwork
from rnnsuite.models.layers.padding import is_padding
from rnnsuite.models.recurrent import Recurrent


class Classifier(TextNetwork):
    """`encoder` reads a token's `features` side by side. `pooling` is last, mean, max or attention."""

    temperature: Tensor
    thresholds: Tensor

    def __init__(self, features: FeatureLayers, encoder: Recurrent, labels: int, pooling: str, dropout: float) -> None:
        super().__init__(features)
        self.pooling = pooling
        self.dropout = LockedDropout(dropout)
        self.encoder = encoder
        if pooling == "attention":
            self.attention = nn.Linear(encoder.output_size, 1, bias=False)
        self.output = nn.Linear(encoder.output_size, labels)
        # Fitted on dev, not by gradient.
        self.register_buffer("temperature", torch.ones(()))
        self.register_buffer("thresholds", torch.full((labels,), 0.5))

    def forward(
        self, words: Tensor, pairs: Tensor, lengths: Tensor, pieces: Tensor | None = None, **others: Tensor
    ) -> Tensor:
        """words, pairs: (batch, time) ids. lengths: (batch,), each at least 1. Returns (batch, labels) logits.

        The other arguments are those of the other features.
        """
        x = torch.cat(self.embed(words=words, pairs=pairs, pieces=pieces, **others), dim=2)
        states, _ = self.encoder(self.dropout(x), lengths)  # (batch, time, hidden)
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
