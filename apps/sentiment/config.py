"""The classifier's settings."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from rnnsuite.apps.common.config import MinScore, cell_option, layers_option, rate_option, size_option
from rnnsuite.apps.common.text.config import EncoderConfig
from rnnsuite.settings import option

if TYPE_CHECKING:
    from rnnsuite.datamodules.codecs.text.features import ClassifierCodecs
    from rnnsuite.models.networks.classifier import Classifier


@dataclass(frozen=True, kw_only=True)
class SentimentConfig(EncoderConfig["ClassifierCodecs"]):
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
    linear: bool = option(True, "mix in logistic regressions over n-grams and over any pretrained features")

    named_axes: ClassVar = {
        "embedding.words.weight": ("words",),
        "embedding.pairs.weight": ("pairs",),
        "output.weight": ("labels",),
        "output.bias": ("labels",),
        "thresholds": ("labels",),
        "ngrams.table": ("ngrams", "labels"),
        "ngrams.bias": ("labels",),
        "mean.table": (None, "labels"),
        "mean.bias": ("labels",),
    }
    tuned_on_dev: ClassVar = ("temperature", "thresholds", "mixture")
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
            "pretrained": self.text_encoder(codecs),
        }
        encoder = Recurrent(
            width_of(features), self.hidden_size, self.cell, self.layers, self.bidirectional, self.dropout
        )
        # By the codec and not by `linear`, which a checkpoint from before that setting would take for true.
        ngrams = len(codecs.get("ngrams", ()))
        return Classifier(features, encoder, len(codecs["labels"]), self.pooling, self.dropout, ngrams)


@dataclass(frozen=True, kw_only=True)
class SentimentOptions(MinScore):
    explain: bool = option(False, "show the words that speak most for and against the label")
