"""The encoder-decoder."""

import torch
from torch import Tensor, nn

from rnnsuite.models.layers.decoder import Decoder, DecoderNetwork
from rnnsuite.models.layers.dropout import LockedDropout
from rnnsuite.models.layers.embeddings import TokenEmbedding
from rnnsuite.models.layers.losses import output_nats
from rnnsuite.models.layers.padding import is_padding
from rnnsuite.models.layers.pointer import Pointer, all_matches, mixed, mixed_nats, next_matches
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
        outputs, state = self.encoder(x, lengths)
        summary = _normalised(self.encoder.summary_of_state(state))
        # With its own embedding added, a state says plainly which word it stands for.
        return self.decoder.start(_normalised(x + self.dropout(outputs)), lengths, summary)

    def forward(
        self,
        source: Tensor,
        lengths: Tensor,
        target: Tensor,
        target_lengths: Tensor,
        smoothing: float,
        rare_share: float = 1.0,
    ) -> Tensor:
        """The mean loss of a target token."""
        return self.decoder.loss(target, target_lengths, self.start(source, lengths), smoothing, rare_share)


class CopyingSeq2Seq(Seq2Seq):
    """Both sides have one vocabulary, and the decoder may write a token by pointing at it.

    The source keeps its own embedding. In the decoder's, the tokens that are never written all drift the same way.
    """

    def __init__(self, encoder: Recurrent, decoder: Decoder, dropout: float) -> None:
        super().__init__(len(decoder.embedding.bias), encoder, decoder, dropout)
        assert decoder.attention
        self.pointer = Pointer(encoder.input_size, decoder.attention.heads)

    def forward(
        self,
        source: Tensor,
        lengths: Tensor,
        target: Tensor,
        target_lengths: Tensor,
        smoothing: float,
        rare_share: float = 1.0,
    ) -> Tensor:
        """The mean loss of a target token. Only the vocabulary's part is smoothed."""
        memory, padding, state = self.start(source, lengths)
        written, expected, table = target[:, :-1], target[:, 1:], self.decoder.embedding
        bias = self.pointer.attention_bias(matches := all_matches(written, source))
        features = self.decoder(written, target_lengths - 1, memory, padding, state, bias)
        shares = self.pointer(features, matches, memory, padding)
        real = ~is_padding(target_lengths - 1, written.shape[1])
        nats, of_all = output_nats(features[real], *table.sampled(expected[real], rare_share))
        nats = mixed_nats(shares[real], nats, (expected[:, :, None] == source[:, None])[real])
        return torch.lerp(nats, of_all, smoothing).mean()

    def step(  # type: ignore[override]
        self, tokens: Tensor, memory: Tensor, padding: Tensor, state: Tensor, source: Tensor, matches: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """As `Decoder.step`, given the `source`. It takes and gives the pointer's `matches`, at first zeros."""
        bias = self.pointer.attention_bias(matches := next_matches(matches, tokens, source))
        features, state = self.decoder.advance(tokens, memory, padding, state, bias)
        shares = self.pointer(features, matches, memory, padding)
        return mixed(shares, self.decoder.embedding.logits(features).log_softmax(dim=2), source), state, matches

    def alignment(  # type: ignore[override]
        self, tokens: Tensor, lengths: Tensor, memory: Tensor, padding: Tensor, state: Tensor, source: Tensor
    ) -> Tensor:
        assert self.decoder.attention
        queries, matches = self.decoder.queries(tokens, lengths, state), all_matches(tokens, source)
        return self.decoder.attention.weights(queries, memory, padding, self.pointer.attention_bias(matches)).mean(
            dim=1
        )


def _normalised(x: Tensor) -> Tensor:
    return nn.functional.layer_norm(x, [int(x.shape[-1])])
