"""Forecasting each series from its own past and from what is known of the future, with one set of weights for all.

A series is read in patches of several steps (Lin et al. 2023, SegRNN), so weeks of hours are a short sequence. Each
window is scaled by its own past (Kim et al. 2022, RevIN), so its level and size do not matter.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.models.recurrent import Recurrent

QUANTILES = (0.1, 0.5, 0.9)
# A flat past would otherwise magnify the smallest change without end.
_LEAST_SPREAD = 0.05


class Narx(nn.Module):
    """y_t = f(x_t, ..., x_{t-Kx}, y_{t-1}, ..., y_{t-Ky}), where a step is a patch and Kx = Ky = `delays`."""

    def __init__(self, size: int, delays: int, dropout: float) -> None:
        super().__init__()
        self.delays, self.input_size, self.output_size = delays, size, size
        self.layers = nn.Sequential(nn.Dropout(dropout), nn.Linear((2 * delays + 1) * size, size), nn.Tanh())

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        """x: (batch, time, size), up to now. y: (batch, time - 1, size). Returns (batch, size)."""
        recent = (
            F.pad(x, (0, 0, self.delays, 0))[:, -self.delays - 1 :],
            F.pad(y, (0, 0, self.delays, 0))[:, -self.delays :],
        )
        return self.layers(torch.cat(recent, dim=1).flatten(1))


class Forecaster(nn.Module):
    """A `Recurrent` encoder reads on into the future with its values masked. NARX is fed its own forecasts."""

    def __init__(self, encoder: Recurrent | Narx, patch: int, inputs: int, calendar: int, dropout: float) -> None:
        super().__init__()
        size, self.patch = encoder.input_size, patch
        self.values = nn.Linear(2 * patch, size)
        # A row for each input by its name, which fine-tuning can add to.
        self.outside = nn.Parameter(torch.randn(inputs, patch, size) / (3 * patch) ** 0.5) if inputs else None
        self.calendar = nn.Parameter(torch.randn(calendar, size) / 10) if calendar else None
        self.encoder = encoder
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(encoder.output_size, patch * len(QUANTILES))
        # An outside input's effect on its own step, which a patch's bottleneck would be slow to learn.
        self.direct = nn.Parameter(torch.zeros(inputs)) if inputs else None

    def forward(self, past: Tensor, outside: Tensor, calendar: Tensor) -> Tensor:
        """past: (batch, lookback, series), NaN where missing. outside, calendar: (batch, lookback + ahead, features).

        Where each series has outside inputs of its own, they are (batch, lookback + ahead, series, features).
        Returns (batch, ahead, series, quantiles), in rising order.
        """
        batch, lookback, series = past.shape
        outside = outside.unsqueeze(2) if outside.dim() == 3 else outside
        known, effect = past == past, outside @ self.direct if self.direct is not None else outside.sum(dim=3)
        past = torch.where(known, past - effect[:, :lookback], 0)
        counts = known.sum(dim=1, keepdim=True).clamp(min=1)
        level = past.sum(dim=1, keepdim=True) / counts
        spread = (((past - level) * known).square().sum(dim=1, keepdim=True) / counts + _LEAST_SPREAD**2).sqrt()
        values, masks = (
            each.transpose(1, 2).reshape(batch * series, -1, self.patch)
            for each in ((past - level) / spread * known, known)
        )
        y = self.values(torch.cat([values, masks.to(values.dtype) - 1], dim=2))
        x = self._circumstances(outside, calendar).expand(-1, series, -1, -1).flatten(0, 1)
        quantiles = self._closed_loop(x, y) if isinstance(self.encoder, Narx) else self._read_on(x, y)
        quantiles = quantiles.reshape(batch, series, -1, len(QUANTILES)).transpose(1, 2)
        return quantiles * spread.unsqueeze(3) + (level + effect[:, lookback:]).unsqueeze(3)

    def _circumstances(self, outside: Tensor, calendar: Tensor) -> Tensor:
        """(batch, series or 1, patches, size)."""
        x = outside.new_zeros(outside.shape[0], 1, outside.shape[1] // self.patch, self.encoder.input_size)
        if self.outside is not None:
            x = x + torch.einsum("btpni,ips->bnts", outside.unflatten(1, (-1, self.patch)), self.outside)
        return x if self.calendar is None else x + calendar[:, None, :: self.patch] @ self.calendar

    def _read_on(self, x: Tensor, y: Tensor) -> Tensor:
        nothing = self.values(F.pad(y.new_zeros(self.patch), (0, self.patch), value=-1))
        read = F.gelu(x + torch.cat([y, nothing.expand(y.shape[0], x.shape[1] - y.shape[1], -1)], dim=1))
        states, _ = self.encoder(read, torch.full(x.shape[:1], x.shape[1]))
        return self._quantiles(states[:, y.shape[1] :])

    def _closed_loop(self, x: Tensor, y: Tensor) -> Tensor:
        patches = []
        for now in range(y.shape[1], x.shape[1]):
            patches.append(self._quantiles(self.encoder(x[:, : now + 1], y)))
            y = torch.cat([y, self.values(F.pad(patches[-1][..., 1], (0, self.patch))).unsqueeze(1)], dim=1)
        return torch.stack(patches, dim=1)

    def _quantiles(self, states: Tensor) -> Tensor:
        """(..., size) to (..., patch, quantiles)."""
        below, middle, above = self.output(self.dropout(states)).float().unflatten(-1, (3, self.patch)).unbind(-2)
        return torch.stack([middle - F.softplus(below), middle, middle + F.softplus(above)], dim=-1)


def pinball_loss(quantiles: Tensor, future: Tensor) -> Tensor:
    """The mean over the known values. quantiles: (..., quantiles). future: (...), NaN where missing."""
    known = ~future.isnan()
    errors, levels = future.nan_to_num().unsqueeze(-1) - quantiles, quantiles.new_tensor(QUANTILES)
    return (torch.maximum(levels * errors, (levels - 1) * errors).sum(dim=-1) * known).sum() / known.sum().clamp(min=1)
