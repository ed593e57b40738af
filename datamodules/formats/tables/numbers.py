"""Numbers as people write them: with a decimal point or comma, and perhaps with their thousands marked."""

import math
import re
from collections.abc import Sequence
from typing import Any

from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.tables.rows import Row
from rnnsuite.datamodules.formats.text import quoted
from rnnsuite.datamodules.unicode import normalised
from rnnsuite.errors import DataError

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "?", "."}
_ORNAMENT = re.compile(r"[\s'’$€£¥%]")
_WITH_POINT = re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?([eE][-+]?\d+)?")
_WITH_COMMA = re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?([eE][-+]?\d+)?")


def holds_quantities(cells: Sequence[Any]) -> bool:
    texts = [text for text in map(_bare, cells) if text not in _MISSING]
    return 2 * sum(bool(_WITH_POINT.fullmatch(text) or _WITH_COMMA.fullmatch(text)) for text in texts) > len(texts)


class NumberReader:
    """Reads the numbers of some columns, which all have the same decimal mark."""

    def __init__(self, place: Place, rows: Sequence[Row], columns: Sequence[str]) -> None:
        cells = (row.cells.get(column) for row in rows for column in columns)
        texts = [_bare(cell) for cell in cells if isinstance(cell, str)]
        with_commas = [text for text in texts if "," in text]
        points = commas = 0
        if with_commas:
            points, commas = (sum(map(bool, map(form.fullmatch, texts))) for form in (_WITH_POINT, _WITH_COMMA))
        if with_commas and points == commas:
            raise SourceError(
                place,
                f"In numbers such as {quoted(with_commas[0])}, the comma may mark the decimals or the thousands. "
                "Save the table without marks for thousands, and with a decimal point.",
            )
        self._form, self._marks = (_WITH_COMMA, ".,") if commas > points else (_WITH_POINT, ",.")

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


def _bare(cell: Any) -> str:
    text = _ORNAMENT.sub("", normalised("NFKC", str(cell)[:100])).replace("−", "-").lower()
    return {"true": "1", "false": "0", "yes": "1", "no": "0"}.get(text, text)
