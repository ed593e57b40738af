"""The soft window that moves along the text as the pen writes (Graves 2013, equations 46 to 51)."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_FIRST_PACE = 1 / 8  # letters a move
_MOST_LOG = 4.0


class Window(nn.Module):
    """A Gaussian over the letters, whose position can only advance.

    Letter i spans the positions i to i + 1, so the text is finished at its length. The paper sums ten
    Gaussians over one-hot letters. Here one Gaussian, normalised, reads vectors that also tell of each
    letter's neighbours, with a mark before and after the text. That leaves one position to guide in
    training and to stop by.
    """

    def __init__(self, characters: int, letter_size: int, input_size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(characters, letter_size)
        self.marks = nn.Parameter(torch.randn(2, letter_size))
        self.neighbours = nn.Conv1d(letter_size, letter_size, 3, padding=1)
        self.motion = nn.Linear(input_size, 2)
        with torch.no_grad():
            self.motion.weight.mul_(0.1)
            self.motion.bias.copy_(torch.tensor([math.log(_FIRST_PACE), 1.0]))

    def read(self, text: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """text: (batch, letters) ids. lengths: (batch,).

        Returns vectors (batch, letters + 2, letter_size), and where they lie, (batch, letters + 2).
        Padding lies far beyond the window's reach.
        """
        slots = torch.arange(text.shape[1] + 2, device=text.device)
        beyond = slots - lengths[:, None] - 1
        vectors = F.pad(self.embedding(text), (0, 0, 1, 1))
        vectors = torch.where((slots == 0)[:, None], self.marks[0], vectors)
        vectors = torch.where((beyond == 0)[..., None], self.marks[1], vectors) * (beyond <= 0)[..., None]
        vectors = vectors + self.neighbours(vectors.transpose(1, 2)).transpose(1, 2)
        return vectors, torch.where(beyond > 0, -1e6, slots - 0.5)

    def forward(self, state: Tensor, position: Tensor, vectors: Tensor, places: Tensor) -> tuple[Tensor, Tensor]:
        """state: (batch, input). position: (batch, 1). Returns the view (batch, letter_size) and the new position."""
        speed, sharpness = self.motion(state).float().clamp(-2 * _MOST_LOG, _MOST_LOG).exp().chunk(2, dim=1)
        position = position + speed
        weights = (-sharpness * (position - places).square()).softmax(dim=1)
        return torch.bmm(weights.unsqueeze(1), vectors).squeeze(1), position
