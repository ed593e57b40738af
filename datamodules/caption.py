"""Pictures with their captions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rnnsuite.datamodules.base import Examples
from rnnsuite.datamodules.codecs.images import CaptionCodecs, Pixels, open_image
from rnnsuite.datamodules.codecs.text.pieces import Pieces, fewest_pieces
from rnnsuite.datamodules.codecs.text.words import split_words
from rnnsuite.datamodules.common.pictures import PictureDataModule
from rnnsuite.datamodules.formats.images import captions
from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.records import CaptionedImage
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.datamodules.pipeline.cache import CachedExamples, content_hash
from rnnsuite.datamodules.pipeline.holdout import sample_of
from rnnsuite.datamodules.pipeline.memo import Outputs
from rnnsuite.datamodules.settings import PieceLoader, Reading


@dataclass(frozen=True)
class CaptionExamples:
    """An example for each caption, over a cache that holds each picture once."""

    images: CachedExamples | Outputs
    captions: list[tuple[int, np.ndarray]]

    def __getitem__(self, index: int) -> Example:
        image, caption = self.captions[index]
        return {**self.images[image], "caption": caption}


class CaptionDataModule(PictureDataModule[CaptionedImage, CaptionCodecs]):
    Settings = PieceLoader
    settings: PieceLoader
    largest_default_batch = 64
    key_name = "picture"

    def read(self, source: object, reading: Reading, problems: Problems) -> Mapping[str, Iterator[CaptionedImage]]:
        return captions.read(source, reading, problems)

    def size(self, record: CaptionedImage) -> int:
        open_image(record.image, at_least=8)  # A cut-off picture shows only when it is decoded.
        return max(len(split_words(caption)) for caption in record.captions)

    def check_trainable(self, record: CaptionedImage, size: int) -> None:
        super().check_trainable(record, max(size, *map(fewest_pieces, record.captions)))

    def key(self, record: CaptionedImage) -> str:
        return content_hash(record.image)

    def inputs(self, records: Sequence[CaptionedImage]) -> Sequence[object]:
        return [record.image for record in records]

    def fit_codecs(
        self, records: Sequence[CaptionedImage], base: CaptionCodecs | None, keep_labels: bool
    ) -> CaptionCodecs:
        texts = [caption for record in records for caption in record.captions]
        pieces = Pieces.fit(sample_of(texts), self.settings.vocabulary_size, base["pieces"] if base else None)
        return {"pieces": pieces, "pixels": Pixels(224)}

    def encode_all(self, records: Sequence[CaptionedImage]) -> tuple[Examples, np.ndarray]:
        encode = self.codecs["pieces"].encode
        texts = [(row, encode(text, first=True)) for row, record in enumerate(records) for text in record.captions]
        return CaptionExamples(self.pictures([record.image for record in records]), texts), np.array(
            [len(ids) for _, ids in texts]
        )
