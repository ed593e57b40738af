"""The classifier's two logistic regressions. A solver fits them, so their weights are buffers."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.models.checks import is_exporting


class Regression(nn.Module):
    table: Tensor
    bias: Tensor

    def __init__(self, features: int, labels: int) -> None:
        super().__init__()
        self.register_buffer("table", torch.zeros(features, labels))
        self.register_buffer("bias", torch.zeros(labels))


class NgramRegression(Regression):
    def forward(self, ngrams: Tensor, tfidf: Tensor) -> Tensor:
        """ngrams: (batch, n) rows. tfidf: (batch, n) their values, zero for padding. Returns (batch, labels)."""
        if is_exporting():  # The bag would become a loop.
            return (tfidf.unsqueeze(1) @ F.embedding(ngrams, self.table)).squeeze(1) + self.bias
        return F.embedding_bag(ngrams, self.table, per_sample_weights=tfidf, mode="sum") + self.bias


class MeanRegression(Regression):
    """Over the mean of a text's pretrained vectors."""

    centre: Tensor

    def __init__(self, features: int, labels: int) -> None:
        super().__init__(features, labels)
        self.register_buffer("centre", torch.zeros(features))

    def forward(self, means: Tensor) -> Tensor:
        """means: (batch, features). Returns (batch, labels)."""
        return self.centred(means) @ self.table + self.bias

    def centred(self, means: Tensor) -> Tensor:
        """What all texts have in common is most of such a mean, and says nothing."""
        return F.normalize(means - self.centre, dim=1)
