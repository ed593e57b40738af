"""The captioner's settings."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from rnnsuite.apps.common.config import DecoderConfig, rate_option
from rnnsuite.apps.common.vision.config import VisionConfig
from rnnsuite.settings import option

if TYPE_CHECKING:
    from rnnsuite.datamodules.codecs.images import CaptionCodecs
    from rnnsuite.models.networks.captioner import Captioner


@dataclass(frozen=True, kw_only=True)
class CaptionConfig(VisionConfig["CaptionCodecs"], DecoderConfig):
    dropout: float = rate_option(0.25, "the share of features dropped in training")
    no_repeats: bool = option(False, "the search never writes the same three words in a row twice")

    named_axes: ClassVar = {"decoder.embedding.weight": ("pieces",), "decoder.embedding.bias": ("pieces",)}

    def build(self, codecs: "CaptionCodecs") -> "Captioner":
        from rnnsuite.models.networks.captioner import Captioner

        decoder = self.decoder(len(codecs["pieces"]))
        return Captioner(
            self.image_encoder(codecs), self.borrows_encoder, self.grid, self.hidden_size, decoder, self.dropout
        )
