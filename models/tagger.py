"""The word and character BiLSTM-CRF of Lample et al. (2016), with any cell."""

import torch
from torch import Tensor, nn

from rnnsuite.models.crf import CRF
from rnnsuite.models.layers import LockedDropout, embedding
from rnnsuite.models.recurrent import Recurrent


class Speller(nn.Module):
    """Reads a word's characters into one vector."""

    def __init__(self, characters: int, encoder: Recurrent) -> None:
        super().__init__()
        self.embedding = nn.Embedding(characters, encoder.input_size)
        self.encoder = encoder

    def forward(self, spellings: Tensor) -> Tensor:
        """spellings: (words, characters) ids, padded with zeros. Returns (words, features)."""
        lengths = spellings.count_nonzero(dim=1)
        states, _ = self.encoder(self.embedding(spellings), lengths)
        return self.encoder.summary(states, lengths)


class Tagger(nn.Module):
    """`encoder` reads a word's embedding beside the speller's vector."""

    def __init__(self, words: int, speller: Speller, encoder: Recurrent, crf: CRF, dropout: float) -> None:
        super().__init__()
        self.embedding = embedding(words, encoder.input_size - speller.encoder.output_size)
        self.characters = speller
        self.dropout = LockedDropout(dropout)
        self.encoder = encoder
        self.output = nn.Linear(encoder.output_size, crf.num_tags)
        self.crf = crf

    def forward(self, words: Tensor, spellings: Tensor, spelled: Tensor, lengths: Tensor) -> Tensor:
        """words: (batch, time) ids. spelled: (batch, time) rows of `spellings`. Returns (batch, time, tags) scores."""
        spelling = nn.functional.embedding(spelled, self.characters(spellings))
        states, _ = self.encoder(self.dropout(torch.cat([self.embedding(words), spelling], dim=2)), lengths)
        return self.output(self.dropout(states))

    def potentials(self) -> tuple[Tensor, Tensor, Tensor]:
        return self.crf.potentials()
