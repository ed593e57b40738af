"""Image encoders: pixels in, a grid of features out."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from rnnsuite.models.layers.convolutions import can_pack, folded, packed

_BLOCKS = {18: (2, 2, 2, 2), 50: (3, 4, 6, 3)}
_IMAGENET_MEAN, _IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class ResNet(nn.Module):
    """He et al. (2016), with the stride on a bottleneck's 3 x 3 convolution, and weights named as in timm.

    It is for pretrained weights: batch norm keeps their statistics in training too, so that features do not
    jump when the encoder is unfrozen, and never depend on the rest of the batch.
    """

    stride = 32
    # Set this where the weights will never change again, so that they may be kept in a quicker form.
    is_fixed = False

    def __init__(self, depth: int) -> None:
        super().__init__()
        if depth not in _BLOCKS:
            raise ValueError(f"depth must be 18 or 50, not {depth}.")
        self.conv1, self.bn1 = _convolution(3, 64, 7, stride=2), nn.BatchNorm2d(64)
        self.channels = 64
        for stage, count in enumerate(_BLOCKS[depth]):
            blocks = nn.Sequential()
            for index in range(count):
                stride = 2 if stage > 0 and index == 0 else 1
                block = _Block(self.channels, 64 * 2**stage, stride, bottleneck=depth == 50)
                blocks.append(block)
                self.channels = block.channels
            self.add_module(f"layer{stage + 1}", blocks)
        self.fc = nn.Linear(self.channels, 1000)

    def forward(self, pixels: Tensor) -> Tensor:
        """pixels: uint8 (batch, height, width, 3). Returns (batch, channels, height / 32, width / 32)."""
        x = _normalised(pixels)
        convolve = packed if self.is_fixed and can_pack(x) else folded
        # The two commute, and pooling first leaves a quarter of the values to rectify.
        x = F.max_pool2d(convolve(self.conv1, self.bn1, x, rectify=False), 3, stride=2, padding=1).relu()
        for stage in range(1, 5):
            for block in self.get_submodule(f"layer{stage}").children():
                x = block(x, convolve)
        return x

    def classify(self, pixels: Tensor) -> Tensor:
        """Returns (batch, 1000) logits of the ImageNet classes."""
        return self.fc(self(pixels).mean(dim=(2, 3)))


class _Block(nn.Module):
    def __init__(self, inputs: int, width: int, stride: int, bottleneck: bool) -> None:
        super().__init__()
        self.channels = 4 * width if bottleneck else width
        if bottleneck:
            shapes = [(inputs, width, 1, 1), (width, width, 3, stride), (width, self.channels, 1, 1)]
        else:
            shapes = [(inputs, width, 3, stride), (width, width, 3, 1)]
        self.depth = len(shapes)
        for number, shape in enumerate(shapes, start=1):
            self.add_module(f"conv{number}", _convolution(*shape))
            self.add_module(f"bn{number}", nn.BatchNorm2d(shape[1]))
        self.downsample = nn.ModuleList()
        if stride > 1 or inputs != self.channels:
            self.downsample += [_convolution(inputs, self.channels, 1, stride), nn.BatchNorm2d(self.channels)]

    def forward(self, x: Tensor, convolve: Callable[..., Tensor] = folded) -> Tensor:
        shortcut = convolve(*self.downsample, x, rectify=False) if self.downsample else x
        for number in range(1, self.depth + 1):
            conv, norm = getattr(self, f"conv{number}"), getattr(self, f"bn{number}")
            x = convolve(conv, norm, x, shortcut if number == self.depth else None)
        return x


class SmallEncoder(nn.Module):
    """Four convolutions, to train from scratch on small pictures."""

    channels = 128
    stride = 16

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        for inputs, outputs in (3, 24), (24, 48), (48, 64), (64, self.channels):
            self.layers.extend([_convolution(inputs, outputs, 3, 2), nn.BatchNorm2d(outputs), nn.ReLU()])
        self.position = nn.Linear(2, self.channels)

    def forward(self, pixels: Tensor) -> Tensor:
        """pixels: uint8 (batch, height, width, 3). Returns (batch, channels, height / 16, width / 16)."""
        grid = self.layers(_normalised(pixels))
        # A convolution cannot tell where it is, and "above" or "left of" depends on that.
        axes = [torch.linspace(-1, 1, size, device=grid.device) for size in grid.shape[2:]]
        places = torch.stack(torch.meshgrid(*axes, indexing="ij"), dim=-1)  # (height, width, 2)
        return grid + self.position(places).permute(2, 0, 1)


def _convolution(inputs: int, outputs: int, size: int, stride: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, bias=False)


def _normalised(pixels: Tensor) -> Tensor:
    """(batch, 3, height, width) that stays channels-last in memory, where CPU convolutions are fastest."""
    mean, std = torch.tensor([_IMAGENET_MEAN, _IMAGENET_STD], device=pixels.device) * 255
    return ((pixels - mean) / std).permute(0, 3, 1, 2)
