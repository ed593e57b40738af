"""The part of a network that looks at a picture."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.models.checks import is_exporting
from rnnsuite.models.layers.borrowed import borrow
from rnnsuite.models.layers.dropout import LockedDropout
from rnnsuite.models.layers.resnet import ResNet, SmallEncoder


class ImageEncoder(nn.Module):
    """A `borrowed` encoder is frozen, and is left out of the state dict: its weights are fetched, not saved."""

    def __init__(self, encoder: ResNet | SmallEncoder, borrowed: bool, grid: int, size: int, dropout: float) -> None:
        super().__init__()
        self.borrowed, self.grid = borrowed, grid
        self.encoder = encoder
        self.projection = nn.Sequential(
            nn.LayerNorm(encoder.channels),
            LockedDropout(dropout),
            nn.Linear(encoder.channels, size),
            nn.LayerNorm(size),
        )
        if borrowed:
            borrow(self, "encoder")
        if isinstance(encoder, ResNet):
            encoder.is_fixed = borrowed

    def look(self, pixels: Tensor) -> Tensor:
        """pixels: uint8 (batch, height, width, 3). Returns (batch, cells, channels) features.

        A borrowed encoder's are in half precision, as the cache holds them.
        """
        features = _pooled(self.encoder(pixels), self.grid).flatten(2).transpose(1, 2)
        return features.half() if self.borrowed else features


def _pooled(x: Tensor, size: int) -> Tensor:
    """Adaptive average pooling of a square. ONNX and Apple's GPUs have none where `size` does not divide the side."""
    if not is_exporting() and not x.is_mps:
        return F.adaptive_avg_pool2d(x, size)
    side = int(x.shape[2])
    spans = [range(cell * side // size, -(-(cell + 1) * side // size)) for cell in range(size)]
    means = torch.tensor([[(at in span) / len(span) for at in range(side)] for span in spans]).to(x)
    return means @ x @ means.T
