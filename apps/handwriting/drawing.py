"""Strokes as SVG, PNG or PDF pictures."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image, ImageDraw

from rnnsuite.apps.handwriting.layout import LINE_HEIGHT
from rnnsuite.apps.handwriting.paper import PageOptions
from rnnsuite.terminal import fit_for_xml

_PIXELS_PER_UNIT = 6.0
_MARGIN, _PEN = 16.0, 2.0  # pixels
_MM_AN_INCH, _POINTS_AN_INCH, _SCREEN_DPI, _PRINT_DPI = 25.4, 72, 96, 300
# In heights of a small letter: the room above a page's first baseline, and the pen's width.
_ASCENT, _PEN_ON_PAPER = 2.8, 0.14
# An animation's pace: the ink of a second in widths of the pen, and the seconds of a lift.
_PACE, _LIFT = 220, 0.04
_ANIMATION = (
    "<style>@keyframes write{from{stroke-dashoffset:1;visibility:hidden}}"
    "@media(prefers-reduced-motion:no-preference){.written path{stroke-dasharray:1 2;animation:write linear backwards}}"
    "</style>"
)
_OVERSAMPLING = 3
_MOST_PIXELS = 16e6
_PLAIN = PageOptions()


@dataclass(frozen=True)
class Page:
    """Strokes from the top left corner: in pixels, or on paper in millimetres."""

    strokes: list[np.ndarray]
    width: float
    height: float
    options: PageOptions = _PLAIN

    @classmethod
    def of(cls, texts: Iterable[Sequence[Sequence[Sequence[float]]]], options: PageOptions = _PLAIN) -> Self:
        """Each text's strokes, one text below the other, on a page that just holds them. An empty one leaves a line."""
        placed, top = [], _MARGIN
        for text in texts:
            strokes = [np.array(stroke) * [_PIXELS_PER_UNIT, -_PIXELS_PER_UNIT] for stroke in text]
            points = np.concatenate([[[0, 0]], *strokes])
            # At least a line's room about the first baseline, so that one-line texts are evenly spaced.
            line = LINE_HEIGHT * _PIXELS_PER_UNIT
            high, low = min(points[:, 1].min(), -0.6 * line), max(points[:, 1].max(), 0.4 * line)
            placed.append(([stroke + np.array([_MARGIN, top - high]) for stroke in strokes], points[:, 0].max()))
            top += low - high
        width, share = max((right for _, right in placed), default=0.0), options.share_of_slack
        strokes = [stroke + np.array([share * (width - right), 0]) for text, right in placed for stroke in text]
        return cls(strokes, width + 2 * _MARGIN, top + _MARGIN, options)

    @classmethod
    def on_paper(cls, lines: Iterable[list[np.ndarray]], options: PageOptions) -> Iterator[Self]:
        """As many pages as the lines need. Their strokes are in millimetres, from the left margin and the baseline."""
        sheet, baseline = options.sheet, None
        strokes: list[np.ndarray] = []
        for line in lines:
            heights = np.concatenate([[[0, 0]], *line])[:, 1]
            if baseline and (baseline := baseline + sheet.line_spacing) - heights.min() > sheet.height - sheet.margin:
                if not line:
                    continue
                yield cls(strokes, sheet.width, sheet.height, options)
                strokes, baseline = [], None
            baseline = baseline or sheet.margin + max(_ASCENT * sheet.letter_height, heights.max())
            strokes += [stroke * [1, -1] + [sheet.margin, baseline] for stroke in line]
        yield cls(strokes, sheet.width, sheet.height, options)

    def svg(self, title: str) -> str:
        options = self.options
        width, height = (self.width, self.height) if options.paper else (math.ceil(self.width), math.ceil(self.height))
        unit, digits = ("mm", 2) if options.paper else ("", 1)
        # A lone point is doubled, so that its round cap shows as a dot.
        paths = (
            " ".join(f"{x:.{digits}f},{y:.{digits}f}" for x, y in stroke.tolist() * (2 if len(stroke) == 1 else 1))
            for stroke in self.strokes
        )
        timings = self._timings() if options.animate else [""] * len(self.strokes)
        return "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}{unit}" height="{height:g}{unit}" '
                f'viewBox="0 0 {width:g} {height:g}" role="img"' + ' class="written"' * options.animate + ">",
                f"<title>{escape(fit_for_xml(title))}</title>",
                *[_ANIMATION] * options.animate,
                *[f'<rect width="100%" height="100%" fill="{self.background}"/>'] * bool(self.background),
                f'<g fill="none" stroke="{options.ink}" stroke-width="{self.pen_width:.3}" '
                'stroke-linecap="round" stroke-linejoin="round">',
                *(f'<path d="M{path}"{timing}/>' for path, timing in zip(paths, timings, strict=True)),
                "</g>",
                "</svg>\n",
            ]
        )

    @property
    def dpi(self) -> float:
        """Of `image`. A page of over 16 megapixels is drawn smaller."""
        dpi = _PRINT_DPI if self.options.paper else _SCREEN_DPI
        return min(dpi, math.sqrt(_MOST_PIXELS / (self.width * self.height)) * self.units_an_inch)

    def image(self) -> Image.Image:
        zoom = self.dpi / self.units_an_inch
        size = math.ceil(self.width * zoom), math.ceil(self.height * zoom)
        scale = _OVERSAMPLING * zoom
        cover = Image.new("L", (size[0] * _OVERSAMPLING, size[1] * _OVERSAMPLING))
        pen, thickness = ImageDraw.Draw(cover), max(1, round(self.pen_width * scale))
        for stroke in self.strokes:
            points = [(x, y) for x, y in (stroke * scale).tolist()]
            pen.line(points, fill=255, width=thickness)
            for point in points:
                pen.circle(point, (thickness - 1) / 2, fill=255)
        if self.options.background == "none":
            (picture := Image.new("RGB", size, self.options.ink)).putalpha(cover.reduce(_OVERSAMPLING))
            return picture
        picture = Image.new("RGB", size, self.background or "white")
        picture.paste(self.options.ink, mask=cover.reduce(_OVERSAMPLING))
        return picture

    @property
    def units_an_inch(self) -> float:
        return _MM_AN_INCH if self.options.paper else _SCREEN_DPI

    @property
    def pen_width(self) -> float:
        return _PEN_ON_PAPER * self.options.sheet.letter_height if self.options.paper else _PEN

    @property
    def background(self) -> str | None:
        """A plotter would draw the outline of a rectangle."""
        colour = self.options.background or ("none" if self.options.paper else "white")
        return None if colour == "none" else colour

    def _timings(self) -> Iterator[str]:
        now = 0.0
        for stroke in self.strokes:
            lasts = _LIFT + np.hypot(*np.diff(stroke, axis=0).T).sum() / (_PACE * self.pen_width)
            yield f' pathLength="1" style="animation-delay:{now:.2f}s;animation-duration:{lasts:.2f}s"'
            now += lasts + _LIFT


def write_pdf(pages: Iterable[Page], path: Path) -> None:
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.collections import LineCollection
    from matplotlib.figure import Figure

    with PdfPages(path) as file:
        for page in pages:
            inch = page.units_an_inch
            figure = Figure((page.width / inch, page.height / inch), facecolor=page.background or "none")
            axes = figure.add_axes((0, 0, 1, 1), xlim=(0, page.width), ylim=(page.height, 0))
            axes.set_axis_off()
            # A dot needs some length to be drawn.
            strokes = [np.vstack([stroke, stroke[-1] + page.pen_width / 10]) for stroke in page.strokes]
            pen = page.pen_width / inch * _POINTS_AN_INCH
            axes.add_collection(
                LineCollection(strokes, colors=page.options.ink, linewidths=pen, capstyle="round", joinstyle="round")
            )
            file.savefig(figure)
