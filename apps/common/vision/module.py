"""Training a network that looks at pictures, through a borrowed encoder or its own."""

import numpy as np
from torch import Tensor, nn

from rnnsuite.apps.common.loading.torch_runner import TorchRunner
from rnnsuite.apps.common.module import TensorBatch
from rnnsuite.apps.common.predictor import M
from rnnsuite.apps.common.text.module import EmbeddingModule
from rnnsuite.apps.common.vision.config import VisionConfig, fetch_resnet
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs.images import Pixels, PretrainedEncoder, V
from rnnsuite.datamodules.pipeline.binding import FrozenEncoder
from rnnsuite.datamodules.pipeline.task import R
from rnnsuite.errors import UsageError
from rnnsuite.models.layers.image_encoder import ImageEncoder

# At the others' rate, a pretrained ResNet would soon lose what it knows.
_RESNET_LR_SCALE = 0.02


class VisionModule(EmbeddingModule[R, V, M]):
    config: VisionConfig[V]
    network: ImageEncoder

    def features(self, batch: TensorBatch) -> Tensor:
        """(pictures, cells, channels)."""
        return batch["features"] if "features" in batch else self.network.look(batch["pixels"])

    def fit_codecs(self, data: DataModule[R, V]) -> V:
        name = self.config.encoder
        if self.codecs and self.config.borrows_encoder and not self.network.borrowed:
            raise UsageError("This model has trained its own encoder. To leave that as it is, use --freeze encoder.")
        codecs = super().fit_codecs(data)
        codecs["pixels"] = Pixels(self.config.image_size or (64 if name == "small" else 224))
        if name != "small":
            known = "encoder" in self.codecs
            codecs["encoder"] = self.codecs["encoder"] if known else PretrainedEncoder(name, fetch_resnet(name)[1])
        return codecs

    def new_network(self, codecs: V) -> nn.Module:
        network = self.config.build(codecs)
        if "encoder" in codecs and self.config.unfreeze and not self.codecs:
            network.get_submodule("encoder").load_state_dict(
                fetch_resnet(self.config.encoder, codecs["encoder"].sha256)[0]
            )
        return network

    def lr_scale(self, weight: str) -> float:
        in_resnet = weight.startswith("encoder.") and self.config.encoder != "small"
        return _RESNET_LR_SCALE if in_resnet else super().lr_scale(weight)

    def frozen_encoder(self) -> FrozenEncoder | None:
        if not self.config.borrows_encoder:
            return None
        return FrozenEncoder(self._look, f"{self.codecs['encoder'].sha256} {self.config.grid} {self.codecs['pixels']}")

    def _look(self, pixels: np.ndarray) -> np.ndarray:
        return TorchRunner(self.network)("look", pixels=pixels)
