"""Text with character spans, as doccano, Prodigy, spaCy and Label Studio write it, to tagged tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

from rnnsuite.datamodules.codecs.text.words import has_unspaced, word_offsets
from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.records import Place, Span, TaggedText
from rnnsuite.datamodules.formats.tables.rows import as_text
from rnnsuite.datamodules.formats.text import normalise_cell, quoted
from rnnsuite.errors import DataError

_START = ("start", "start_offset", "startOffset", "start_char", "begin")
_END = ("end", "end_offset", "endOffset", "end_char")
_LABEL = ("label", "labels", "type", "tag", "entity", "entity_group", "entity_type")
_SUSPECT_SHARE = 0.02


class _Mark(NamedTuple):
    start: int
    end: int
    label: str


class SpanReader:
    """Reads the spans of one file. Call `finish` at its end, which warns if many of them cut words.

    doccano counts an emoji as two characters and does not say so. It shows in spans that miss the words' edges.
    Where a row fits both ways, the rows of the `sample` decide, and failing those, `in_utf16`.
    """

    def __init__(
        self, problems: Problems, sample: Iterable[tuple[str, list[Any]]] = (), in_utf16: bool = False
    ) -> None:
        votes = sum(_fits(spans, text, True) - _fits(spans, text, False) for text, spans in sample if _has_emoji(text))
        self._problems, self._in_utf16 = problems, votes > 0 if votes else in_utf16
        self._spans = self._cutting = 0
        self._first: tuple[Place, str] | None = None

    def tag(self, place: Place, text: str, spans: list[Any], in_utf16: bool = False) -> TaggedText:
        """`in_utf16` is for a row that says so itself."""
        if not in_utf16 and _has_emoji(text):
            fitting = (each for each in (self._in_utf16, not self._in_utf16) if _fits(spans, text, each))
            in_utf16 = next(fitting, self._in_utf16)
        record = _tagged(place, text, marks := _marks(spans, text, in_utf16))
        cutting = [mark for mark in marks if _cuts_a_word(text, mark.start) or _cuts_a_word(text, mark.end)]
        self._spans, self._cutting = self._spans + len(marks), self._cutting + len(cutting)
        if cutting and not self._first:
            self._first = place, text[cutting[0].start : cutting[0].end]
        return record

    def finish(self) -> None:
        if self._first and self._cutting >= _SUSPECT_SHARE * self._spans:
            self._problems.warn(
                self._first[0],
                f"{self._cutting:,} of {self._spans:,} spans begin or end inside a word, such as "
                f"{quoted(self._first[1])}. Check that the offsets count characters from 0, and end after the last.",
            )


def tag_text(place: Place, text: str, spans: list[Any], in_utf16: bool = False) -> TaggedText:
    return SpanReader(Problems()).tag(place, text, spans, in_utf16)


def _tagged(place: Place, text: str, marks: list[_Mark]) -> TaggedText:
    """Offsets index `text` as it was given, so tokens are cut from it before they are normalised."""
    for one, other in pairwise(marks):
        if other.start < one.end:
            both = " and ".join(f"{m.start}-{m.end} ({quoted(text[m.start : m.end])})" for m in (one, other))
            raise DataError(f"The spans {both} overlap. Keep one of them.")
    offsets = offsets_split_at(text, _edges(marks))
    if not offsets:
        raise DataError("The text is empty. Fill it in, or remove the row.")
    starts = [start for start, _ in offsets]
    found = tuple(Span(bisect_left(starts, m.start), bisect_left(starts, m.end), m.label) for m in marks)
    if any(span.start == span.end for span in found):
        raise DataError("A span covers no word. Correct its offsets, or remove it.")
    return TaggedText(place, tuple(normalise_cell(text[start:end]) for start, end in offsets), found)


def offsets_split_at(text: str, edges: Iterable[int]) -> list[tuple[int, int]]:
    """The tokens' offsets, where a token with one of the `edges` inside it is split there."""
    cuts = sorted(edges)
    return [
        piece
        for start, end in word_offsets(text)
        for piece in pairwise([start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end])
        if text[piece[0] : piece[1]].strip()
    ]


def _has_emoji(text: str) -> bool:
    return not text.isascii() and max(text) > "\uffff"


def _fits(spans: list[Any], text: str, in_utf16: bool) -> bool:
    with suppress(DataError):
        return _edges(_marks(spans, text, in_utf16)) <= {edge for offsets in word_offsets(text) for edge in offsets}
    return False


def _cuts_a_word(text: str, edge: int) -> bool:
    around = text[max(0, edge - 1) : edge + 1]
    return len(around) == 2 and around.isalpha() and not has_unspaced(around)


def _marks(spans: list[Any], text: str, in_utf16: bool) -> list[_Mark]:
    return sorted({_mark(span, text, in_utf16) for span in spans})


def _edges(marks: list[_Mark]) -> set[int]:
    return {edge for mark in marks for edge in (mark.start, mark.end)}


def _mark(span: Any, text: str, in_utf16: bool) -> _Mark:
    own_text = None
    if isinstance(span, dict):
        start, end, label = (next((span[k] for k in keys if k in span), None) for keys in (_START, _END, _LABEL))
        own_text = span.get("text")
    else:
        start, end, label = span[:3] if isinstance(span, list | tuple) and len(span) >= 3 else (None,) * 3
    if isinstance(label, list) and len(label) > 1:
        raise DataError(f"The span {start}-{end} has several labels. Keep one of them.")
    label = normalise_cell(as_text(label[0] if isinstance(label, list) and label else label))
    start, end = _offset(start), _offset(end)
    if start is None or end is None or not label:
        raise DataError(f'{quoted(span)} is not a span. Write it as [start, end, "LABEL"], or with those three keys.')
    if in_utf16 and not isinstance(own_text, str):
        start, end = _from_utf16(text, start), _from_utf16(text, end)
    if isinstance(own_text, str) and _words(text[start:end]) != _words(own_text):
        start, end = _from_utf16(text, start), _from_utf16(text, end)
        if _words(text[start:end]) != _words(own_text):
            raise DataError(
                f"The span {start}-{end} covers {quoted(text[start:end])}, not its own text "
                f"{quoted(own_text)}. Correct its offsets."
            )
    if not 0 <= start < end <= len(text):
        raise DataError(
            f"The span {start}-{end} is empty or falls outside the text, which has {len(text)} characters. "
            "Count from 0, and end after the last character."
        )
    covered = text[start:end]
    if not covered.strip():
        raise DataError(f"The span {start}-{end} covers only spaces. Correct its offsets, or remove it.")
    return _Mark(end - len(covered.lstrip()), start + len(covered.rstrip()), label)


def _offset(value: Any) -> int | None:
    text = as_text(value).strip()
    return int(text) if text.removeprefix("-").isdecimal() and len(text) < 20 else None


def _words(text: str) -> list[str]:
    # Label Studio quotes a line break as a backslash and an n.
    return normalise_cell(text.replace("\\n", "\n")).split()


def _from_utf16(text: str, offset: int) -> int:
    """Tools that run in a browser may count an emoji as two characters."""
    units = text.encode("utf-16-le", "surrogatepass")[: 2 * max(offset, 0)]
    # An offset outside the text stays outside.
    return len(units.decode("utf-16-le", "surrogatepass")) + offset - len(units) // 2
