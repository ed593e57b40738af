"""Strokes as an SVG or PNG picture."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Self

import numpy as np
from PIL import Image, ImageDraw

from rnnsuite.apps.handwriting.layout import LINE_HEIGHT

_PIXELS_PER_UNIT = 6.0
_MARGIN, _PEN = 16.0, 2.0  # pixels
_INK = "#14214d"
_OVERSAMPLING = 3
_MOST_PIXELS = 16e6
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Page:
    """Strokes in pixels, from the top left corner."""

    strokes: list[np.ndarray]
    width: float
    height: float

    @classmethod
    def of(cls, texts: Iterable[Sequence[Sequence[Sequence[float]]]]) -> Self:
        """Each text's strokes, one text below the other. An empty one leaves a blank line."""
        placed, width, top = [], 0.0, _MARGIN
        for text in texts:
            strokes = [np.array(stroke) * [_PIXELS_PER_UNIT, -_PIXELS_PER_UNIT] for stroke in text]
            points = np.concatenate([[[0, 0]], *strokes])
            # At least a line's room about the first baseline, so that one-line texts are evenly spaced.
            line = LINE_HEIGHT * _PIXELS_PER_UNIT
            high, low = min(points[:, 1].min(), -0.6 * line), max(points[:, 1].max(), 0.4 * line)
            corner = np.array([_MARGIN, top - high])
            placed += [stroke + corner for stroke in strokes]
            width, top = max(width, points[:, 0].max()), top + low - high
        return cls(placed, width + 2 * _MARGIN, top + _MARGIN)

    def svg(self, title: str) -> str:
        width, height = math.ceil(self.width), math.ceil(self.height)
        # A lone point is doubled, so that its round cap shows as a dot.
        paths = (
            " ".join(f"{x:.1f},{y:.1f}" for x, y in stroke.tolist() * (2 if len(stroke) == 1 else 1))
            for stroke in self.strokes
        )
        return "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
                f'viewBox="0 0 {width} {height}" role="img">',
                f"<title>{escape(_NOT_IN_XML.sub(' ', title))}</title>",
                '<rect width="100%" height="100%" fill="white"/>',
                f'<g fill="none" stroke="{_INK}" stroke-width="{_PEN}" stroke-linecap="round" stroke-linejoin="round">',
                *(f'<path d="M{path}"/>' for path in paths),
                "</g>",
                "</svg>\n",
            ]
        )

    def image(self) -> Image.Image:
        """A page of over 16 megapixels is drawn smaller."""
        shrink = min(1, math.sqrt(_MOST_PIXELS / (self.width * self.height)))
        size = math.ceil(self.width * shrink), math.ceil(self.height * shrink)
        scale = _OVERSAMPLING * shrink
        cover = Image.new("L", (size[0] * _OVERSAMPLING, size[1] * _OVERSAMPLING))
        pen, thickness = ImageDraw.Draw(cover), max(1, round(_PEN * scale))
        for stroke in self.strokes:
            points = [(x, y) for x, y in (stroke * scale).tolist()]
            pen.line(points, fill=255, width=thickness)
            for point in points:
                pen.circle(point, (thickness - 1) / 2, fill=255)
        picture = Image.new("RGB", size, "white")
        picture.paste(_INK, mask=cover.reduce(_OVERSAMPLING))
        return picture
