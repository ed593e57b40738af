"""The classifier's settings."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from rnnsuite.apps.common.config import WordConfig, cell_option, layers_option, rate_option, size_option
from rnnsuite.settings import option

if TYPE_CHECKING:
    from rnnsuite.datamodules.codecs.text.features import ClassifierCodecs
    from rnnsuite.models.networks.classifier import Classifier


@dataclass(frozen=True, kw_only=True)
class SentimentConfig(WordConfig["ClassifierCodecs"]):
    cell: str = cell_option("gru")
    embedding_size: int = size_option(64, "features of a word")
    pair_size: int = size_option(64, "features of a word together with the one before it")
    hidden_size: int = size_option(96, "the state's size in each direction")
    layers: int = layers_option(1)
    bidirectional: bool = option(True, "read the text in both directions")
    pooling: str = option(
        "attention", "how a text's states are pooled into one vector", choices=("last", "mean", "max", "attention")
    )
    dropout: float = rate_option(0.5, "the share of features dropped in training")

    named_axes: ClassVar = {
        "embedding.words.weight": ("words",),
        "embedding.pairs.weight": ("pairs",),
        "output.weight": ("labels",),
        "output.bias": ("labels",),
        "thresholds": ("labels",),
    }
    # Most of what a classifier learns is in its tables, and most rows are met only a few times.
    lr_scales: ClassVar = {"embedding.": 2.0}

    def build(self, codecs: "ClassifierCodecs") -> "Classifier":
        from rnnsuite.models.layers.embeddings import FeatureLayers, TokenEmbedding, width_of
        from rnnsuite.models.networks.classifier import Classifier
        from rnnsuite.models.recurrent import Recurrent

        features: FeatureLayers = {
            "embedding.words": TokenEmbedding(len(codecs["words"]), self.embedding_size),
            "embedding.pairs": TokenEmbedding(len(codecs["pairs"]), self.pair_size, "pairs"),
            "vectors": self.word_vectors(codecs),
        }
        encoder = Recurrent(
            width_of(features), self.hidden_size, self.cell, self.layers, self.bidirectional, self.dropout
        )
        return Classifier(features, encoder, len(codecs["labels"]), self.pooling, self.dropout)
