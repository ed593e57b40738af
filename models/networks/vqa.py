"""Answering a question about a picture: the question picks where to look (Yang et al. 2016, with one round)."""

import torch
from torch import Tensor, nn

from rnnsuite.models.layers.attention import Attention
from rnnsuite.models.layers.dropout import LockedDropout
from rnnsuite.models.layers.embeddings import TokenEmbedding
from rnnsuite.models.layers.image_encoder import ImageEncoder
from rnnsuite.models.layers.resnet import ResNet, SmallEncoder
from rnnsuite.models.recurrent import Recurrent


class QuestionEncoder(nn.Module):
    def __init__(self, words: int, encoder: Recurrent, dropout: float) -> None:
        super().__init__()
        self.embedding, self.dropout = TokenEmbedding(words, encoder.input_size), LockedDropout(dropout)
        self.encoder, self.norm = encoder, nn.LayerNorm(encoder.output_size)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        """words: (batch, time) ids. Returns (batch, size)."""
        states, _ = self.encoder(self.dropout(self.embedding(words)), lengths)
        return self.norm(self.encoder.summary(states, lengths) + states.sum(dim=1) / lengths.unsqueeze(1))


class VqaNetwork(ImageEncoder):
    """`blind` reads the question again for a second set of answers, which shares no weight and sees no picture.

    Once trained, the two are mixed as logits, with `prior` as the blind one's share.
    """

    def __init__(
        self,
        encoder: ResNet | SmallEncoder,
        borrowed: bool,
        grid: int,
        question: QuestionEncoder,
        blind: QuestionEncoder,
        answers: int,
        dropout: float,
        prior: float = 0.0,
    ) -> None:
        size = question.encoder.output_size
        super().__init__(encoder, borrowed, grid, size, dropout)
        self.question, self.blind, self.prior = question, blind, prior
        self.attention = Attention(size)
        self.whole = nn.Sequential(
            nn.LayerNorm(encoder.channels), nn.Dropout(dropout), nn.Linear(encoder.channels, size)
        )
        self.fusion = nn.Sequential(nn.Linear(3 * size, 2 * size), nn.ReLU(), nn.Dropout(dropout))
        self.output = nn.Linear(2 * size, answers)
        self.blind_output = nn.Linear(size, answers)

    def forward(self, features: Tensor, pictures: Tensor, words: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """features: (pictures, cells, channels). pictures: (batch,), which of them each question is about.

        Returns (batch, answers) logits, and (batch, cells): where it looked.
        """
        memory = self.attention.remember(self.projection(features.float()))[pictures]
        asked = self.question(words, lengths).unsqueeze(1)
        padding = torch.zeros(memory.shape[0], memory.shape[3], dtype=torch.bool, device=memory.device)
        # Attention soon settles on a few cells, which show a colour but no shape. The maximum sees all the edges.
        seen = self.attention(asked, memory, padding) + self.whole(features.float().amax(dim=1))[pictures].unsqueeze(1)
        # The product lets one linear layer ask whether the picture has what the question names.
        logits = self.output(self.fusion(torch.cat([asked, seen, asked * seen], dim=2))).squeeze(1)
        if self.prior and not self.training:
            logits = logits.lerp(self.guess(words, lengths), self.prior)
        return logits, self.attention.weights(asked.detach(), memory.detach(), padding).mean(dim=(1, 2))

    def guess(self, words: Tensor, lengths: Tensor) -> Tensor:
        """(batch, answers) logits from the question alone."""
        return self.blind_output(self.blind(words, lengths))
