"""The settings of the handwriting network, and of its writing."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from rnnsuite.apps.common.config import Config, cell_option, layers_option, rate_option, size_option
from rnnsuite.apps.handwriting.paper import PageOptions
from rnnsuite.settings import file_option, option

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
    reader_size: int = size_option(96, "the state's size in the reader, which checks each word that is written")
    mixtures: int = option(10, "Gaussians in the density of the pen's next move", least=1, most=256)
    dropout: float = rate_option(0.05, "the share of features dropped in training")

    named_axes: ClassVar = dict.fromkeys(
        ["window.embedding.weight", "reader.output.weight", "reader.output.bias"], ("characters",)
    )

    def build(self, codecs: "InkCodecs") -> "HandwritingNetwork":
        from rnnsuite.models.networks.handwriting import HandwritingNetwork

        settings = self.to_dict()
        if not codecs["strokes"].reads_back:
            del settings["reader_size"]
        return HandwritingNetwork(len(codecs["characters"]), **settings)


@dataclass(frozen=True, kw_only=True)
class HandwritingOptions(PageOptions):
    bias: float = option(1.5, "neatness: 0 is as varied as the data, and more is neater", least=0, most=100)
    seed: int = option(0, "the same seed gives the same strokes, and another seed another hand", least=0)
    style: str | None = file_option("a style's name, or a file of pen strokes with their text, whose hand is imitated")
    width: int = option(60, "wrap lines at this many characters; on paper they wrap at the margin", least=1)
    tries: int = option(
        32, "write a word up to this many times, until the model can read it back", least=1, most=256, most_served=32
    )
