"""The speech networks: log-mel frames or an encoder's features in, a distribution over characters and the blank out."""

from typing import cast

import torch
from torch import Tensor, nn

from rnnsuite.models.layers.padding import is_padding
from rnnsuite.models.layers.speech_encoders import PretrainedSpeech
from rnnsuite.models.recurrent import Recurrent


class AcousticModel(nn.Module):
    """Convolutional subsampling, then recurrent layers, each with a residual and layer norm.

    Padding never changes a result or a gradient. In one direction, an output waits only for the
    convolutions, which see `4 * stride + 3` frames ahead: further than in two, where the layers above do that.
    """

    def __init__(
        self,
        bands: int,
        symbols: int,
        *,
        stride: int = 3,
        cell: str = "lstm",
        hidden_size: int = 128,
        layers: int = 2,
        bidirectional: bool = True,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        self.convolutions = Subsampling(bands, hidden_size, stride, reach=2 if bidirectional else 4)
        self.encoder = nn.ModuleList(_Block(hidden_size, cell, bidirectional, dropout) for _ in range(layers))
        self.output = nn.Linear(hidden_size, symbols)

    def forward(self, features: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """features: (batch, frames, bands). lengths: (batch,), each at least 1.

        Returns log-probabilities (batch, steps, symbols), a step for every `stride` frames, and their lengths.
        """
        x, lengths = self.convolutions(features, lengths)
        for block in self.encoder:
            x, _ = block(x, lengths)
        return self.output(x).float().log_softmax(dim=-1), lengths

    def start(self, lengths: Tensor) -> Tensor:
        """The state that `listen` begins with: (batch, layers, state)."""
        size = cast(_Block, self.encoder[0]).recurrent.state_size
        return self.output.weight.new_zeros(lengths.shape[0], len(self.encoder), size)

    def convolve(self, features: Tensor) -> Tensor:
        """The first half of `forward`, for features with no padding. Returns (batch, steps, width)."""
        return self.convolutions.unpadded(features)

    def listen(self, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """The second half, in one direction, going on from `state`. Returns log-probabilities and the next state."""
        states, lengths = [], torch.full(x.shape[:1], x.shape[1], device=x.device)
        for depth, block in enumerate(self.encoder):
            x, after = block(x, lengths, state[:, depth : depth + 1])
            states.append(after)
        return self.output(x).float().log_softmax(dim=-1), torch.cat(states, dim=1)


class AcousticHead(nn.Module):
    """The same recurrent layers on a frozen encoder, whose features `read` gives apart so that they can be cached."""

    def __init__(
        self,
        pretrained: PretrainedSpeech,
        size: int,
        symbols: int,
        *,
        cell: str = "lstm",
        hidden_size: int = 128,
        layers: int = 2,
        bidirectional: bool = True,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        self.projection = nn.Sequential(nn.Linear(size, hidden_size), nn.GELU(), nn.LayerNorm(hidden_size))
        self.encoder = nn.ModuleList(_Block(hidden_size, cell, bidirectional, dropout) for _ in range(layers))
        self.output = nn.Linear(hidden_size, symbols)
        self.pretrained = pretrained

    def read(self, samples: Tensor) -> Tensor:
        """samples: (1, steps * 320). Returns (1, steps, size)."""
        return self.pretrained(samples)

    def forward(self, features: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """features: (batch, steps, size), in any precision. Returns (batch, steps, symbols), and `lengths`."""
        x = self.projection(features.float())
        for block in self.encoder:
            x, _ = block(x, lengths)
        return self.output(x).float().log_softmax(dim=-1), lengths


class Subsampling(nn.Module):
    def __init__(self, bands: int, width: int, stride: int, reach: int) -> None:
        super().__init__()
        self.stride = stride
        self.first = nn.Conv1d(bands, width, 7, stride, padding=3, bias=False)
        self.second = nn.Conv1d(width, width, 2 * reach + 1, padding=reach, bias=False)
        self.first_norm, self.second_norm = nn.BatchNorm1d(width), nn.BatchNorm1d(width)
        self.norm = nn.LayerNorm(width)

    def forward(self, features: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """features: (batch, frames, bands). Returns (batch, steps, width), and the lengths in steps."""
        x = torch.where(is_padding(lengths, features.shape[1]).unsqueeze(-1), 0, features)
        lengths = (lengths + self.stride - 1) // self.stride
        for convolution, norm in (self.first, self.first_norm), (self.second, self.second_norm):
            x = convolution(x.transpose(1, 2)).transpose(1, 2)
            x = _normalised(norm, x, ~is_padding(lengths, x.shape[1])).relu()
        return self.norm(x), lengths

    def unpadded(self, features: Tensor) -> Tensor:
        """The same in eval mode with no masks, whose cost shows in a stream's short calls."""
        x = self.first_norm(self.first(features.transpose(1, 2))).relu()
        return self.norm(self.second_norm(self.second(x)).relu().transpose(1, 2))


class _Block(nn.Module):
    def __init__(self, width: int, cell: str, bidirectional: bool, dropout: float) -> None:
        super().__init__()
        self.recurrent = Recurrent(width, width, cell, bidirectional=bidirectional)
        self.dropout, self.norm = nn.Dropout(dropout), nn.LayerNorm(width)

    def forward(self, x: Tensor, lengths: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        states, state = self.recurrent(x, lengths, state)
        # Adding the two directions, not joining them, saves the next layer a third of its work.
        if self.recurrent.directions == 2:
            states = states.unflatten(-1, (2, -1)).sum(dim=-2)
        # One dropout mask serves all steps, because drawing random numbers is slow on a CPU.
        return self.norm(x + (states * self.dropout(torch.ones_like(x[:, :1])) if self.training else states)), state


def _normalised(norm: nn.BatchNorm1d, x: Tensor, is_real: Tensor) -> Tensor:
    """Batch norm of x (batch, steps, width) that leaves the padding out of its statistics, and at zero."""
    rows = x.flatten(0, 1)
    if not norm.training:
        return norm(rows).reshape_as(x) * is_real.unsqueeze(-1)
    real = is_real.flatten().nonzero().squeeze(1)
    return torch.zeros_like(rows).index_copy(0, real, norm(rows.index_select(0, real))).reshape_as(x)
