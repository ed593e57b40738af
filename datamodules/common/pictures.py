"""What the datamodules of pictures share: each picture is decoded, and perhaps encoded by a frozen network, once."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs.images import V
from rnnsuite.datamodules.formats.records import CaptionedImage, Media, Question
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.datamodules.pipeline.binding import FrozenEncoder
from rnnsuite.datamodules.pipeline.cache import CachedExamples, cached, content_hash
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

    def pictures(self, images: Sequence[Media]) -> CachedExamples:
        # No text is part of the key, so features outlive a change of text or tokeniser.
        key = content_hash(self.codecs["pixels"], self.features and self.features.key, list(images))
        return cached(key, lambda: self._encoded(images))

    def _encoded(self, images: Sequence[Media]) -> Iterator[Example]:
        waiting = []
        for number, pixels in enumerate(map(self.codecs["pixels"].encode, track(images, "Encoding pictures")), 1):
            if self.features is None:
                yield {"pixels": pixels}
                continue
            waiting.append(pixels)
            if len(waiting) == _PICTURES_AT_ONCE or number == len(images):
                yield from ({"features": each} for each in self.features.function(np.stack(waiting)))
                waiting = []
