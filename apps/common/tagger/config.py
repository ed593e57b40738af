"""The settings of the tagger, which finds entities, words and parts of speech."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from rnnsuite.apps.common.config import cell_option, layers_option, rate_option, size_option
from rnnsuite.apps.common.text.config import EncoderConfig, encoder_layers_option
from rnnsuite.settings import option

if TYPE_CHECKING:
    from rnnsuite.datamodules.codecs.text.tags import TaggerCodecs
    from rnnsuite.models.layers.embeddings import FeatureLayer
    from rnnsuite.models.networks.tagger import Tagger


@dataclass(frozen=True, kw_only=True)
class TaggerConfig(EncoderConfig):
    cell: str = cell_option("lstm")
    embedding_size: int = size_option(64, "features of a token")
    hidden_size: int = size_option(128, "the state's size in each direction over the tokens")
    layers: int = layers_option(1)
    bidirectional: bool = option(True, "read the sentence in both directions")
    dropout: float = rate_option(0.35, "the share of features dropped in training")
    word_dropout: float = rate_option(0.0, "how often a token's embedding, spelling or vector is hidden in training")
    encoder_layers: int = encoder_layers_option(4)

    named_axes: ClassVar = {
        "embedding.weight": ("words",),
        "characters.embedding.weight": ("characters",),
        "pairs.weight": ("pairs",),
        "output.weight": ("tags",),
        "output.bias": ("tags",),
        "crf.start": ("tags",),
        "crf.transitions": ("tags", "tags"),
        "crf.end": ("tags",),
    }

    def tagger(
        self, codecs: "TaggerCodecs", speller: "FeatureLayer | None" = None, pairs: "FeatureLayer | None" = None
    ) -> "Tagger":
        """`speller` and `pairs` are the layers of the features that only some taggers have."""
        from rnnsuite.models.layers.crf import CRF
        from rnnsuite.models.layers.embeddings import FeatureLayers, TokenEmbedding, width_of
        from rnnsuite.models.networks.tagger import Tagger
        from rnnsuite.models.recurrent import Recurrent

        features: FeatureLayers = {
            "embedding": TokenEmbedding(len(codecs["words"]), self.embedding_size),
            "characters": speller,
            "vectors": self.word_vectors(codecs),
            "pairs": pairs,
            "pretrained": self.text_encoder(codecs),
        }
        encoder = Recurrent(
            width_of(features), self.hidden_size, self.cell, self.layers, self.bidirectional, self.dropout
        )
        crf = CRF(len(codecs["tags"]), codecs["tags"].allowed())
        return Tagger(features, encoder, crf, self.dropout, self.word_dropout)


@dataclass(frozen=True, kw_only=True)
class WordTaggerConfig(TaggerConfig):
    """A tagger of words, which reads their characters too."""

    character_size: int = size_option(48, "the state's size in each direction over a word's characters")

    def build(self, codecs: "TaggerCodecs") -> "Tagger":
        from rnnsuite.models.layers.embeddings import CharEncoder
        from rnnsuite.models.recurrent import Recurrent

        reader = Recurrent(32, self.character_size, self.cell, bidirectional=True)
        return self.tagger(codecs, speller=CharEncoder(len(codecs["characters"]), reader))
