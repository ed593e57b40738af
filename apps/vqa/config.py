"""The settings of the network that answers questions about pictures."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from rnnsuite.apps.common.config import cell_option, layers_option, rate_option, size_option
from rnnsuite.apps.common.vision.config import VisionConfig
from rnnsuite.settings import Settings, file_option, option

if TYPE_CHECKING:
    from rnnsuite.datamodules.codecs.images import VqaCodecs
    from rnnsuite.models.networks.vqa import VqaNetwork


@dataclass(frozen=True, kw_only=True)
class VqaConfig(VisionConfig["VqaCodecs"]):
    cell: str = cell_option("gru")
    embedding_size: int = size_option(64, "features of a word")
    hidden_size: int = size_option(64, "the state's size in each direction")
    layers: int = layers_option(1)
    bidirectional: bool = option(True, "read the question in both directions")
    dropout: float = rate_option(0.1, "the share of features dropped in training")
    prior: float = rate_option(0.0, "the share of an answer's logit that comes from the question alone")

    named_axes: ClassVar = {
        "question.embedding.weight": ("words",),
        "blind.embedding.weight": ("words",),
        **{f"{layer}.{part}": ("answers",) for layer in ("output", "blind_output") for part in ("weight", "bias")},
    }

    def build(self, codecs: "VqaCodecs") -> "VqaNetwork":
        from rnnsuite.models.networks.vqa import QuestionEncoder, VqaNetwork
        from rnnsuite.models.recurrent import Recurrent

        sizes = self.embedding_size, self.hidden_size, self.cell, self.layers, self.bidirectional, self.dropout
        question, blind = (QuestionEncoder(len(codecs["words"]), Recurrent(*sizes), self.dropout) for _ in range(2))
        encoder, answers = self.image_encoder(codecs), len(codecs["answers"])
        return VqaNetwork(encoder, self.borrows_encoder, self.grid, question, blind, answers, self.dropout, self.prior)


@dataclass(frozen=True, kw_only=True)
class VqaOptions(Settings):
    question: str | None = option(None, "what to ask of each picture that comes without a question")
    nbest: int | None = option(None, "also give this many alternatives, best first", least=1, most=256)
    plot: str | None = file_option("draw the attention into this PNG, SVG or PDF file, numbered from the second on")
