"""Which columns of a table hold its time, and their cells joined into one text."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rnnsuite.datamodules.formats.tables import names
from rnnsuite.datamodules.formats.tables.columns import ambiguous_column_error
from rnnsuite.datamodules.formats.tables.numbers import holds_quantities
from rnnsuite.datamodules.formats.tables.rows import Row, Table
from rnnsuite.datamodules.formats.time_series.dates import MONTHS, looks_like_time

_PARTS = {
    "year": "year yr yyyy jahr annee année año ano anno 年",
    "quarter": "quarter qtr quartal trimestre 季度",
    "month": "month mon mo mm monat mois mes mese 月",
    "week": "week wk kw woche semaine semana 周",
    "day": "day dy dd tag jour dia día giorno 日",
    "hour": "hour hr hh hour_ending hour_of_day stunde heure hora 时",
    "minute": "minute min minuto 分",
    "second": "second sec 秒",
}
# What may follow a year, the finest first.
_DATINGS = [("month", "day"), ("week",), ("month",), ("quarter",)]
_LIMITS = {"year": 2299, "quarter": 4, "month": 12, "week": 53, "day": 31, "hour": 24, "minute": 59, "second": 59}
_CLOCK = re.compile(r"\d\d?([:.]\d\d){1,2}(\.\d+)? ?([ap]\.?m\.?)? ?(z|[+-]\d\d:?\d\d)?|\d\d? ?[ap]m", re.IGNORECASE)
_HAS_A_CLOCK = re.compile(r"(?<![+-])\b\d\d?:\d\d")
_MIDNIGHT = re.compile(r"[ T]00:00(:00)?$")
_CELLS_SEEN = 20


class TimeColumns(NamedTuple):
    """`unused` repeat the time or tell of another, and are neither series nor their keys."""

    columns: list[str]
    text_of: Callable[[Row], str]
    unused: list[str]


def find_time(table: Table, free: Sequence[str]) -> TimeColumns:
    """Among the `free` columns: one, or a date with a time of day, or a year with a month and so on."""
    dated = [column for column in free if _mostly(table, column, _is_date)]
    parts = {part: column for column in reversed(free) if (part := _part_in(table, column))}
    if not dated and "year" in parts and parts.keys() & {"quarter", "month", "week"}:
        used = ["year", *next(each for each in _DATINGS if parts.keys() >= set(each))]
        columns, day = [parts[part] for part in used], _joined_date({part: parts[part] for part in used})
    else:
        found = names.TIME.among(dated) or dated or names.TIME.among(free) or names.ASIDE.among(free[:1])
        if not (columns := [each for each in found if not _mostly(table, each, _is_clock)][:1] or found[:1]):
            raise ambiguous_column_error(table, "time", "a column named date, which holds dates or counts the steps")
        day = _cell_of(columns[0])
    days = [day(row) for row in table.sample]
    clocks = [column for column in free if column not in columns and _mostly(table, column, _is_clock)]
    clocks = clocks[:1] or [parts[part] for part in ("hour", "minute", "second") if part in parts and "hour" in parts]
    # A column of hours beside days that never repeat counts something else, such as hours of sunshine.
    if not clocks or len(set(days)) == len(days) or any(_HAS_A_CLOCK.search(_MIDNIGHT.sub("", each)) for each in days):
        return TimeColumns(columns, day, [each for each in dated if each not in columns])

    def text_of(row: Row) -> str:
        cells = [_cell_of(column)(row) for column in clocks]
        time = cells[0] if not cells[0].isdecimal() else ":".join(each.zfill(2) for each in [*cells, "0"][:3])
        return f"{_MIDNIGHT.sub('', day(row))} {time if ':' in time else time.replace('.', ':')}".strip()

    return TimeColumns([*columns, *clocks], text_of, [each for each in dated if each not in columns])


def _joined_date(columns: dict[str, str]) -> Callable[[Row], str]:
    def text_of(row: Row) -> str:
        cells = {part: _cell_of(column)(row) for part, column in columns.items()}
        number = {part: str(_number(cell) or cell) for part, cell in cells.items()}
        if "month" in cells:
            return f"{number['year']}-{number['month']:0>2}-{number.get('day', 1):0>2}"
        return f"{number['year']}{'W' + number['week'] if 'week' in cells else 'Q' + number['quarter']}"

    return text_of


def _cell_of(column: str) -> Callable[[Row], str]:
    def text_of(row: Row) -> str:
        cell = row.cells.get(column)
        return "" if cell is None else str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()

    return text_of


def _part_in(table: Table, column: str) -> str | None:
    part = next((part for part, words in _PARTS.items() if names.key_of(column) in words.split()), None)
    least = 1500 if part == "year" else 0
    fits = part and _mostly(table, column, lambda cell: least <= _number(cell, -1) <= _LIMITS[part])
    return part if fits else None


def _number(cell: str, default: int = 0) -> int:
    """Of a part of a date, which may be written as Q3, M07 or July."""
    digits = re.fullmatch(r"[QMW]?(\d{1,4})", cell, re.IGNORECASE)
    return int(digits[1]) if digits else MONTHS.get(cell.lower().rstrip("."), default)


def _mostly(table: Table, column: str, holds: Callable[[str], object]) -> bool:
    cells = [cell for cell in map(_cell_of(column), table.sample[: 10 * _CELLS_SEEN]) if cell][:_CELLS_SEEN]
    return 2 * sum(map(bool, map(holds, cells))) > len(cells)


def _is_date(cell: str) -> bool:
    """Plain numbers never are: a column of years is known by its name."""
    return not holds_quantities([cell]) and looks_like_time(cell)


def _is_clock(cell: str) -> bool:
    return bool(_CLOCK.fullmatch(cell)) and not holds_quantities([cell])
