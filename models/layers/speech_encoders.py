"""Frozen speech encoders from `transformers`, behind one call: samples at 16 kHz in, a vector for every 20 ms out."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.models.checks import is_exporting
from rnnsuite.models.layers.borrowed import borrow
from rnnsuite.models.precision import multiply_in_int8

SAMPLES_A_STEP = 320
_WINDOW, _HOP = 400, 160
_STEPS_A_TILE = 50


class PretrainedSpeech(nn.Module, ABC):
    """`layers` count from 1. Those above the last of them are thrown away."""

    transformer: Any

    def __init__(self, transformer: nn.Module, stack: Any, layers: Sequence[int]) -> None:
        super().__init__()
        # oneDNN and torch keep code for 1,024 shapes, up to 2 MB each, and every clip brings new ones.
        for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
            os.environ.setdefault(cache, "96")
        self.transformer, self.layers = transformer, tuple(layers)
        stack.layers = stack.layers[: max(layers)]
        # Not the convolutions: in 8 bits they turn a recording's noise into other sounds.
        multiply_in_int8(stack.layers)
        # While any weight still lies in the mapped file, all that was read of that counts as memory.
        for weight in transformer.parameters():
            weight.data = weight.data.clone()
        borrow(self, "transformer")

    @abstractmethod
    def states(self, samples: Tensor) -> Iterator[Tensor]:
        """Each layer's (1, steps, width)."""

    def forward(self, samples: Tensor) -> Tensor:
        """samples: (1, steps * 320). Returns (1, steps, layers * width), each layer normalised on its own."""
        chosen = [state for number, state in enumerate(self.states(samples), 1) if number in self.layers]
        return torch.cat([F.layer_norm(state, (self.transformer.config.hidden_size,)) for state in chosen], dim=-1)

    def train(self, mode: bool = True) -> Self:
        return super().train(False)


