"""The handwriting synthesis network of Graves (2013), section 5.

A first recurrent layer steers a window over the text and sees what the window shows, so it runs step by step.
The layers above it run over the whole sequence at once, and end in a mixture density. Beside the changes
to the `Window`, it departs from the paper in four ways:

- The pen has a third state, the end of the text.
- The network is told how high the pen is and how far it has gone back, which it would be slow to add up.
- A style is a vector that a small encoder makes from a sample of ink, where the paper primes the network
  with the sample and its text. So it lasts over any length, and the sample's letters need not be known.
- A reader learns beside the writer to spell the same ink, so that a word which came out wrong can be written again.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.models.checks import is_exporting
from rnnsuite.models.layers.mixture import Mixture, MixtureDensity
from rnnsuite.models.layers.padding import is_padding
from rnnsuite.models.layers.window import Window
from rnnsuite.models.networks.acoustic import AcousticModel
from rnnsuite.models.recurrent import Recurrent

PEN_STATES = 3  # stays down, lifts, ends
_FEATURES = 5
_LETTER_HEIGHT = 6.0


class NextMove(NamedTuple):
    """The next move, at each step. pen: (batch, time, 3) logits. positions: (batch, time), the window's."""

    offset: Mixture
    pen: Tensor
    positions: Tensor

    def nll(self, moves: Tensor, lengths: Tensor) -> Tensor:
        """moves: (batch, time, 3). Returns (batch,) nats, summed over each item's moves."""
        pen = F.cross_entropy(self.pen.transpose(1, 2), moves[..., 2].long(), reduction="none")
        real = ~is_padding(lengths, moves.shape[1])
        return ((pen - self.offset.log_density(moves[..., :2])) * real).sum(dim=1)


class StyleEncoder(nn.Module):
    def __init__(self, size: int, cell: str) -> None:
        super().__init__()
        self.reader = Recurrent(_FEATURES, 2 * size, cell)
        self.output = nn.Sequential(nn.LayerNorm(2 * size), nn.Linear(2 * size, size), nn.Tanh())

    def forward(self, features: Tensor, lengths: Tensor) -> Tensor:
        outputs, _ = self.reader(features, lengths)
        return self.output(outputs.sum(dim=1) / lengths.clamp(min=1)[:, None]) * (lengths > 0)[:, None]


