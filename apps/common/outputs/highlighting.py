"""Tagged text as HTML, for a notebook and for the web page."""

from collections.abc import Iterable
from html import escape
from zlib import crc32

# A label with a sign is a weight, for or against an answer. Any other gets a colour of its own.
_HUES = {"+": 130, "-": 5}


def highlighted(parts: Iterable[tuple[str, str | None]]) -> str:
    marked = (escape(text) if label is None else mark(text, label) for text, label in parts)
    return f'<p style="white-space: pre-wrap; line-height: 1.9">{"".join(marked)}</p>'


def mark(text: str, label: str) -> str:
    hue = _HUES.get(label[:1], crc32(label.encode()) % 360)
    return (
        f'<mark style="background: hsl({hue} 80% 85%); padding: 0.1em 0.3em">'
        f"{escape(text)} <small><b>{escape(label)}</b></small></mark>"
    )
