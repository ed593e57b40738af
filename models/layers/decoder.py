"""The recurrent decoder that writes translations and captions."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.models.layers.attention import Attention
from rnnsuite.models.layers.dropout import LockedDropout, WordDropout
from rnnsuite.models.layers.linear import linear
from rnnsuite.models.layers.losses import output_loss
from rnnsuite.models.layers.padding import is_padding
from rnnsuite.models.recurrent import Recurrent

# A vocabulary lists its commonest tokens first.
_COMMON_TOKENS = 1200


class TiedEmbedding(nn.Module):
    """One table that both reads and scores tokens (Press and Wolf 2017)."""

    def __init__(self, tokens: int, size: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(tokens, size) * size**-0.5 / 2)
        self.bias = nn.Parameter(torch.zeros(tokens))

    def forward(self, tokens: Tensor) -> Tensor:
        return F.embedding(tokens, self.weight) * self.weight.shape[1] ** 0.5

    def logits(self, features: Tensor) -> Tensor:
        return linear(features, self.weight, self.bias)

    def loss(
        self, features: Tensor, expected: Tensor, lengths: Tensor, smoothing: float = 0.0, rare_share: float = 1.0
    ) -> Tensor:
        """features: (batch, time, size). expected: (batch, time) ids. Returns the mean loss of a token."""
        real = (~is_padding(lengths, features.shape[1])).flatten().nonzero().squeeze(1)
        features, expected = features.flatten(0, 1).index_select(0, real), expected.flatten()[real]
        return output_loss(features, *self.sampled(expected, rare_share), smoothing)

    def sampled(self, expected: Tensor, rare_share: float) -> tuple[Tensor, Tensor, Tensor]:
        """The weight and bias of the rows that a training step scores, and which of them are `expected` (tokens,).

        Of the rare tokens that are not expected, a random `rare_share` stands for all in the softmax's sum
        (Jean et al. 2015). Scoring them is most of the work of a model with many words.
        """
        if rare_share == 1 or len(self.bias) <= _COMMON_TOKENS:
            return self.weight, self.bias, expected
        probs = torch.full_like(self.bias, rare_share)
        probs[:_COMMON_TOKENS] = probs[expected] = 1
        rows = (torch.rand_like(probs) < probs).nonzero().squeeze(1)
        weight, bias = self.weight.index_select(0, rows), (self.bias - probs.log()).index_select(0, rows)
        return weight, bias, torch.searchsorted(rows, expected)

    def surprise(self, features: Tensor, expected: Tensor) -> Tensor:
        """(batch, time) nats of each expected token."""
        return -self.logits(features).log_softmax(dim=2).gather(2, expected.unsqueeze(2)).squeeze(2)


class Decoder(nn.Module):
    """Recurrent layers, attention, recurrent layers; each adds to its input and is followed by a layer norm.

    Unlike Bahdanau et al. (2015), no context is fed back into the lower layers, so training runs each
    layer over the whole target at once. Without attention, every step sees one summary of the source,
    as in Cho et al. (2014).
    """

    def __init__(
        self, tokens: int, size: int, cell: str, layers: int, attention: bool, dropout: float, word_dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.embedding = TiedEmbedding(tokens, size)
        self.dropout = LockedDropout(dropout)
        self.word_dropout = WordDropout(word_dropout)
        self.bridge = nn.Linear(size, size)
        self.lower = Recurrent(size, size, cell, layers, dropout=dropout)
        self.attention = Attention(size) if attention else None
        self.upper = Recurrent(size, size, cell, layers, dropout=dropout)
        self.norms = nn.ModuleList(nn.LayerNorm(size) for _ in range(3))

    def start(self, states: Tensor, lengths: Tensor, summary: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """states: (batch, source, size). summary: (batch, size). Returns the memory, its padding and the state."""
        memory = self.attention.remember(states) if self.attention else summary.unsqueeze(1)
        lower = self.lower.state_from(self.bridge(summary).tanh())
        return memory, is_padding(lengths, states.shape[1]), torch.cat([lower, torch.zeros_like(lower)], dim=1)

    def forward(
        self,
        tokens: Tensor,
        lengths: Tensor,
        memory: Tensor,
        padding: Tensor,
        state: Tensor,
        bias: Tensor | None = None,
    ) -> Tensor:
        """Read whole targets: (batch, time) ids. `bias` is the attention's. Returns (batch, time, size) features."""
        x = self._attend(self.queries(tokens, lengths, state), memory, padding, bias)
        return self._add(2, x, self.upper(x, lengths)[0])

    def queries(self, tokens: Tensor, lengths: Tensor, state: Tensor) -> Tensor:
        x = self.dropout(self.word_dropout(self.embedding(tokens)))
        return self._add(0, x, self.lower(x, lengths, state.chunk(2, dim=1)[0])[0])

    def loss(
        self, targets: Tensor, lengths: Tensor, start: tuple[Tensor, ...], smoothing: float, rare_share: float = 1.0
    ) -> Tensor:
        """targets: (batch, time) ids, from the first token to the end token. Returns the mean loss of a token."""
        features = self(targets[:, :-1], lengths - 1, *start)
        return self.embedding.loss(features, targets[:, 1:], lengths - 1, smoothing, rare_share)

    def step(self, tokens: Tensor, memory: Tensor, padding: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """tokens: (batch, beams). state: (batch, beams, ...). An item's beams share its memory.

        Returns (batch, beams, vocabulary) log-probabilities and the next state.
        """
        features, state = self.advance(tokens, memory, padding, state)
        return self.embedding.logits(features).log_softmax(dim=2), state

    def advance(
        self, tokens: Tensor, memory: Tensor, padding: Tensor, state: Tensor, bias: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """As `step`, but gives (batch, beams, size) features."""
        lower, upper = state.flatten(0, 1).chunk(2, dim=1)
        x = self.embedding(tokens)
        output, lower = self.lower.step(x.flatten(0, 1), lower)
        x = self._attend(self._add(0, x, output.reshape(x.shape)), memory, padding, bias)
        output, upper = self.upper.step(x.flatten(0, 1), upper)
        return self._add(2, x, output.reshape(x.shape)), torch.cat([lower, upper], dim=1).view_as(state)

    def _attend(self, x: Tensor, memory: Tensor, padding: Tensor, bias: Tensor | None) -> Tensor:
        return self._add(1, x, self.attention(x, memory, padding, bias) if self.attention else memory)

    def _add(self, norm: int, x: Tensor, change: Tensor) -> Tensor:
        return self.norms[norm](x + self.dropout(change))


class DecoderNetwork(nn.Module):
    """A network that ends in a `Decoder`. It adds `start`, which turns its input into the decoder's start."""

    decoder: Decoder

    def step(self, tokens: Tensor, memory: Tensor, padding: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        return self.decoder.step(tokens, memory, padding, state)

    def surprise(self, targets: Tensor, lengths: Tensor, memory: Tensor, padding: Tensor, state: Tensor) -> Tensor:
        """(batch,) nats of whole targets, (batch, time) ids from the first token to the end token."""
        features = self.decoder(targets[:, :-1], lengths - 1, memory, padding, state)
        nats = self.decoder.embedding.surprise(features, targets[:, 1:])
        return nats.masked_fill(is_padding(lengths - 1, nats.shape[1]), 0).sum(dim=1)

    def alignment(self, tokens: Tensor, lengths: Tensor, memory: Tensor, padding: Tensor, state: Tensor) -> Tensor:
        """Where the decoder looks after each of `tokens`, as the mean of its heads: (batch, time, source)."""
        assert self.decoder.attention
        return self.decoder.attention.weights(self.decoder.queries(tokens, lengths, state), memory, padding).mean(dim=1)
