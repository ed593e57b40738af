"""The speech network: log-mel frames in, a distribution over characters and CTC's blank out."""

import torch
from torch import Tensor, nn

from rnnsuite.models.recurrent import Recurrent


class AcousticModel(nn.Module):
    """Convolutional subsampling, then recurrent layers, each with a residual and layer norm.

    Padding never changes a result or a gradient. In one direction, an output waits only for the
    convolutions, which see `2 * stride + 3` frames ahead.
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
        self.convolutions = Subsampling(bands, hidden_size, stride)
        self.encoder = nn.ModuleList(_Block(hidden_size, cell, bidirectional, dropout) for _ in range(layers))
        self.output = nn.Linear(hidden_size, symbols)

    def forward(self, features: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """features: (batch, frames, bands). lengths: (batch,), each at least 1.

        Returns log-probabilities (batch, steps, symbols), a step for every `stride` frames, and their lengths.
        """
        x, lengths = self.convolutions(features, lengths)
        for block in self.encoder:
            x = block(x, lengths)
        return self.output(x).float().log_softmax(dim=-1), lengths


class Subsampling(nn.Module):
    def __init__(self, bands: int, width: int, stride: int) -> None:
        super().__init__()
        self.stride = stride
        self.first = nn.Conv1d(bands, width, 7, stride, padding=3, bias=False)
        self.second = nn.Conv1d(width, width, 5, padding=2, bias=False)
        self.first_norm, self.second_norm = nn.BatchNorm1d(width), nn.BatchNorm1d(width)
        self.norm = nn.LayerNorm(width)

    def forward(self, features: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """features: (batch, frames, bands). Returns (batch, steps, width), and the lengths in steps."""
        x = torch.where(_is_real(features, lengths).unsqueeze(-1), features, 0)
        lengths = (lengths + self.stride - 1) // self.stride
        for convolution, norm in (self.first, self.first_norm), (self.second, self.second_norm):
            x = convolution(x.transpose(1, 2)).transpose(1, 2)
            x = _normalised(norm, x, _is_real(x, lengths)).relu()
        return self.norm(x), lengths


class _Block(nn.Module):
    def __init__(self, width: int, cell: str, bidirectional: bool, dropout: float) -> None:
        super().__init__()
        self.recurrent = Recurrent(width, width, cell, bidirectional=bidirectional)
        self.dropout, self.norm = nn.Dropout(dropout), nn.LayerNorm(width)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        # Adding the two directions, not joining them, saves the next layer a third of its work.
        states = self.recurrent(x, lengths)[0].unflatten(-1, (self.recurrent.directions, -1)).sum(dim=-2)
        # One dropout mask serves all steps, because drawing random numbers is slow on a CPU.
        return self.norm(x + states * self.dropout(torch.ones_like(x[:, :1])))


def _is_real(x: Tensor, lengths: Tensor) -> Tensor:
    return torch.arange(x.shape[1], device=x.device) < lengths.to(x.device).unsqueeze(-1)


def _normalised(norm: nn.BatchNorm1d, x: Tensor, is_real: Tensor) -> Tensor:
    """Batch norm of x (batch, steps, width) that leaves the padding out of its statistics, and at zero."""
    rows = x.flatten(0, 1)
    if not norm.training:
        return norm(rows).reshape_as(x) * is_real.unsqueeze(-1)
    real = is_real.flatten().nonzero().squeeze(1)
    return torch.zeros_like(rows).index_copy(0, real, norm(rows.index_select(0, real))).reshape_as(x)
