"""The tree app's settings."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from rnnsuite.apps.common.config import WordConfig, layers_option, rate_option, size_option
from rnnsuite.models.cell_names import CELLS
from rnnsuite.settings import Settings, file_option, option

if TYPE_CHECKING:
    from rnnsuite.datamodules.codecs.text.features import ClassifierCodecs
    from rnnsuite.models.networks.tree_classifier import TreeClassifier


@dataclass(frozen=True, kw_only=True)
class TreeConfig(WordConfig["ClassifierCodecs"]):
    cell: str = option("lstm", "srn is the recursive network, and lstm the Tree-LSTM", choices=CELLS)
    embedding_size: int = size_option(64, "features of a word")
    hidden_size: int = size_option(96, "the size of a node's state")
    layers: int = layers_option(1, "recursive layers, one above the other")
    bidirectional: bool = option(False, "also run from the root down, so that a label may depend on its context")
    dropout: float = rate_option(0.3, "the share of features dropped in training")

    named_axes: ClassVar = {"embedding.weight": ("words",), "output.weight": ("labels",), "output.bias": ("labels",)}

    def build(self, codecs: "ClassifierCodecs") -> "TreeClassifier":
        from rnnsuite.models.layers.embeddings import TokenEmbedding
        from rnnsuite.models.networks.tree_classifier import TreeClassifier

        return TreeClassifier(
            {
                "embedding": TokenEmbedding(len(codecs["words"]), self.embedding_size),
                "vectors": self.word_vectors(codecs),
            },
            len(codecs["labels"]),
            cell=self.cell,
            hidden_size=self.hidden_size,
            layers=self.layers,
            bidirectional=self.bidirectional,
            dropout=self.dropout,
        )


@dataclass(frozen=True, kw_only=True)
class TreeOptions(Settings):
    plot: str | None = file_option("draw the tree into this PNG, SVG or PDF file, numbered from the second on")
