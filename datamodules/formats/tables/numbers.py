"""Numbers as people write them: with a decimal point or comma, and perhaps with their thousands marked."""

import math
import re
from collections.abc import Sequence
from typing import Any

import regex

from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.tables.rows import Row
from rnnsuite.datamodules.formats.text import quoted
from rnnsuite.datamodules.unicode import normalised
from rnnsuite.errors import DataError

TRUTHS = {"true": "1", "false": "0", "yes": "1", "no": "0"}
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "?", "."}
_CURRENCIES = (
    "usd eur gbp chf jpy cny rmb cad aud nzd sek nok dkk pln czk huf inr brl mxn zar rub krw sgd hkd try "
    "euro kr zł kč ft lei fr rs 元 円 원 руб"
)
_CURRENCY = rf"(?:[a-z]{{0,2}}\p{{Sc}}|(?:{_CURRENCIES.replace(' ', '|')})\.?)"
_ORNAMENT = regex.compile(
    rf"[\s'’%]|(?<=^[-+(]?\s*){_CURRENCY}(?=\s*[-+]?[\d.,])|(?<=[\d.,-]\s*){_CURRENCY}\s*(?=\)?$)"
)
# Accountants put a loss in brackets, or its sign last.
_NEGATIVE = re.compile(r"^\(([\d.,]+)\)$|^([\d.,]*\d)-$")
# In India, digits are grouped in twos above the thousands.
_WITH_POINT = re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?([eE][-+]?\d+)?")
_WITH_COMMA = re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?([eE][-+]?\d+)?")


def holds_quantities(cells: Sequence[Any]) -> bool:
    texts = [text for text in map(_bare, cells) if text not in _MISSING]
    return 2 * sum(bool(_WITH_POINT.fullmatch(text) or _WITH_COMMA.fullmatch(text)) for text in texts) > len(texts)


class NumberReader:
    """Reads the numbers of some columns, which all have the same decimal mark."""

    def __init__(
        self, place: Place, rows: Sequence[Row], columns: Sequence[str], decimal: str | None = None, dots: bool = False
    ) -> None:
        """`decimal` is the mark, if it is known. `dots` says that the table is of a kind that may group by dots."""
        cells = ([row.cells.get(column) for row in rows] for column in columns)
        texts = ([_bare(cell) for cell in own if isinstance(cell, str)] for own in cells)
        is_comma = (decimal or _decimal_mark(place, list(texts), dots)) == ","
        self._form, self._marks = (_WITH_COMMA, ".,") if is_comma else (_WITH_POINT, ",.")

    def read(self, row: Row, column: str) -> float:
        """NaN for a missing value."""
        cell = row.value(column)
        if cell is None or (text := _bare(cell)) in _MISSING:
            return math.nan
        if isinstance(cell, str):
            known = self._form.fullmatch(text) and any(map(str.isdigit, text.partition("e")[0]))
            text = text.replace(self._marks[0], "").replace(self._marks[1], ".") if known else "nan"
        if isinstance(cell, list | dict | bytes) or not abs(number := float(text)) < 1e30:
            raise DataError(f"{quoted(cell)} in {column!r} is not a number. Correct it, or empty the cell.")
        return number


def _decimal_mark(place: Place, columns: Sequence[Sequence[str]], dots: bool) -> str:
    """The one with which more cells are numbers. Raises SourceError where both fit, and the numbers would differ."""
    marked = [text for texts in columns for text in texts if "," in text or "." in text]
    points, commas = ([text for text in marked if form.fullmatch(text)] for form in (_WITH_POINT, _WITH_COMMA))
    if len(points) != len(commas) or not points:
        return "," if len(commas) > len(points) else "."
    # Three decimals in every cell are common enough. Whole numbers among them are not.
    is_mixed = any(
        any("." in text for text in texts) and any(text.strip("+-0").isdecimal() for text in texts) for texts in columns
    )
    if not (dots or is_mixed or any("," in text for text in points + commas)):
        return "."
    mark = "comma" if "," in points[0] else "point"
    raise SourceError(
        place,
        f"In numbers such as {quoted(points[0])}, the {mark} may mark the decimals or the thousands. "
        "Say which sign marks the decimals, with --decimal . or --decimal ,",
    )


def _bare(cell: Any) -> str:
    text = str(cell)[:100]
    if not text.replace(".", "", 1).isdecimal() or not text.isascii():
        text = _NEGATIVE.sub(r"-\1\2", _ORNAMENT.sub("", normalised("NFKC", text).replace("−", "-").lower().strip()))
    return TRUTHS.get(text, text)
