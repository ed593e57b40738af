"""A column of times as people write them, and the even steps that they lie on."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import pairwise

import numpy as np
from dateutil import parser
from dateutil.relativedelta import relativedelta

from rnnsuite.datamodules.formats.text import quoted
from rnnsuite.errors import DataError

Time = datetime | int

_DAY = 86_400
_SECONDS = {"seconds": 1, "weekdays": _DAY, "months": 30.4 * _DAY, "month ends": 30.4 * _DAY, "counts": 0}
_FIRST_TWO = re.compile(r"\s*(\d{1,2})([-/.])(\d{1,2})\2\d{2,4}\b")
_WHOLE, _YEAR_OR_DATE = re.compile(r"-?\d{1,18}"), re.compile(r"(1[5-9]|2[0-2])\d\d([01]\d[0-3]\d)?")
_SERIAL = re.compile(r"[2-6]\d{4}(\.\d+)?")
_QUARTER = re.compile(r"(?P<year>\d{4})\W?Q(?P<quarter>[1-4])|Q(?P<q>[1-4])\W?(?P<y>\d{4})", re.IGNORECASE)
_CHINESE = str.maketrans({"年": "-", "月": "-", "日": " "})
_DATE_LIKE = re.compile(r"\d{4}|\d+[-/. ]\w+[-/., ]+\d+|[A-Za-z]{3,}\W+\d\d")


def time_reader(texts: Sequence[str], order: str | None, called_dates: bool) -> Callable[[str], Time]:
    """How to read each cell of a column, which only all its cells together can tell. Raises DataError for a doubt."""
    if called_dates and all(_SERIAL.fullmatch(text) for text in texts if text):
        return _from_serial
    # Whole numbers count steps, unless all of them could be years or dates.
    counts = any(_WHOLE.fullmatch(text) and not _YEAR_OR_DATE.fullmatch(text) for text in texts)
    return partial(parse_time, day_first=_is_day_first(texts, order), counts=counts)


def _from_serial(text: str) -> Time:
    """A spreadsheet's date that has lost its format: days since the end of 1899."""
    return datetime(1899, 12, 30) + timedelta(seconds=round(float(text) * _DAY)) if text else parse_time(text, False)


def parse_time(text: str, day_first: bool, counts: bool = False) -> Time:
    """A time with a zone is moved to UTC."""
    if counts and _WHOLE.fullmatch(text):
        return int(text)
    try:
        if quarter := _QUARTER.fullmatch(text):
            return datetime(int(quarter["year"] or quarter["y"]), 3 * int(quarter["quarter"] or quarter["q"]) - 2, 1)
        time = _parsed(text, day_first)
        return time.astimezone(UTC) if time.tzinfo else time
    except (ValueError, OverflowError):
        raise DataError(
            f"{quoted(text)} is not a date or a time. Write it as 2024-03-31 or 2024-03-31 14:30."
        ) from None


def _parsed(text: str, day_first: bool) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    plain = text[:100].translate(_CHINESE).strip(" -")
    # As in Excel's Jan-24, where the number is a year.
    plain = re.sub(r"^([A-Za-z]{3,9})[-/ ']+(\d\d)$", r"1 \1 \2", plain)
    if not _DATE_LIKE.search(plain):
        raise ValueError
    first = day_first if _FIRST_TWO.match(plain) else bool(re.match(r"\d\d?\W+[A-Za-z]", plain))
    return parser.parse(plain, default=datetime(2000, 1, 1), dayfirst=first)


def _is_day_first(texts: Sequence[str], given: str | None) -> bool:
    matches = [match for match in map(_FIRST_TWO.match, texts) if match]
    if given or not matches:
        return given == "dmy"
    days_first, days_second = (any(int(match[part]) > 12 for match in matches) for part in (1, 3))
    if days_first != days_second:
        return days_first
    # No country writes the month first with dots.
    if not days_first and all(match[2] == "." or match[1] == match[3] for match in matches):
        return True
    raise DataError(
        f"In dates such as {quoted(matches[-1][0])}, the day cannot be told from the month. "
        "Say which comes first, with --date_order dmy or --date_order mdy."
    )


@dataclass(frozen=True)
class Step:
    """The distance between rows: `size` seconds, months, month ends, weekdays, or plain counts."""

    unit: str
    size: float

    @classmethod
    def of(cls, times: Sequence[Time]) -> "Step":
        """times: at least two, sorted and distinct."""
        dates = [time for time in times if isinstance(time, datetime)]
        if not dates:
            unit = "counts"
        elif len({(time.year, time.month) for time in dates}) < len(dates):
            unit = "seconds"
        elif all((time + timedelta(1)).day == 1 for time in dates):
            unit = "month ends"
        elif len({time.day for time in dates}) == 1:
            unit = "months"
        else:
            unit = "seconds"
        places = [cls(unit, 1).between(times[0], time) for time in times]
        gaps = Counter(round(later - earlier, 6) for earlier, later in pairwise(places))
        size = max(gaps, key=lambda gap: (gaps[gap], -gap))
        if (unit, size) == ("seconds", _DAY) and len(dates) > 7 and all(time.weekday() < 5 for time in dates):
            return cls("weekdays", 1)
        return cls(unit, size)

    def between(self, first: Time, time: Time) -> float:
        """In steps."""
        if isinstance(first, int) and isinstance(time, int):
            return (time - first) / self.size
        assert isinstance(first, datetime) and isinstance(time, datetime)
        if self.unit == "weekdays":
            return int(np.busday_count(first.date(), time.date()))
        if self.unit == "seconds":
            return (time - first).total_seconds() / self.size
        return (12 * (time.year - first.year) + time.month - first.month) / self.size

    def after(self, first: Time, steps: int) -> Time:
        if isinstance(first, int):
            return first + round(steps * self.size)
        if self.unit == "weekdays":
            return first + timedelta(7 * (steps // 5) + steps % 5 + 2 * (first.weekday() + steps % 5 > 4))
        if self.unit == "seconds":
            return first + timedelta(seconds=steps * self.size)
        return first + relativedelta(months=round(steps * self.size), day=31 if self.unit == "month ends" else None)

    @property
    def seconds(self) -> float | None:
        return _SECONDS[self.unit] * self.size or None

    @property
    def season(self) -> int:
        """The steps in the shortest usual cycle: a day, a week or a year. 1 where there is none."""
        if self.unit == "weekdays" or not self.seconds:
            return 5 if self.seconds else 1
        return next((round(days * _DAY / self.seconds) for days in (1, 7, 365) if days * _DAY >= 1.9 * self.seconds), 1)

    def written(self, time: Time) -> str | int:
        """In ISO 8601, without a time of day where the steps have none."""
        if isinstance(time, int):
            return time
        whole_days = (self.seconds or 0) >= _DAY and time.time() == datetime.min.time()
        return time.date().isoformat() if whole_days else time.isoformat()

    def __str__(self) -> str:
        if self.unit != "seconds":
            return f"{self.size:g} {self.unit.removesuffix('s') if self.size == 1 else self.unit}"
        name, length = next(
            ((n, s) for n, s in (("day", _DAY), ("hour", 3600), ("minute", 60)) if self.size % s == 0), ("second", 1)
        )
        return f"{self.size / length:g} {name}{'s' * (self.size != length)}"


def kind_of(time: Time) -> str:
    return "a plain number" if isinstance(time, int) else f"a date with{'' if time.tzinfo else 'out'} a time zone"
