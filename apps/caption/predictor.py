"""Describing pictures."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
from PIL import Image

from rnnsuite.apps.caption import APP
from rnnsuite.apps.caption.config import Pretrained
from rnnsuite.apps.common.config import Decoding
from rnnsuite.apps.common.decoding import DecodingPredictor, State, score_of
from rnnsuite.apps.common.predictor import Result, unlisted, when_set
from rnnsuite.datamodules.batches import Example
from rnnsuite.datamodules.codecs.images import Pixels
from rnnsuite.datamodules.codecs.pieces import Pieces
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.errors import DataError
from rnnsuite.models.search import Hypothesis

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_PIECES = 80
_PICTURES_AT_ONCE = 8
_PANELS_A_ROW = 6


@dataclass(frozen=True)
class Alternative(Result):
    caption: str
    score: float


@dataclass(frozen=True)
class Caption(Result):
    """`image` is None for a picture that came from no file."""

    image: str | None
    caption: str
    score: float
    alternatives: list[Alternative] | None = when_set()
    pixels: np.ndarray = unlisted()
    pieces: list[int] = unlisted()

    def __str__(self) -> str:
        first = f"{self.image}: {self.caption}" if self.image else self.caption
        return "\n".join([first, *(f"  {each.score:.2f}  {each.caption}" for each in self.alternatives or [])])


class Picture(NamedTuple):
    name: str | None
    pixels: np.ndarray


class CaptionPredictor(DecodingPredictor[Picture, Caption]):
    app = APP
    codec_types: ClassVar = {"pieces": Pieces, "pixels": Pixels, "encoder": Pretrained}
    columns = ("caption", "score")
    chunk_size = 64

    def prepare(self, item: Any, options: Decoding) -> Picture:
        if isinstance(item, str | os.PathLike):
            item = Media(str(item))
        if not isinstance(item, Media | Image.Image):
            raise DataError(
                f"This model reads pictures, and was given {type(item).__name__}. Pass a path or a PIL image."
            )
        name = item.name if isinstance(item, Media) else getattr(item, "filename", None) or None
        return Picture(name, self.codecs["pixels"].encode(item))

    def infer(self, prepared: Sequence[Picture], options: Decoding) -> list[Caption]:
        results = []
        for (name, pixels), found in zip(
            prepared, self.describe([{"pixels": p.pixels} for p in prepared], options), strict=True
        ):
            best = [Alternative(self.text_of(each), score_of([each])) for each in found[: options.nbest or 1]]
            alternatives = best if options.nbest else None
            results.append(Caption(name, best[0].caption, best[0].score, alternatives, pixels, found[0].tokens))
        return results

    def describe(self, images: Sequence[Example], options: Decoding) -> list[list[Hypothesis]]:
        """The hypotheses for each image, which holds its `pixels` or its `features`."""
        return self.batched(images, [1] * len(images), partial(self._describe_batch, options=options))

    def text_of(self, hypothesis: Hypothesis) -> str:
        return self.codecs["pieces"].decode(hypothesis.tokens).strip()

    def plot(self, result: Caption, figure: "Figure") -> None:
        weights = self.alignment(self._start([{"pixels": result.pixels}]), result.pieces)
        rows, side = -(-len(weights) // _PANELS_A_ROW), len(result.pixels)
        figure.set_size_inches(1.8 * _PANELS_A_ROW, 2.05 * rows)
        for number, (piece, cells) in enumerate(zip(self.codecs["pieces"].shown(result.pieces), weights, strict=True)):
            grid = Image.fromarray((cells / cells.max()).reshape(self.config.grid, -1))
            light = np.asarray(grid.resize((side, side), Image.Resampling.BILINEAR))[:, :, None]
            axes = figure.add_subplot(rows, _PANELS_A_ROW, number + 1)
            axes.imshow((result.pixels * (0.15 + 0.85 * light)).astype(np.uint8))
            axes.set_title(piece, parse_math=False)
            axes.set_axis_off()

    def _describe_batch(self, images: list[Example], options: Decoding) -> list[list[Hypothesis]]:
        return self.search(self._start(images), [_MOST_PIECES] * len(images), options)

    def _start(self, images: list[Example]) -> State:
        if "features" in images[0]:
            return State(*self.run("start", features=np.stack([image["features"] for image in images])))
        pixels = np.stack([image["pixels"] for image in images])
        parts = np.split(pixels, range(_PICTURES_AT_ONCE, len(pixels), _PICTURES_AT_ONCE))
        return State(*self.run("start", features=np.concatenate([self.run("look", pixels=part) for part in parts])))
