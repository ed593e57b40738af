"""An image encoder, and a decoder that attends over its grid (Xu et al. 2015)."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.models.decoder import Decoder, Writer
from rnnsuite.models.layers import LockedDropout
from rnnsuite.models.resnet import ResNet, SmallEncoder


class Captioner(Writer):
    """A `borrowed` encoder is frozen, and is left out of the state dict: its weights are fetched, not saved."""

    def __init__(
        self, encoder: ResNet | SmallEncoder, borrowed: bool, grid: int, size: int, decoder: Decoder, dropout: float
    ) -> None:
        super().__init__()
        self.borrowed, self.grid = borrowed, grid
        self.encoder = encoder.requires_grad_(not borrowed)
        self.projection = nn.Sequential(
            nn.LayerNorm(encoder.channels),
            LockedDropout(dropout),
            nn.Linear(encoder.channels, size),
            nn.LayerNorm(size),
        )
        self.decoder = decoder
        if borrowed:
            self.register_state_dict_post_hook(_without_encoder)
            self.register_load_state_dict_pre_hook(_with_own_encoder)

    def look(self, pixels: Tensor) -> Tensor:
        """pixels: uint8 (batch, height, width, 3). Returns (batch, cells, channels) features.

        A borrowed encoder's are in half precision, as the cache holds them.
        """
        features = F.adaptive_avg_pool2d(self.encoder(pixels), self.grid).flatten(2).transpose(1, 2)
        return features.half() if self.borrowed else features

    def start(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        states = self.projection(features.float())
        lengths = torch.full((len(states),), states.shape[1], device=states.device)
        return self.decoder.start(states, lengths, states.mean(dim=1))

    def forward(self, features: Tensor, caption: Tensor, lengths: Tensor, smoothing: float) -> Tensor:
        """The mean loss of a caption's token."""
        return self.decoder.loss(caption, lengths, self.start(features), smoothing)


def _without_encoder(network: Captioner, state: dict[str, Tensor], prefix: str, _: Any) -> None:
    for name in network.encoder.state_dict(prefix=f"{prefix}encoder."):
        del state[name]


def _with_own_encoder(network: Captioner, state: dict[str, Tensor], prefix: str, *_: Any) -> None:
    state.update(network.encoder.state_dict(prefix=f"{prefix}encoder."))
