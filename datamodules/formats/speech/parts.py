"""The columns of a table that mark a part of a recording."""

import re
from collections.abc import Callable
from contextlib import suppress

from rnnsuite.datamodules.formats.tables import names
from rnnsuite.datamodules.formats.tables.cells import as_seconds
from rnnsuite.datamodules.formats.tables.columns import optional_column
from rnnsuite.datamodules.formats.tables.rows import Row, Table
from rnnsuite.errors import DataError

_UNIT = r"(_?time|_at)?(_(s|secs?|seconds|ms|msec|millis|milliseconds|ss_msec|hh_mm_ss_ms))?"
_MILLISECONDS = re.compile(r"(?<![a-z])(?<!ss\.)(ms|msec|millis|milliseconds)\W*$", re.IGNORECASE)
_START = re.compile(rf"((t|time|seg|segment)_?)?(start|begin|onset|from){_UNIT}|[tx]_?min|t0")
_END = re.compile(rf"((t|time|seg|segment)_?)?(end|stop|offset|to){_UNIT}|[tx]_?max|t1")
_OF_PRAAT, _TIME = re.compile(r"[tx]_?(min|max)"), re.compile(r"[\d.,:]+([eE][+-]?\d+)? ?s?")
_RATES = (1000, 4000, 8000, 11_025, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000, 96_000)
_OFFSET, _DURATION = re.compile(rf"offset{_UNIT}"), re.compile(rf"dur(ation)?{_UNIT}")


def part_reader(table: Table) -> Callable[[Row], tuple[float, float | None]]:
    """The function from a row to where its part of the recording starts and ends."""
    start, end = time_columns(table)
    duration = _column(table, names.DURATION, _DURATION)

    def part_of(row: Row) -> tuple[float, float | None]:
        # Only a few rows of a manifest may have an offset, and so none of the first.
        begins, ends = _seconds(row, start or "offset"), _seconds(row, end)
        # With no offset, a duration is the rounded length of the whole recording.
        if begins is not None and ends is None and (length := _seconds(row, duration)) is not None:
            ends = begins + length
        elif begins is not None and ends is not None and (rate := _samples_a_second(ends - begins, row, duration)):
            begins, ends = begins / rate, ends / rate
        check_order(begins or 0.0, ends)
        return begins or 0.0, ends

    return part_of


def time_columns(table: Table) -> tuple[str | None, str | None]:
    """An offset is where a part starts, except beside an onset."""
    start, offset = _column(table, names.START, _START), _column(table, names.OFFSET, _OFFSET)
    if not names.key_of(start or "").startswith("onset"):
        start = offset or start
    return start, _column(table, names.END, _END, start)


def check_order(start: float, end: float | None) -> None:
    if end is not None and end <= start:
        raise DataError(f"The part ends at {end:g} s, and starts at {start:g} s. Make it end after it starts.")


def _samples_a_second(length: float, row: Row, duration: str | None) -> int | None:
    """SpeechBrain counts a part's start and stop in samples, which shows beside its duration in seconds."""
    with suppress(DataError):
        seconds = _seconds(row, duration) or 0
        rate = min(_RATES, key=lambda rate: abs(length / rate - seconds))
        return rate if seconds and abs(length / rate - seconds) <= 0.006 + 0.01 * seconds < length - seconds else None
    return None


def _column(table: Table, role: names.Role, pattern: re.Pattern[str], taken: str | None = None) -> str | None:
    """A column with a less usual name must hold times, since `from` or `to` may be people."""
    others = (each for each in table.columns if each != taken and pattern.fullmatch(names.key_of(each)))
    return optional_column(table, role) or next((each for each in others if _holds_times(table, each)), None)


def _holds_times(table: Table, column: str) -> bool:
    """One is enough, so that a spoiled cell is a bad row and does not hide its column."""
    cells = (str(each).strip() for each in table.values(column))
    return bool(_OF_PRAAT.fullmatch(names.key_of(column))) or any(map(_TIME.fullmatch, cells))


def _seconds(row: Row, column: str | None) -> float | None:
    seconds = as_seconds(row.value(column))
    return seconds / 1000 if seconds and _MILLISECONDS.search(column or "") else seconds
