"""Outside inputs that are categories, such as the weather or the name of a holiday."""

from collections.abc import Sequence
from zlib import crc32

from rnnsuite.datamodules.formats.tables.numbers import TRUTHS, holds_quantities
from rnnsuite.datamodules.formats.tables.rows import Row
from rnnsuite.datamodules.formats.time_series.keys import key_in

# Beyond the whole numbers that may stand among a column's categories.
_FIRST_CODE = 2**40
_FEW = 12


def code_of(category: str) -> float:
    """The same in every table, so that splits can be joined. It is the cell's own number, where it reads as one."""
    text = TRUTHS.get(category.casefold(), category.casefold())
    return float(text) if text.isdecimal() else _FIRST_CODE + crc32(text.encode())


def categories_in(rows: Sequence[Row], column: str) -> dict[float, str]:
    """Each category by its code, or none if the column holds quantities. Few values, such as 0, a and b, are not."""
    texts = list(dict.fromkeys(key_in(row, column) for row in rows))
    has_words = any(text.isalpha() and not holds_quantities([text, text, "0"]) for text in texts[: _FEW + 1])
    if holds_quantities(texts) and not (has_words and len(texts) <= _FEW):
        return {}
    return {code_of(text): text for text in reversed(texts)}
