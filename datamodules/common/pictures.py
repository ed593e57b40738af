"""What the datamodules of pictures share: each picture is decoded, and perhaps encoded by a frozen network, once."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs.images import Pixels, V
from rnnsuite.datamodules.formats.records import CaptionedImage, Media, Question
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.datamodules.pipeline.binding import FrozenEncoder
from rnnsuite.datamodules.pipeline.cache import CachedExamples, cached, content_hash
from rnnsuite.datamodules.pipeline.memo import Outputs
from rnnsuite.terminal import track

Pictured = TypeVar("Pictured", CaptionedImage, Question)
_PICTURES_AT_ONCE = 8


class PictureDataModule(DataModule[Pictured, V]):
    """An example has `pixels`; or, where the model has a frozen encoder, `features` in their place."""

    @property
    def features(self) -> FrozenEncoder | None:
        """From (batch, size, size, 3) pixels to (batch, cells, channels)."""
        return self.binding.encoder

    def encode(self, record: Pictured) -> Example:
        return {"pixels": self.codecs["pixels"].encode(record.image)}

    def pictures(self, images: Sequence[Media]) -> CachedExamples | Outputs:
        """No text is part of their keys, so they outlive a change of text or tokeniser."""
        codec: Pixels = self.codecs["pixels"]
        tracked = track(images, "Encoding pictures")
        if self.features is None:
            key = content_hash(codec, list(images))
            return cached(key, lambda: ({"pixels": codec.encode(image)} for image in tracked))
        return self.features.features(
            tracked, _PICTURES_AT_ONCE, lambda _: 1, lambda some: np.stack([*map(codec.encode, some)])
        )
