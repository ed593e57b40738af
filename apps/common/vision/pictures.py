"""What the predictors that look at pictures share."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PIL import Image

from rnnsuite.apps.common.predictor import Runner, trace_lengths
from rnnsuite.datamodules.codecs.images import Pixels
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.errors import DataError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PICTURES_AT_ONCE = 8


class Picture(NamedTuple):
    name: str | None
    pixels: np.ndarray

    @classmethod
    def of(cls, item: object, codec: Pixels) -> "Picture":
        if isinstance(item, str | os.PathLike):
            item = Media(str(item))
        if not isinstance(item, Media | Image.Image):
            raise DataError(
                f"This model reads pictures, and was given {type(item).__name__}. Pass a path or a PIL image."
            )
        name = item.name if isinstance(item, Media) else getattr(item, "filename", None) or None
        return cls(name, codec.encode(item))


def made_up_pictures(size: int, codec: Pixels) -> list[Example]:
    """For `trace_calls`."""
    rng = np.random.default_rng(size)
    coarse = (Image.fromarray(rng.integers(256, size=(6, 6, 3), dtype=np.uint8)) for _ in trace_lengths(size))
    return [{"pixels": np.array(each.resize((codec.size, codec.size)))} for each in coarse]


def features_of(run: Runner, images: Sequence[Example]) -> np.ndarray:
    """(images, cells, channels). Each image holds its `pixels` or its `features`."""
    if "features" in images[0]:
        return np.stack([image["features"] for image in images])
    pixels = np.stack([image["pixels"] for image in images])
    parts = np.split(pixels, range(_PICTURES_AT_ONCE, len(pixels), _PICTURES_AT_ONCE))
    return np.concatenate([run("look", pixels=part) for part in parts])


def show_attention(axes: "Axes", pixels: np.ndarray, weights: np.ndarray, title: str) -> None:
    """The picture, lit where it was looked at. weights: (cells,) of a square grid."""
    grid = Image.fromarray((weights / weights.max()).reshape(round(len(weights) ** 0.5), -1))
    light = np.asarray(grid.resize(pixels.shape[:2], Image.Resampling.BILINEAR))[:, :, None]
    axes.imshow((pixels * (0.15 + 0.85 * light)).astype(np.uint8))
    axes.set_title(title, parse_math=False, wrap=True)
    axes.set_axis_off()
