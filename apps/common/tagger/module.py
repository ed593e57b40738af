"""Training the tagger."""

from typing import ClassVar

from torch import Tensor

from rnnsuite.apps.common.module import TensorBatch
from rnnsuite.apps.common.text.module import EncoderModule, Reading
from rnnsuite.datamodules.codecs.text.features import WORD_TAGGER, Features
from rnnsuite.datamodules.codecs.text.tags import T, TaggerCodecs
from rnnsuite.datamodules.formats.records import TaggedText
from rnnsuite.models.networks.tagger import Tagger


class TaggerModule(EncoderModule[TaggedText, TaggerCodecs[T], Reading]):
    network: Tagger
    features: ClassVar[Features] = WORD_TAGGER
    default_learning_rate = 6e-3
    averages_weights = prefers_bf16 = True

    def loss(self, batch: TensorBatch) -> Tensor:
        emissions = self.network(**self.features.inputs(batch))
        loss = self.network.crf(emissions, batch["tags"], batch["words_lengths"]).mean()
        if "tag_probabilities" not in batch:
            return loss
        # A teacher's best tags teach the transitions, and its probabilities what else each token could be.
        by_token = -(batch["tag_probabilities"] * emissions.float().log_softmax(dim=2)).sum() / len(emissions)
        return (loss + by_token) / 2
