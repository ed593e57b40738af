"""Training the tagger."""

from torch import Tensor

from rnnsuite.apps.common.module import TensorBatch
from rnnsuite.apps.common.text.module import WordModule

_FEATURES = ("spellings", "spelled", "pieces", "pairs")


class TaggerModule(WordModule):
    default_learning_rate = 6e-3
    averages_weights = True

    def loss(self, batch: TensorBatch) -> Tensor:
        lengths = batch["words_lengths"]
        emissions = self.network(batch["words"], lengths, **{name: batch.get(name) for name in _FEATURES})
        return self.network.crf(emissions, batch["tags"], lengths).mean()
