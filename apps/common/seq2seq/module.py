"""Training the encoder-decoder."""

from typing import Any

from torch import Tensor

from rnnsuite.apps.common.module import TensorBatch
from rnnsuite.apps.common.text.module import EmbeddingModule
from rnnsuite.datamodules.codecs import Codecs


class Seq2SeqModule(EmbeddingModule):
    default_learning_rate = 4e-3

    def embeddings(self, network: Any, codecs: Codecs) -> list[tuple[Tensor, list[str]]]:
        source, target = network.embedding.weight, network.decoder.embedding.weight
        return [(source, codecs["source"].names), (target, codecs["target"].names)]

    def loss(self, batch: TensorBatch) -> Tensor:
        source, target = ((batch[side], batch[f"{side}_lengths"]) for side in ("source", "target"))
        return self.network(*source, *target, self.config.label_smoothing)