class HandwritingNetwork(nn.Module):
    """A move is (dx, dy, pen state). Writing starts with the pen in the air, on the baseline."""

    def __init__(
        self,
        characters: int,
        *,
        cell: str = "lstm",
        embedding_size: int = 48,
        window_size: int = 96,
        hidden_size: int = 160,
        layers: int = 2,
        style_size: int = 16,
        mixtures: int = 10,
        dropout: float = 0.0,
        reader_size: int | None = None,
    ) -> None:
        super().__init__()
        self.style_size = style_size
        self.style = StyleEncoder(style_size, cell)
        self.window = Window(characters, embedding_size, window_size)
        seen = _FEATURES + style_size + embedding_size
        self.lower = Recurrent(seen, window_size, cell)
        self.upper = Recurrent(seen + window_size, hidden_size, cell, layers, dropout=dropout)
        self.norm = nn.Sequential(nn.LayerNorm(window_size + hidden_size), nn.Dropout(dropout))
        self.offset = MixtureDensity(window_size + hidden_size, mixtures)
        self.pen = nn.Linear(window_size + hidden_size, PEN_STATES)
        self.reader = (
            AcousticModel(_FEATURES + 2, characters, stride=2, hidden_size=reader_size) if reader_size else None
        )

    def read(self, moves: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """moves: (batch, time, 3). Returns CTC's log-probabilities (batch, steps, characters), and their lengths."""
        assert self.reader
        directions = F.normalize(moves[..., :2], dim=2, eps=1e-3)
        return self.reader(torch.cat([_features_along(moves), directions], dim=2), lengths)

    def describe(self, moves: Tensor, lengths: Tensor) -> Tensor:
        """The style of some ink. moves: (batch, time, 3). Returns (batch, style): zeros, any hand, for no ink."""
        return self.style(_features_along(moves), lengths)

    def forward(self, text: Tensor, text_lengths: Tensor, moves: Tensor, lengths: Tensor, style: Tensor) -> NextMove:
        """Forecast each of `moves` (batch, time, 3) from those before it. text: (batch, letters) ids."""
        vectors, places, view, position, *_ = self.start(text, text_lengths)
        before = torch.cat([_lifted(moves)[:, None], moves[:, :-1]], dim=1)
        inputs = torch.cat([_features_along(before), style[:, None].expand(-1, moves.shape[1], -1)], dim=2)
        state, steps = None, []
        for given in inputs.unbind(1):
            lower, state = self.lower.step(torch.cat([given, view], dim=1), state)
            view, position = self.window(lower, position, vectors, places)
            steps.append((view, lower, position))
        views, lowers, positions = (torch.stack(each, dim=1) for each in zip(*steps, strict=True))
        uppers, _ = self.upper(torch.cat([inputs, views, lowers], dim=2), lengths)
        states = self.norm(torch.cat([lowers, uppers], dim=2))
        return NextMove(self.offset(states), self.pen(states).float(), positions.squeeze(2))

    def surprise(self, move: Tensor, pen: Tensor, **mixture: Tensor) -> Tensor:
        """(batch,) nats of `move` (batch, 3), under what `step` gave."""
        chosen = pen.log_softmax(dim=1).gather(1, move[:, 2:].long()).squeeze(1)
        return -chosen - Mixture(**mixture).log_density(move[:, :2])

    def start(self, text: Tensor, lengths: Tensor) -> tuple[Tensor, ...]:
        """What `step` takes after the move and the style: two tensors of the text, then five of state."""
        vectors, places = self.window.read(text, lengths)
        zeros = places.new_zeros(text.shape[0], 1)
        lower = zeros[..., None].repeat(1, 1, self.lower.state_size)
        upper = zeros[..., None].repeat(1, len(self.upper.layers), self.upper.state_size)
        return vectors, places, vectors[:, :2].mean(dim=1), zeros, zeros.repeat(1, 3), lower, upper

    def step(
        self,
        move: Tensor,
        style: Tensor,
        vectors: Tensor,
        places: Tensor,
        view: Tensor,
        position: Tensor,
        whereabouts: Tensor,
        lower_state: Tensor,
        upper_state: Tensor,
    ) -> tuple[Tensor, ...]:
        """One step of `forward`, after `move` (batch, 3). `whereabouts` are x, y and the greatest x so far.

        Returns the four tensors of the `Mixture`, the pen's logits, and the five of state.
        """
        point = whereabouts[:, :2] + move[:, :2]
        rightmost = torch.maximum(whereabouts[:, 2:], point[:, :1])
        given = torch.cat([_features(move, point, rightmost), style], dim=1)
        lower, lower_state = self.lower.step(torch.cat([given, view], dim=1), lower_state)
        view, position = self.window(lower, position, vectors, places)
        upper, upper_state = self.upper.step(torch.cat([given, view, lower], dim=1), upper_state)
        state = self.norm(torch.cat([lower, upper], dim=1))
        whereabouts = torch.cat([point, rightmost], dim=1)
        return *self.offset(state), self.pen(state), view, position, whereabouts, lower_state, upper_state


def alignment_penalty(positions: Tensor, text_lengths: Tensor, lengths: Tensor) -> Tensor:
    """A penalty on a window that is far from an even pace, or not at the text's end when the ink is.

    It spares the network the long search for an alignment, and gives the position a meaning to stop by.
    positions: (batch, time). Returns (batch,), summed over each item's steps.
    """
    steps = torch.arange(1, positions.shape[1] + 1, device=positions.device)
    letters, lengths = text_lengths[:, None].float(), lengths[:, None]
    lead = positions - letters * steps / lengths
    # Letters differ in length, so a true alignment wanders from the even one as a random walk does.
    astray = (lead.abs() - letters.sqrt() / 4).relu()
    on_the_way = F.huber_loss(astray, torch.zeros_like(astray), reduction="none") * (steps <= lengths)
    last = lead.gather(1, lengths - 1)
    at_the_end = F.huber_loss(last, torch.zeros_like(last), reduction="none") * lengths
    return 2 * on_the_way.sum(dim=1) + at_the_end.squeeze(1)


def _lifted(moves: Tensor) -> Tensor:
    return moves.new_tensor([0, 0, 1]).expand(len(moves), -1)


def _features_along(moves: Tensor) -> Tensor:
    points = moves[..., :2].cumsum(dim=1)
    return _features(moves, points, _greatest_so_far(points[..., :1]))


def _greatest_so_far(x: Tensor) -> Tensor:
    """x: (batch, time, 1)."""
    if not is_exporting():
        return x.cummax(dim=1).values
    # ONNX has no running maximum. A style's sample is short enough to compare every step with every other.
    steps = torch.arange(x.shape[1], device=x.device)
    return x.transpose(1, 2).masked_fill(steps > steps[:, None], -torch.inf).amax(dim=2, keepdim=True)


def _features(moves: Tensor, points: Tensor, rightmost: Tensor) -> Tensor:
    """(..., 5), squashed so that a long jump or a sloping line stays in range."""
    bearings = torch.cat([points[..., 1:], rightmost - points[..., :1]], dim=-1) / _LETTER_HEIGHT
    return torch.cat([moves[..., :2].asinh(), 2.0 * (moves[..., 2:] > 0), 2 * bearings.tanh()], dim=-1)
