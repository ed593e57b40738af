"""Training the handwriting network."""

from torch import Tensor

from rnnsuite.apps.common.module import AppModule, TensorBatch
from rnnsuite.apps.handwriting import APP
from rnnsuite.apps.handwriting.predictor import HandwritingPredictor
from rnnsuite.datamodules.codecs.strokes import InkCodecs
from rnnsuite.datamodules.formats.records import Ink
from rnnsuite.models.layers.losses import ctc_nats
from rnnsuite.models.networks.handwriting import HandwritingNetwork, alignment_penalty

_GUIDANCE = 0.1


class HandwritingModule(AppModule[Ink, InkCodecs, HandwritingPredictor]):
    app = APP
    network: HandwritingNetwork
    default_learning_rate = 7e-3

    def loss(self, batch: TensorBatch) -> Tensor:
        text_lengths, moves, lengths = batch["text_lengths"], batch["moves"], batch["moves_lengths"]
        style = self.network.describe(batch["sample"], batch["sample_lengths"])
        forecast = self.network(batch["text"], text_lengths, moves, lengths, style)
        losses = forecast.nll(moves, lengths) + _GUIDANCE * alignment_penalty(forecast.positions, text_lengths, lengths)
        if self.network.reader:
            log_probs, steps = self.network.read(moves, lengths)
            losses = losses + ctc_nats(log_probs, steps, batch["text"], text_lengths, zero_infinity=True)
        return losses.sum() / lengths.sum()
