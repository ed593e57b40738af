"""Training the encoder-decoder."""

from torch import Tensor

from rnnsuite.apps.common.module import AppModule, TensorBatch
from rnnsuite.apps.translate import APP


class TranslateModule(AppModule):
    app = APP
    default_learning_rate = 4e-3

    def loss(self, batch: TensorBatch) -> Tensor:
        source, target = ((batch[side], batch[f"{side}_lengths"]) for side in ("source", "target"))
        return self.network(*source, *target, self.config.label_smoothing)
