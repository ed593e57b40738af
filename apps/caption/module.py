"""Training the captioner."""

from typing import Any

from torch import Tensor

from rnnsuite.apps.caption import APP
from rnnsuite.apps.common.module import TensorBatch
from rnnsuite.apps.common.vision.module import VisionModule
from rnnsuite.datamodules.codecs import Codecs


class CaptionModule(VisionModule):
    app = APP

    def loss(self, batch: TensorBatch) -> Tensor:
        features = self.features(batch)
        return self.network(features, batch["caption"], batch["caption_lengths"], self.config.label_smoothing)

    def embeddings(self, network: Any, codecs: Codecs) -> list[tuple[Tensor, list[str]]]:
        return [(network.decoder.embedding.weight, codecs["pieces"].names)]

    def predictions(self, data: Any, split: str) -> list[str]:
        """From the cache, so that no picture is decoded and encoded again each epoch."""
        model, images = self.predictor(), data.examples(split)[0].images
        found = model.describe([images[index] for index in range(len(images))], self.app.options())
        return [model.text_of(hypotheses[0]) for hypotheses in found]
