"""The options of a page, and the sizes of paper. All lengths here are millimetres."""

import re
from dataclasses import dataclass

from rnnsuite.errors import UsageError
from rnnsuite.settings import Settings, option

INK = "#14214d"
PAPERS = {
    "a3": (297, 420),
    "a4": (210, 297),
    "a5": (148, 210),
    "a6": (105, 148),
    "letter": (215.9, 279.4),
    "legal": (215.9, 355.6),
}
_OWN_SIZE = re.compile(r"(\d{1,4}(?:\.\d+)?) ?[x×] ?(\d{1,4}(?:\.\d+)?) ?(?:mm)?")
_MARGIN_SHARE, _LETTER_HEIGHT = 0.1, 2.2
# In heights of a small letter.
_LINE_SPACING, _LEAST_ROOM = 4.2, 6


@dataclass(frozen=True, kw_only=True)
class PageOptions(Settings):
    paper: str | None = option(None, f"write on pages of this size: {', '.join(PAPERS)}, or millimetres as 148x105")
    landscape: bool = option(False, "turn the paper on its side")
    margin: float | None = option(None, "the paper's margins in mm (default: a tenth of its shorter side)", least=0)
    letter_height: float | None = option(
        None, f"the height of a small letter such as a, in mm (default: {_LETTER_HEIGHT})", least=0.5, most=200
    )
    line_spacing: float | None = option(
        None, f"from one line to the next, in mm (default: {_LINE_SPACING} letter heights)", least=0.5, most=1000
    )
    align: str = option("left", "where the lines stand", choices=("left", "center", "right"))
    ink: str = option(INK, "the ink's colour, by its name or as #rrggbb")
    background: str | None = option(None, "the colour behind the ink, or none (default: white; on paper, none)")
    animate: bool = option(False, "in an SVG file, the pen writes as you watch")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.ink != INK:
            object.__setattr__(self, "ink", _colour("ink", self.ink))
        if self.background and (given := self.background.lower()):
            object.__setattr__(self, "background", given if given == "none" else _colour("background", given))
        if not self.paper:
            for name in ("landscape", "margin", "letter_height", "line_spacing"):
                if getattr(self, name) is not getattr(PageOptions, name):
                    raise UsageError(f"{name} is for a sheet of paper. Choose one with --paper.")
        elif min(self.sheet.room) < _LEAST_ROOM * self.sheet.letter_height:
            raise UsageError(f"The paper {self.paper} has no room for a line. Lower --margin or --letter_height.")

    @property
    def share_of_slack(self) -> float:
        """How much of a line's spare room lies to its left."""
        return {"left": 0.0, "center": 0.5, "right": 1.0}[self.align]

    @property
    def sheet(self) -> "Sheet":
        """Only where there is a `paper`."""
        width, height = _size_of(self.paper or "")
        if self.landscape:
            height, width = sorted([width, height])
        letter = self.letter_height or _LETTER_HEIGHT
        margin = _MARGIN_SHARE * min(width, height) if self.margin is None else self.margin
        return Sheet(width, height, margin, letter, self.line_spacing or _LINE_SPACING * letter)


@dataclass(frozen=True)
class Sheet:
    width: float
    height: float
    margin: float
    letter_height: float
    line_spacing: float

    @property
    def room(self) -> tuple[float, float]:
        return self.width - 2 * self.margin, self.height - 2 * self.margin


def _size_of(paper: str) -> tuple[float, float]:
    if own := _OWN_SIZE.fullmatch(name := paper.strip().lower()):
        return float(own[1]), float(own[2])
    if name not in PAPERS:
        raise UsageError(f"There is no paper {paper!r}. Give {', '.join(PAPERS)}, or millimetres as 148x105.")
    return PAPERS[name]


def _colour(name: str, given: str) -> str:
    from PIL import ImageColor

    try:
        return "#{:02x}{:02x}{:02x}".format(*(min(each, 255) for each in ImageColor.getrgb(given)))
    except ValueError:
        raise UsageError(f"{name} must be a colour, such as black, navy or #8b0000, and not {given!r}.") from None
