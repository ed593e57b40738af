"""Tagged text as HTML, for a notebook and for the web page."""

from collections.abc import Iterable
from html import escape
from itertools import cycle, islice
from zlib import crc32

_BLUE, _GREEN, _YELLOW, _PINK, _RED = "#8ec9ff", "#9be29b", "#ffd54a", "#ffb3e6", "#ff9e9e"
# Light enough for dark text, and as far apart as a dozen can be.
_COLOURS = (_BLUE, _GREEN, _YELLOW, _PINK, _RED, "#c9a3ff", "#ffb066", "#6fe3d8", "#d4d4d4", "#cdb48c", "#e6f76e")
_CUSTOMARY = {"PER": _BLUE, "LOC": _GREEN, "ORG": _YELLOW, "MISC": _PINK}
# A label with a sign is a weight, for or against an answer.
_SIGNS = {"+": _GREEN, "-": _RED}


def highlighted(parts: Iterable[tuple[str, str | None]]) -> str:
    parts = list(parts)
    colours = colours_of({label for _, label in parts if label is not None})
    marked = (escape(text) if label is None else mark(text, label, colours[label]) for text, label in parts)
    return f'<p style="white-space: pre-wrap; line-height: 1.9">{"".join(marked)}</p>'


def colours_of(labels: set[str]) -> dict[str, str]:
    """A label has the same colour in any text, unless another there has taken it."""
    colours = {label: fixed for label in labels if (fixed := _CUSTOMARY.get(label) or _SIGNS.get(label[:1]))}
    for label in sorted(labels - colours.keys()):
        own = crc32(label.encode()) % len(_COLOURS)
        free = (each for each in islice(cycle(_COLOURS), own, own + len(_COLOURS)) if each not in colours.values())
        colours[label] = next(free, _COLOURS[own])
    return colours


def mark(text: str, label: str, colour: str | None = None) -> str:
    return (
        f'<mark style="background: {colour or colours_of({label})[label]}; padding: 0.1em 0.3em">'
        f"{escape(text)} <small><b>{escape(label)}</b></small></mark>"
    )
