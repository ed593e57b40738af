"""The language model's settings, and those of its writing."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from rnnsuite.apps.common.config import (
    SamplingOptions,
    TextConfig,
    cell_option,
    layers_option,
    rate_option,
    size_option,
)
from rnnsuite.settings import option

if TYPE_CHECKING:
    from rnnsuite.datamodules.codecs.text.units import LmCodecs
    from rnnsuite.models.networks.language_model import LanguageModel


@dataclass(frozen=True, kw_only=True)
class LmConfig(TextConfig["LmCodecs"]):
    unit: str = option("characters", "what a token is", choices=("characters", "words", "subwords"))
    cell: str = cell_option("lstm")
    embedding_size: int = size_option(128, "features of a token")
    hidden_size: int = size_option(384, "the state's size")
    layers: int = layers_option(1)
    dropout: float = rate_option(0.1, "the share of features dropped in training")
    word_dropout: float = rate_option(0.0, "the share of the tokens read that is hidden in training")
    rare_share: float = option(0.125, "the share of rare tokens that a training step scores", above=0, most=1)

    named_axes: ClassVar = {"embedding.weight": ("units",), "embedding.bias": ("units",)}

    def build(self, codecs: "LmCodecs") -> "LanguageModel":
        from rnnsuite.models.networks.language_model import LanguageModel
        from rnnsuite.models.recurrent import Recurrent

        encoder = Recurrent(self.embedding_size, self.hidden_size, self.cell, self.layers, dropout=self.dropout)
        return LanguageModel(len(codecs["units"]), encoder, self.dropout, self.word_dropout)


@dataclass(frozen=True, kw_only=True)
class LmOptions(SamplingOptions):
    length: int = option(300, "the most tokens to write", least=0, most=100_000, most_served=10_000)
    temperature: float = option(0.7, "lower is more predictable; 0 takes the likeliest token", least=0, most=100)
    score: bool = option(False, "score the text instead of continuing it")
