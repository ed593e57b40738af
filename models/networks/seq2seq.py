"""The encoder-decoder."""

from torch import Tensor, nn

from rnnsuite.models.layers.decoder import Decoder, DecoderNetwork
from rnnsuite.models.layers.dropout import LockedDropout
from rnnsuite.models.layers.embeddings import TokenEmbedding
from rnnsuite.models.recurrent import Recurrent


class Seq2Seq(DecoderNetwork):
    """The encoder's input and output are both as wide as the decoder."""

    def __init__(self, tokens: int, encoder: Recurrent, decoder: Decoder, dropout: float) -> None:
        super().__init__()
        self.embedding = TokenEmbedding(tokens, encoder.input_size)
        self.dropout = LockedDropout(dropout)
        self.encoder = encoder
        self.decoder = decoder

    def start(self, source: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """source: (batch, time) ids. lengths: (batch,), each at least 1."""
        x = self.dropout(self.decoder.word_dropout(_normalised(self.embedding(source)) / 2))
        outputs, _ = self.encoder(x, lengths)
        summary = _normalised(self.encoder.summary(outputs, lengths))
        # With its own embedding added, a state says plainly which word it stands for.
        return self.decoder.start(_normalised(x + self.dropout(outputs)), lengths, summary)

    def forward(
        self, source: Tensor, lengths: Tensor, target: Tensor, target_lengths: Tensor, smoothing: float
    ) -> Tensor:
        """The mean loss of a target token."""
        return self.decoder.loss(target, target_lengths, self.start(source, lengths), smoothing)


def _normalised(x: Tensor) -> Tensor:
    return nn.functional.layer_norm(x, [int(x.shape[-1])])
