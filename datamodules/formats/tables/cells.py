"""Cells that hold more than text: lists and times, which a CSV file can only spell out, and verdicts."""

import ast
import math
import re
from typing import Any, NamedTuple

from rnnsuite.datamodules.formats.tables import names
from rnnsuite.datamodules.formats.tables.json_values import parse_json
from rnnsuite.datamodules.formats.tables.rows import Row, Table, as_text
from rnnsuite.datamodules.formats.text import quoted
from rnnsuite.errors import DataError

_PYTHON_STRING = re.compile(r"""'(?:[^'\\]++|\\[\\'"nrtxuU])*+'|"(?:[^"\\]++|\\[\\'"nrtxuU])*+\"""")
_TIME = re.compile(r"(?:(?:(\d{1,6}):)?(\d{1,6}):)?((?:\d*+[.,])?\d++(?:[eE][-+]?\d+)?) ?s?")


def as_list(cell: Any) -> list[Any] | None:
    """The list that a cell holds, also as JSON or as Python and numpy print it; else None."""
    if not isinstance(cell, str):
        return cell if isinstance(cell, list) else None
    text = cell.strip()
    if not (text.startswith("[") and text.endswith("]")):
        return None
    try:
        return list(parse_json(text))
    except DataError:
        pass
    between = _PYTHON_STRING.sub("", text[1:-1])
    if "\\" in between:
        return None
    try:
        # numpy leaves out the commas, and Python would run such strings together.
        if not between.strip(", \r\n"):
            return [ast.literal_eval(string) for string in _PYTHON_STRING.findall(text)]
        return list(ast.literal_eval(text))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None


class Tokens(NamedTuple):
    words: list[str]


def holds_tokens(table: Table, column: str) -> bool:
    """A text may look like a list, so a column of strings holds tokens only where its name says so."""
    is_named_so = names.key_of(column) in names.WORDS.tiers[0]
    return is_named_so or any(isinstance(cell, list) for cell in table.values(column))


def tokens_in(row: Row, column: str) -> Tokens:
    listed = as_list(cell := row.value(column))
    return Tokens(as_text(cell).split() if listed is None else [as_text(token).strip() or " " for token in listed])


def is_rejected(row: Row) -> bool:
    """Prodigy keeps the annotations that were turned down, with that verdict."""
    return row.cells.get("answer") in ("reject", "ignore")


def as_seconds(cell: Any) -> float | None:
    """From `83.5`, `83,5`, `1:23.5` or `0:01:23.5`; None for an empty cell."""
    if not (text := as_text(cell).strip()):
        return None
    if time := _TIME.fullmatch(text):
        seconds = 3600 * int(time[1] or 0) + 60 * int(time[2] or 0) + float(time[3].replace(",", "."))
        if math.isfinite(seconds):
            return seconds
    raise DataError(f"{quoted(text)} is not a time in the recording. Give seconds from 0, as 83.5 or 1:23.5.")
