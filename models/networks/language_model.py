"""A recurrent language model with a tied softmax (Mikolov et al. 2010; Press and Wolf 2017)."""

from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.models.layers.decoder import TiedEmbedding
from rnnsuite.models.layers.dropout import LockedDropout, WordDropout
from rnnsuite.models.recurrent import Recurrent


class LanguageModel(nn.Module):
    """A `state` is the encoder's, and carries a text on from one call to the next."""

    def __init__(self, tokens: int, encoder: Recurrent, dropout: float, word_dropout: float) -> None:
        super().__init__()
        self.embedding = TiedEmbedding(tokens, encoder.input_size)
        self.dropout, self.word_dropout = LockedDropout(dropout), WordDropout(word_dropout)
        self.encoder = encoder
        self.projection = nn.Sequential(
            nn.Linear(encoder.output_size, encoder.input_size), nn.LayerNorm(encoder.input_size)
        )

    def forward(self, tokens: Tensor, lengths: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """tokens: (batch, time) ids. Returns (batch, time, embedding) features of what comes next, and the state."""
        outputs, state = self.encoder(self.dropout(self.word_dropout(self.embedding(tokens))), lengths, state)
        return self.projection(self.dropout(outputs)), state

    def start(self, lengths: Tensor) -> Tensor:
        """The state before any text, for as many items as there are `lengths`."""
        return self.encoder.state_from(self.embedding.weight.new_zeros(lengths.shape[0], self.encoder.hidden_size))

    def read(self, tokens: Tensor, lengths: Tensor, state: Tensor) -> Tensor:
        return self(tokens, lengths, state)[1]

    def surprise(self, tokens: Tensor, following: Tensor, lengths: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """The nats of each of `following` (batch, time) after its token in `tokens`, and the state."""
        features, state = self(tokens, lengths, state)
        return self.embedding.surprise(features, following), state

    def step(self, tokens: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """tokens: (batch,). Returns (batch, vocabulary) log-probabilities, and the state."""
        output, state = self.encoder.step(self.embedding(tokens), state)
        return F.log_softmax(self.embedding.logits(self.projection(output)), dim=1), state
