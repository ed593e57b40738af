"""A text classifier: a recurrent network, and logistic regressions beside it."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.models.layers.dropout import LockedDropout
from rnnsuite.models.layers.embeddings import FeatureLayers, TextNetwork
from rnnsuite.models.layers.linear_paths import MeanRegression, NgramRegression
from rnnsuite.models.layers.padding import is_padding
from rnnsuite.models.precision import in_fp32
from rnnsuite.models.recurrent import Recurrent


class Classifier(TextNetwork):
    """`encoder` reads a token's `features` side by side. `pooling` is last, mean, max or attention.

    With `ngrams`, the size of their vocabulary, more paths lead to the labels: a regression over the text's n-grams,
    and one over the mean of any pretrained features. `mixture` weighs the logits of the paths.
    """

    temperature: Tensor
    thresholds: Tensor
    mixture: Tensor
    expected_mixture: Tensor

    def __init__(
        self, features: FeatureLayers, encoder: Recurrent, labels: int, pooling: str, dropout: float, ngrams: int = 0
    ) -> None:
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
        width = sum(layer.size for name in ("vectors", "pretrained") if (layer := features.get(name)))
        self.ngrams = NgramRegression(ngrams, labels) if ngrams else None
        self.mean = MeanRegression(width, labels) if ngrams and width else None
        if ngrams:
            # The second is what the first is drawn towards, where dev is too small to tell.
            for name in "mixture", "expected_mixture":
                self.register_buffer(name, self.default_mixture())

    def forward(
        self, words: Tensor, pairs: Tensor, lengths: Tensor, pieces: Tensor | None = None, **others: Tensor
    ) -> Tensor:
        """words, pairs: (batch, time) ids. lengths: (batch,), each at least 1. Returns (batch, labels) logits.

        The other arguments are those of the other features. Without `ngrams` and `tfidf`, as in training,
        the recurrent path answers alone.
        """
        paths = self.paths(words, pairs, lengths, pieces, **others)
        return self.mixture @ paths if "ngrams" in others else paths[:, 0]

    def paths(
        self, words: Tensor, pairs: Tensor, lengths: Tensor, pieces: Tensor | None = None, **others: Tensor
    ) -> Tensor:
        """(batch, paths, labels) logits, the recurrent path's first."""
        x = torch.cat(self.embed(words=words, pairs=pairs, pieces=pieces, **others), dim=2)
        states, _ = self.encoder(self.dropout(x), lengths)  # (batch, time, hidden)
        with in_fp32(states.device):  # Such narrow products gain less from bf16 than their setting up costs.
            paths = [self.output(self.dropout(self._pool(states, lengths).unsqueeze(1)).squeeze(1))]
        if self.ngrams and "ngrams" in others:
            paths.append(self.ngrams(others["ngrams"], others["tfidf"]))
            if self.mean:
                paths.append(self.mean(self.means(lengths, pieces, **others)))
        return torch.stack(paths, dim=1)

    def means(
        self, lengths: Tensor, pieces: Tensor | None = None, encoded: Tensor | None = None, **others: Tensor
    ) -> Tensor:
        """(batch, width): the direction of each pretrained feature's mean over the text."""
        features = (None if pieces is None else self.get_submodule("vectors")(pieces), encoded)
        real = [
            x.float().masked_fill(is_padding(lengths, x.shape[1]).unsqueeze(2), 0) for x in features if x is not None
        ]
        return torch.cat([F.normalize(x.sum(dim=1), dim=1) for x in real], dim=1)

    def default_mixture(self) -> Tensor:
        """The recurrent path learns its data by heart, so it counts for little, unless it stands on an encoder."""
        recurrent = 0.6 if "pretrained" in self._feature_names else 0.15
        return torch.tensor([recurrent, 0.6, 0.6] if self.mean else [recurrent, 1.0])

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
