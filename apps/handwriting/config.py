"""The settings of the handwriting network, and of its writing."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from rnnsuite.apps.common.config import Config, cell_option, layers_option, rate_option, size_option
from rnnsuite.settings import Settings, file_option, option

if TYPE_CHECKING:
    from rnnsuite.datamodules.codecs.strokes import InkCodecs
    from rnnsuite.models.networks.handwriting import HandwritingNetwork


@dataclass(frozen=True, kw_only=True)
class HandwritingConfig(Config["InkCodecs"]):
    cell: str = cell_option("lstm", stateless=False)
    embedding_size: int = size_option(48, "features of a character")
    window_size: int = size_option(96, "the state's size in the layer that steers the window")
    hidden_size: int = size_option(160, "the state's size in the layers above it")
    layers: int = layers_option(2, "recurrent layers above the one that steers the window")
    style_size: int = size_option(16, "features of a writer's style")
    mixtures: int = option(10, "Gaussians in the density of the pen's next move", least=1, most=256)
    dropout: float = rate_option(0.05, "the share of features dropped in training")

    named_axes: ClassVar = {"window.embedding.weight": ("characters",)}

    def build(self, codecs: "InkCodecs") -> "HandwritingNetwork":
        from rnnsuite.models.networks.handwriting import HandwritingNetwork

        return HandwritingNetwork(len(codecs["characters"]), **self.to_dict())


@dataclass(frozen=True, kw_only=True)
class HandwritingOptions(Settings):
    bias: float = option(1.5, "neatness: 0 is as varied as the data, and more is neater", least=0, most=100)
    seed: int = option(0, "the same seed gives the same strokes, and another seed another hand", least=0)
    style: str | None = file_option("a file of pen strokes with their text, whose hand is imitated")
    width: int = option(60, "wrap lines at this many characters", least=1)
