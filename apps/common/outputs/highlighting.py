"""Tagged text as HTML, for a notebook and for the web page."""

from collections.abc import Iterable
from html import escape
from zlib import crc32


def highlighted(parts: Iterable[tuple[str, str | None]]) -> str:
    marked = (
        escape(text)
        if label is None
        else f'<mark style="background: hsl({crc32(label.encode()) % 360} 80% 85%); padding: 0.1em 0.3em">'
        f"{escape(text)} <small><b>{escape(label)}</b></small></mark>"
        for text, label in parts
    )
    return f'<p style="white-space: pre-wrap; line-height: 1.9">{"".join(marked)}</p>'
