"""The segmenter's settings."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rnnsuite.apps.common.config import size_option
from rnnsuite.apps.common.tagger.config import TaggerConfig

if TYPE_CHECKING:
    from rnnsuite.datamodules.codecs.text.tags import BoundaryTags, TaggerCodecs
    from rnnsuite.models.networks.tagger import Tagger


@dataclass(frozen=True, kw_only=True)
class SegmentConfig(TaggerConfig):
    pair_size: int = size_option(32, "features of a character together with a neighbour")

    def build(self, codecs: "TaggerCodecs[BoundaryTags]") -> "Tagger":
        from rnnsuite.models.layers.embeddings import NeighbourEmbedding

        return self.tagger(codecs, pairs=NeighbourEmbedding(len(codecs["pairs"]), self.pair_size))
