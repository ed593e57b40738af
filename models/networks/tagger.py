"""The word and character BiLSTM-CRF of Lample et al. (2016), with any cell."""

import torch
from torch import Tensor, nn

from rnnsuite.models.layers.crf import CRF
from rnnsuite.models.layers.dropout import LockedDropout, WordDropout
from rnnsuite.models.layers.embeddings import WordVectors
from rnnsuite.models.recurrent import Recurrent


class CharEncoder(nn.Module):
    """Reads a word's characters into one vector."""

    def __init__(self, characters: int, encoder: Recurrent) -> None:
        super().__init__()
        self.embedding = nn.Embedding(characters, encoder.input_size)
        self.encoder = encoder

    def forward(self, spellings: Tensor) -> Tensor:
        """spellings: (words, characters) ids, padded with zeros. Returns (words, features)."""
        lengths = (spellings > 0).sum(dim=1)
        states, _ = self.encoder(self.embedding(spellings), lengths)
        return self.encoder.summary(states, lengths)


class Tagger(nn.Module):
    """`encoder` reads a token's embedding and, where given, its spelling, its vector, and its pairs on both sides."""

    def __init__(
        self,
        embedding: nn.Embedding,
        encoder: Recurrent,
        crf: CRF,
        dropout: float,
        word_dropout: float = 0.0,
        char_encoder: CharEncoder | None = None,
        vectors: WordVectors | None = None,
        pairs: nn.Embedding | None = None,
    ) -> None:
        super().__init__()
        self.embedding, self.characters, self.vectors, self.pairs = embedding, char_encoder, vectors, pairs
        self.dropout, self.word_dropout = LockedDropout(dropout), WordDropout(word_dropout)
        self.encoder = encoder
        self.output = nn.Linear(encoder.output_size, crf.num_tags)
        self.crf = crf

    def forward(
        self,
        words: Tensor,
        lengths: Tensor,
        spellings: Tensor | None = None,
        spelled: Tensor | None = None,
        pieces: Tensor | None = None,
        pairs: Tensor | None = None,
    ) -> Tensor:
        """words: (batch, time) ids. Returns (batch, time, tags) scores.

        spelled: (batch, time) rows of `spellings`. pieces: (batch, time, pieces). pairs: (batch, time + 1).
        """
        features = [self.embedding(words)]
        if self.characters and spelled is not None:
            features.append(nn.functional.embedding(spelled, self.characters(spellings)))
        if self.vectors:
            features.append(self.vectors(pieces))
        if self.pairs:
            both = self.pairs(pairs)
            features += [both[:, :-1], both[:, 1:]]
        # Each view of a token is hidden on its own, so that the others and the context must do without it.
        x = torch.cat([self.word_dropout(view) for view in features], dim=2)
        states, _ = self.encoder(self.dropout(x), lengths)
        return self.output(self.dropout(states))

    def potentials(self) -> tuple[Tensor, Tensor, Tensor]:
        return self.crf.potentials()