class Wav2Vec2(PretrainedSpeech):
    """wav2vec 2.0 (Baevski et al. 2020), and its kin that have the same parts, such as XLS-R and MMS."""

    def __init__(self, transformer: Any, layers: Sequence[int]) -> None:
        config, positions = transformer.config, transformer.encoder.pos_conv_embed
        positions.conv = _ChannelsLast(positions.conv)
        if (config.feat_extract_norm, config.feat_extract_activation) == ("group", "gelu"):
            transformer.feature_extractor = _InTiles(transformer.feature_extractor.conv_layers)
        super().__init__(transformer, transformer.encoder, layers)

    def states(self, samples: Tensor) -> Iterator[Tensor]:
        model, encoder = self.transformer, self.transformer.encoder
        samples = F.instance_norm(samples[:, None], eps=1e-7)[:, 0]
        # A step sees 400 samples, so this centres it on its own 320.
        x = model.feature_extractor(F.pad(samples, ((_WINDOW - SAMPLES_A_STEP) // 2,) * 2))
        x = model.feature_projection(x.transpose(1, 2))[0]
        x = x + encoder.pos_conv_embed(x)
        x = x if model.config.do_stable_layer_norm else encoder.layer_norm(x)
        for layer in encoder.layers:
            x = layer(x)
            yield x


class _ChannelsLast(nn.Module):
    """A `Conv1d` in the layout that a CPU is quickest with."""

    def __init__(self, conv: nn.Conv1d) -> None:
        super().__init__()
        self.weight = nn.Parameter(conv.weight[:, :, None].contiguous(memory_format=torch.channels_last), False)
        self.bias = conv.bias
        self.stride, self.padding, self.groups = (1, *conv.stride), (0, *conv.padding), conv.groups

    def forward(self, x: Tensor) -> Tensor:
        return F.conv2d(x[:, :, None], self.weight, self.bias, self.stride, self.padding, groups=self.groups)[:, :, 0]


class _InTiles(nn.Module):
    """wav2vec2's convolutions, which are a third of its work, on stretches whose arrays fit a CPU's cache."""

    def __init__(self, layers: Any) -> None:
        super().__init__()
        self.first, self.norm = layers[0].conv, layers[0].layer_norm
        self.rest = nn.ModuleList(_ChannelsLast(layer.conv) for layer in layers[1:])
        # How many of the first layer's outputs a step sees, and how many lie between two steps.
        self.seen = self.stride = 1
        for conv in (layer.conv for layer in layers[1:]):
            self.seen, self.stride = self.seen + (conv.kernel_size[0] - 1) * self.stride, self.stride * conv.stride[0]

    def forward(self, samples: Tensor) -> Tensor:
        """samples: (1, samples). Returns (1, channels, steps)."""
        picks = torch.eye(*self.first.kernel_size, device=samples.device)[:, None]
        windows, filters = F.conv1d(samples[:, None], picks, stride=self.first.stride)[0].T, self.first.weight[:, 0].T
        # Each channel is normalised over all of time, which cancels any bias. Its variance follows from the
        # samples' covariance, by large terms that nearly cancel. Apple's GPUs have no doubles.
        precise, weights = windows.cpu().double(), filters.cpu().double()
        precise = precise - precise.mean(dim=0)
        variances = (precise.T @ precise @ weights * weights).sum(dim=0).to(filters) / windows.shape[0]
        filters = filters * self.norm.weight * (variances + self.norm.eps).rsqrt()
        return torch.cat([self._steps(tile, filters) for tile in self._tiles(precise.to(filters))], dim=2)

    def _tiles(self, windows: Tensor) -> list[Tensor]:
        # A traced graph cannot hold a loop whose length depends on its input.
        if is_exporting() or not windows.is_cpu:
            return [windows]
        size, overlap = _STEPS_A_TILE * self.stride, self.seen - self.stride
        return [windows[at : at + size + overlap] for at in range(0, len(windows) - self.seen + 1, size)]

    def _steps(self, windows: Tensor, filters: Tensor) -> Tensor:
        x = torch.ops.aten.gelu_(torch.addmm(self.norm.bias, windows, filters)).T[None]
        for conv in self.rest:
            x = torch.ops.aten.gelu_(conv(x))
        return x


class Whisper(PretrainedSpeech):
    """Whisper's encoder (Radford et al. 2023). It hears a clip at its own length, and not padded to 30 s."""

    waves: Tensor
    filters: Tensor

    def __init__(self, transformer: Any, layers: Sequence[int]) -> None:
        from transformers.audio_utils import mel_filter_bank

        super().__init__(transformer.encoder, transformer.encoder, layers)
        bins = _WINDOW // 2 + 1
        # The Fourier transform as a convolution, which ONNX can hold.
        phases = torch.outer(torch.arange(bins), torch.arange(_WINDOW)).double() * (2 * math.pi / _WINDOW)
        waves = torch.cat([phases.cos(), phases.sin()]) * torch.hann_window(_WINDOW)
        filters = mel_filter_bank(bins, transformer.config.num_mel_bins, 0, 8000, 16_000, "slaney", "slaney")
        self.register_buffer("waves", waves.float()[:, None], persistent=False)
        self.register_buffer("filters", torch.tensor(filters.T, dtype=torch.float32), persistent=False)

    def states(self, samples: Tensor) -> Iterator[Tensor]:
        encoder = self.transformer
        spectrum = F.conv1d(F.pad(samples[:, None], (_WINDOW // 2, _WINDOW // 2 - _HOP)), self.waves, stride=_HOP)
        real, imaginary = spectrum.chunk(2, dim=1)
        x = (self.filters @ (real.square() + imaginary.square())).clamp(min=1e-10).log10()
        x = (torch.maximum(x, x.max() - 8) + 4) / 4
        x = F.gelu(encoder.conv2(F.gelu(encoder.conv1(x)))).transpose(1, 2)
        x = x + encoder.embed_positions.weight[: x.shape[1]]
        for layer in encoder.layers:
            x = layer(x, None)
            yield x


KINDS: dict[str, type[Wav2Vec2 | Whisper]] = {"wav2vec2": Wav2Vec2, "whisper": Whisper}
