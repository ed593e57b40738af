"""Training the tagger."""

from typing import ClassVar

from torch import Tensor

from rnnsuite.apps.common.module import TensorBatch
from rnnsuite.apps.common.predictor import M
from rnnsuite.apps.common.text.module import WordModule
from rnnsuite.datamodules.codecs.text.features import WORD_TAGGER, Features
from rnnsuite.datamodules.codecs.text.tags import T, TaggerCodecs
from rnnsuite.datamodules.formats.records import TaggedText
from rnnsuite.models.networks.tagger import Tagger


class TaggerModule(WordModule[TaggedText, TaggerCodecs[T], M]):
    network: Tagger
    features: ClassVar[Features] = WORD_TAGGER
    default_learning_rate = 6e-3
    averages_weights = True

    def loss(self, batch: TensorBatch) -> Tensor:
        emissions = self.network(**self.features.inputs(batch))
        return self.network.crf(emissions, batch["tags"], batch["words_lengths"]).mean()
