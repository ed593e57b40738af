"""The encoder-decoder's settings."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from rnnsuite.apps.common.config import DecoderConfig
from rnnsuite.errors import UsageError
from rnnsuite.models.cell_names import CELLS
from rnnsuite.settings import option

if TYPE_CHECKING:
    from rnnsuite.datamodules.codecs.text.pieces import Seq2SeqCodecs
    from rnnsuite.models.networks.seq2seq import Seq2Seq
    from rnnsuite.models.recurrent import Recurrent


@dataclass(frozen=True, kw_only=True)
class Seq2SeqConfig(DecoderConfig):
    cell: str = option("lstm", "the recurrent cell; with tdnn, the decoder is an LSTM", choices=CELLS)
    bidirectional: bool = option(True, "read the source in both directions, each with half the width")
    rare_share: float = option(1.0, "the share of rare tokens that a training step scores", above=0, most=1)

    named_axes: ClassVar = {
        "embedding.weight": ("source",),
        "decoder.embedding.weight": ("target",),
        "decoder.embedding.bias": ("target",),
    }

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.bidirectional and self.hidden_size and self.hidden_size % 2:
            raise UsageError(f"hidden_size is shared by two directions, so it must be even, not {self.hidden_size}.")

    def build(self, codecs: "Seq2SeqCodecs") -> "Seq2Seq":
        from rnnsuite.models.networks.seq2seq import Seq2Seq

        return Seq2Seq(len(codecs["source"]), self.encoder(), self.decoder(len(codecs["target"])), self.dropout)

    def encoder(self) -> "Recurrent":
        from rnnsuite.models.recurrent import Recurrent

        state_size = self.hidden_size // 2 if self.bidirectional else self.hidden_size
        return Recurrent(self.hidden_size, state_size, self.cell, self.layers, self.bidirectional, self.dropout)
