"""The settings of a network's image encoder."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rnnsuite.apps.common.config import TextConfig
from rnnsuite.datamodules.codecs import C
from rnnsuite.settings import option

if TYPE_CHECKING:
    from torch import Tensor

    from rnnsuite.datamodules.codecs.images import ImageCodecs
    from rnnsuite.models.layers.resnet import ResNet, SmallEncoder


def fetch_resnet(name: str, sha256: str | None = None) -> "tuple[dict[str, Tensor], str]":
    """The weights without the classifier, and their file's hash."""
    from rnnsuite.checkpoints.encoders import fetch_encoder

    weights, found = fetch_encoder(name, os.environ.get("RNNSUITE_ENCODER") or None, sha256)
    return {key: weight for key, weight in weights.items() if not key.startswith("fc.")}, found


@dataclass(frozen=True, kw_only=True)
class VisionConfig(TextConfig[C]):
    """For a network that joins pictures with text."""

    encoder: str = option(
        "resnet18",
        "a ResNet from the Hub, or a small CNN trained from scratch",
        choices=("resnet18", "resnet50", "small"),
    )
    unfreeze: bool = option(False, "train the ResNet too, which is far slower, and keep it in the checkpoint")
    image_size: int | None = option(
        None, "a picture's width and height in pixels (default: 224, or 64 for small)", least=32, most=1024
    )
    grid: int = option(4, "the rows and columns of the grid that attention looks over", least=1, most=32)

    @property
    def borrows_encoder(self) -> bool:
        return self.encoder != "small" and not self.unfreeze

    def image_encoder(self, codecs: "ImageCodecs") -> "ResNet | SmallEncoder":
        from rnnsuite.models.layers.resnet import ResNet, SmallEncoder

        encoder = SmallEncoder() if self.encoder == "small" else ResNet(int(self.encoder.removeprefix("resnet")))
        if isinstance(encoder, ResNet):
            del encoder.fc
        if self.borrows_encoder:
            encoder.load_state_dict(fetch_resnet(self.encoder, codecs["encoder"].sha256)[0])
        return encoder
