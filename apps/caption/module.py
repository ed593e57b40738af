"""Training the captioner."""

from typing import cast

from torch import Tensor, nn

from rnnsuite.apps.caption import APP
from rnnsuite.apps.caption.config import CaptionConfig
from rnnsuite.apps.caption.predictor import CaptionPredictor
from rnnsuite.apps.common.config import Decoding
from rnnsuite.apps.common.module import TensorBatch
from rnnsuite.apps.common.vision.module import VisionModule
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.caption import CaptionExamples
from rnnsuite.datamodules.codecs.images import CaptionCodecs
from rnnsuite.datamodules.formats.records import CaptionedImage
from rnnsuite.models.networks.captioner import Captioner


class CaptionModule(VisionModule[CaptionedImage, CaptionCodecs, CaptionPredictor]):
    app = APP
    config: CaptionConfig
    network: Captioner

    def loss(self, batch: TensorBatch) -> Tensor:
        features = self.features(batch)
        return self.network(features, batch["caption"], batch["caption_lengths"], self.config.label_smoothing)

    def embeddings(self, network: nn.Module, codecs: CaptionCodecs) -> list[tuple[Tensor, list[str]]]:
        return [(network.get_parameter("decoder.embedding.weight"), codecs["pieces"].names)]

    def predictions(self, data: DataModule[CaptionedImage, CaptionCodecs], split: str) -> list[str]:
        """From the cache, so that no picture is decoded and encoded again each epoch."""
        model, images = self.predictor(), cast(CaptionExamples, data.examples(split)[0]).images
        found = model.describe([images[index] for index in range(len(images))], Decoding())
        return [model.text_of(hypotheses[0]) for hypotheses in found]
