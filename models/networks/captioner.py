"""An image encoder, and a decoder that attends over its grid (Xu et al. 2015)."""

import torch
from torch import Tensor

from rnnsuite.models.layers.decoder import Decoder, DecoderNetwork
from rnnsuite.models.layers.image_encoder import ImageEncoder
from rnnsuite.models.layers.resnet import ResNet, SmallEncoder


class Captioner(ImageEncoder, DecoderNetwork):
    def __init__(
        self, encoder: ResNet | SmallEncoder, borrowed: bool, grid: int, size: int, decoder: Decoder, dropout: float
    ) -> None:
        super().__init__(encoder, borrowed, grid, size, dropout)
        self.decoder = decoder

    def start(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        states = self.projection(features.float())
        lengths = torch.full((states.shape[0],), states.shape[1], device=states.device)
        return self.decoder.start(states, lengths, states.mean(dim=1))

    def forward(self, features: Tensor, caption: Tensor, lengths: Tensor, smoothing: float) -> Tensor:
        """The mean loss of a caption's token."""
        return self.decoder.loss(caption, lengths, self.start(features), smoothing)
