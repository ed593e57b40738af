"""Pictures with their captions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rnnsuite.datamodules.base import DataModule, Examples
from rnnsuite.datamodules.batches import Example
from rnnsuite.datamodules.cache import CachedExamples, cached, content_hash
from rnnsuite.datamodules.codecs import Codecs
from rnnsuite.datamodules.codecs.images import Pixels, open_image
from rnnsuite.datamodules.codecs.pieces import Pieces, fewest_pieces
from rnnsuite.datamodules.codecs.words import split_words
from rnnsuite.datamodules.formats import captions
from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.records import CaptionedImage
from rnnsuite.datamodules.settings import PieceLoader, Reading
from rnnsuite.terminal import track

_PICTURES_AT_ONCE = 8


@dataclass(frozen=True)
class Features:
    """A frozen encoder: (batch, size, size, 3) pixels to (batch, cells, channels). `key` tells it from others."""

    function: Callable[[np.ndarray], np.ndarray]
    key: str


@dataclass(frozen=True)
class Captioned:
    """An example for each caption, over a cache that holds each picture once."""

    images: CachedExamples
    captions: list[tuple[int, np.ndarray]]

    def __getitem__(self, index: int) -> Example:
        image, caption = self.captions[index]
        return {**self.images[image], "caption": caption}


class CaptionDataModule(DataModule[CaptionedImage]):
    """An example has `pixels`; or, once the app has set `features`, `features` in their place."""

    Settings = PieceLoader
    largest_default_batch = 64
    key_name = "picture"
    features: Features | None = None

    def read(self, source: Any, reading: Reading, problems: Problems) -> Mapping[str, Iterator[CaptionedImage]]:
        return captions.read(source, reading, problems)

    def size(self, record: CaptionedImage) -> int:
        open_image(record.image, at_least=8)  # A cut-off picture shows only when it is decoded.
        return max(len(split_words(caption)) for caption in record.captions)

    def check_trainable(self, record: CaptionedImage, size: int) -> None:
        super().check_trainable(record, max(size, *map(fewest_pieces, record.captions)))

    def key(self, record: CaptionedImage) -> str:
        return content_hash(record.image)

    def fit_codecs(self, records: Sequence[CaptionedImage], base: Codecs | None, keep_labels: bool) -> Codecs:
        texts = [caption for record in records for caption in record.captions]
        pieces = Pieces.fit(texts, self.settings.vocabulary_size, (base or {}).get("pieces"))
        return {"pieces": pieces, "pixels": Pixels(224)}

    def encode(self, record: CaptionedImage) -> Example:
        return {"pixels": self.codecs["pixels"].encode(record.image)}

    def encode_all(self, records: Sequence[CaptionedImage]) -> tuple[Examples, np.ndarray]:
        # The captions are no part of the key, so features outlive a change of text or tokeniser.
        key = content_hash(self.codecs["pixels"], self.features and self.features.key, [r.image for r in records])
        encode = self.codecs["pieces"].encode
        texts = [(row, encode(text, first=True)) for row, record in enumerate(records) for text in record.captions]
        return Captioned(cached(key, lambda: self._images(records)), texts), np.array([len(ids) for _, ids in texts])

    def _images(self, records: Sequence[CaptionedImage]) -> Iterator[Example]:
        waiting = []
        for number, example in enumerate(map(self.encode, track(records, "Encoding pictures")), 1):
            if self.features is None:
                yield example
                continue
            waiting.append(example["pixels"])
            if len(waiting) == _PICTURES_AT_ONCE or number == len(records):
                yield from ({"features": each} for each in self.features.function(np.stack(waiting)))
                waiting = []
