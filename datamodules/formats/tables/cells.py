"""Cells that hold more than text: lists, mappings and times, which a CSV file can only spell out."""

import ast
import math
import re
from contextlib import suppress
from typing import Any, NamedTuple

from rnnsuite.datamodules.formats.tables import names
from rnnsuite.datamodules.formats.tables.json_values import parse_json
from rnnsuite.datamodules.formats.tables.rows import Row, Table, as_text
from rnnsuite.datamodules.formats.text import quoted
from rnnsuite.errors import DataError

_PYTHON_STRING = re.compile(r"""'(?:[^'\\]++|\\[\\'"nrtxuU])*+'|"(?:[^"\\]++|\\[\\'"nrtxuU])*+\"""")
_SPACED_NUMBERS = re.compile(r"\[\s*+(?:\d++\.?\d*+(?:e[-+]\d+)?(?:\s++|(?=\]))){2,}\]")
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
    if _SPACED_NUMBERS.fullmatch(text):
        return [float(number) for number in text[1:-1].split()]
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


def as_value(cell: Any) -> Any:
    """The list or mapping that a cell spells out, also as Python prints a tuple or a set; else the cell."""
    if (listed := as_list(cell)) is not None:
        return listed
    if not isinstance(cell, str) or (text := cell.strip())[:1] + text[-1:] not in ("{}", "()"):
        return cell
    with suppress(DataError):
        return parse_json(text)
    with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        if isinstance(value := ast.literal_eval(text), dict | tuple | set):
            return value if isinstance(value, dict) else sorted(value, key=str) if isinstance(value, set) else [*value]
    return cell


class Tokens(NamedTuple):
    words: list[str]


def holds_tokens(table: Table, column: str) -> bool:
    """A text may look like a list, so a column of strings holds tokens only where its name says so."""
    is_named_so = names.key_of(column) in names.WORDS.tiers[0]
    return is_named_so or any(isinstance(cell, list) for cell in table.values(column))


def tokens_in(row: Row, column: str) -> Tokens:
    listed = as_list(cell := row.value(column))
    return Tokens(as_text(cell).split() if listed is None else [as_text(token).strip() or " " for token in listed])


def as_seconds(cell: Any) -> float | None:
    """From `83.5`, `83,5`, `1:23.5` or `0:01:23.5`; None for an empty cell."""
    if not (text := as_text(cell).strip()):
        return None
    if time := _TIME.fullmatch(text):
        seconds = 3600 * int(time[1] or 0) + 60 * int(time[2] or 0) + float(time[3].replace(",", "."))
        if math.isfinite(seconds):
            return seconds
    raise DataError(f"{quoted(text)} is not a time in the recording. Give seconds from 0, as 83.5 or 1:23.5.")
