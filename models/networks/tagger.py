"""The word and character BiLSTM-CRF of Lample et al. (2016), with any cell."""

import torch
from torch import Tensor

from rnnsuite.models.layers.crf import CRF
from rnnsuite.models.layers.dropout import LockedDropout, WordDropout
from rnnsuite.models.layers.embeddings import FeatureLayers, TextNetwork
from rnnsuite.models.layers.linear import Linear
from rnnsuite.models.precision import in_fp32
from rnnsuite.models.recurrent import Recurrent


class Tagger(TextNetwork):
    """`encoder` reads a token's `features` side by side."""

    def __init__(
        self, features: FeatureLayers, encoder: Recurrent, crf: CRF, dropout: float, word_dropout: float = 0.0
    ) -> None:
        super().__init__(features)
        self.dropout, self.word_dropout = LockedDropout(dropout), WordDropout(word_dropout)
        self.encoder = encoder
        self.output = Linear(encoder.output_size, crf.num_tags)
        self.crf = crf

    def forward(
        self,
        words: Tensor,
        lengths: Tensor,
        spellings: Tensor | None = None,
        spelled: Tensor | None = None,
        pieces: Tensor | None = None,
        pairs: Tensor | None = None,
        **others: Tensor,
    ) -> Tensor:
        """words: (batch, time) ids. Returns (batch, time, tags) scores.

        The other arguments are those of the other features.
        """
        views = self.embed(words=words, spellings=spellings, spelled=spelled, pieces=pieces, pairs=pairs, **others)
        # Each view of a token is hidden on its own, so that the others and the context must do without it.
        x = torch.cat([self.word_dropout(view) for view in views], dim=2)
        states, _ = self.encoder(self.dropout(x), lengths)
        with in_fp32(states.device):  # So narrow a product gains less from bf16 than its setting up costs.
            return self.output(self.dropout(states))

    def potentials(self) -> tuple[Tensor, Tensor, Tensor]:
        return self.crf.potentials()
