"""Frozen speech encoders from `transformers`, behind one call: samples at 16 kHz in, a vector for every 20 ms out."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils import parametrize

from rnnsuite.models.layers.borrowed import borrow
from rnnsuite.models.precision import multiply_in_bf16

SAMPLES_A_STEP = 320
_WINDOW, _HOP = 400, 160


class PretrainedSpeech(nn.Module, ABC):
    """`layers` count from 1. Those above the last of them are thrown away."""

    transformer: Any

    def __init__(self, transformer: nn.Module, stack: Any, layers: Sequence[int]) -> None:
        super().__init__()
        self.transformer, self.layers = transformer, tuple(layers)
        stack.layers = stack.layers[: max(layers)]
        multiply_in_bf16(stack.layers)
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
        positions = transformer.encoder.pos_conv_embed
        parametrize.remove_parametrizations(positions.conv, "weight")
        multiply_in_bf16(positions)
        config, convolutions = transformer.config, transformer.feature_extractor.conv_layers
        if (config.feat_extract_norm, config.feat_extract_activation) == ("group", "gelu"):
            transformer.feature_extractor = _ChannelsLast(convolutions)
        else:
            # The first convolution reads the samples themselves, which have more bits than bf16.
            multiply_in_bf16(convolutions[1:])
        super().__init__(transformer, transformer.encoder, layers)

    def states(self, samples: Tensor) -> Iterator[Tensor]:
        model, encoder = self.transformer, self.transformer.encoder
        samples = (samples - samples.mean()) / (samples.var(unbiased=False) + 1e-7).sqrt()
        # A step sees 400 samples, so this centres it on its own 320.
        x = model.feature_extractor(F.pad(samples, ((_WINDOW - SAMPLES_A_STEP) // 2,) * 2))
        x = model.feature_projection(x.transpose(1, 2))[0]
        x = x + encoder.pos_conv_embed(x)
        x = x if model.config.do_stable_layer_norm else encoder.layer_norm(x)
        for layer in encoder.layers:
            x = layer(x)
            yield x


class _ChannelsLast(nn.Module):
    """wav2vec2's convolutions, which are a third of its work, in the layout that a CPU is quickest with."""

    def __init__(self, layers: Any) -> None:
        super().__init__()
        self.first, self.norm, self.rest = layers[0].conv, layers[0].layer_norm, nn.ModuleList()
        for conv in (layer.conv for layer in layers[1:]):
            sizes = conv.in_channels, conv.out_channels, (1, conv.kernel_size[0]), (1, conv.stride[0])
            self.rest.append(flat := nn.Conv2d(*sizes, bias=False, device="meta"))
            flat.weight = nn.Parameter(conv.weight[:, :, None].contiguous(memory_format=torch.channels_last), False)
            flat.bias = conv.bias
        multiply_in_bf16(self.rest)

    def forward(self, samples: Tensor) -> Tensor:
        """samples: (1, samples). Returns (1, channels, steps). Its arrays are large, and so are changed in place."""
        picks = torch.eye(*self.first.kernel_size, device=samples.device)[:, None]
        windows, filters = F.conv1d(samples[:, None], picks, stride=self.first.stride)[0], self.first.weight[:, 0].T
        # Each channel is normalised over time, which cancels any bias. Its variance is found without squaring it.
        windows = windows - windows.mean(dim=1, keepdim=True)
        x = windows.T @ filters
        variances = (windows @ x * filters).sum(dim=0) / x.shape[0]
        x = x.mul_(self.norm.weight * (variances + self.norm.eps).rsqrt()).add_(self.norm.bias)
        x = torch.ops.aten.gelu_(x).T[None, :, None]
        for conv in self.rest:
            x = torch.ops.aten.gelu_(conv(x))
        return x[:, :, 0]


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
