"""Training the encoder-decoder."""

from torch import Tensor, nn

from rnnsuite.apps.common.module import TensorBatch
from rnnsuite.apps.common.predictor import M
from rnnsuite.apps.common.seq2seq.config import Seq2SeqConfig
from rnnsuite.apps.common.text.module import EmbeddingModule
from rnnsuite.datamodules.codecs.text.pieces import S
from rnnsuite.datamodules.pipeline.task import R


class Seq2SeqModule(EmbeddingModule[R, S, M]):
    config: Seq2SeqConfig
    default_learning_rate = 4e-3

    def embeddings(self, network: nn.Module, codecs: S) -> list[tuple[Tensor, list[str]]]:
        source, target = map(network.get_parameter, ("embedding.weight", "decoder.embedding.weight"))
        return [(source, codecs["source"].names), (target, codecs["target"].names)]

    def loss(self, batch: TensorBatch) -> Tensor:
        source, target = ((batch[side], batch[f"{side}_lengths"]) for side in ("source", "target"))
        # Only when asked for, since a subclass's network may not know of it.
        share = self.config.rare_share
        sampling = {"rare_share": share} if self.training and share < 1 else {}
        return self.network(*source, *target, self.config.label_smoothing, **sampling)
