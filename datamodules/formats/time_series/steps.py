"""The steps that a table's times lie on: even ones, or those of a working calendar."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from typing import Any

from dateutil.relativedelta import relativedelta

from rnnsuite.datamodules.formats.time_series.calendars import (
    DAY,
    WEEKDAYS,
    day_of,
    describe_week,
    in_week,
    monthly_slots,
    weekly_slots,
)

Time = datetime | int
_MONTH = 30.4 * DAY
_SECONDS = {"seconds": 1, "week": 1, "weekdays": DAY, "months": _MONTH, "month ends": _MONTH, "month": _MONTH}
# How far a row may lie from a step, in steps, and still be on it.
NEAR = 0.05


@dataclass(frozen=True)
class Step:
    """The distance between rows: `size` seconds, months, month ends, weekdays, or plain counts.

    The unit "week" has a step at each of its `slots`, which are mostly `size` seconds apart. The unit "month" has one
    on the day of each of its `slots`, in one month of `size`.
    """

    unit: str
    size: float
    slots: tuple[Any, ...] = ()

    @classmethod
    def of(cls, times: Sequence[Time]) -> "Step":
        """times: at least two, sorted and distinct."""
        if not (dates := [time for time in times if isinstance(time, datetime)]):
            return cls._commonest("counts", times)
        is_monthly = len({(time.year, time.month) for time in dates}) == len(dates)
        if is_monthly and all((time + timedelta(1)).day == 1 for time in dates):
            return cls._commonest("month ends", times)
        if is_monthly and len({time.day for time in dates}) == 1:
            return cls._commonest("months", times)
        even = cls._commonest("seconds", times)
        if even.misfits(times) == 0 and even.between(times[0], times[-1]) < len(times):
            return even
        if even.size < 7 * DAY and (slots := weekly_slots(dates, even.size)):
            is_weekdays = tuple(each - slots[0] for each in slots) == WEEKDAYS and slots[0] < DAY
            return cls("weekdays", 1) if is_weekdays else cls("week", even.size, slots)
        is_uneven = even.misfits(times) or even.between(times[0], times[-1]) > 1.5 * len(times)
        if even.size >= 5 * DAY and is_uneven and (days := monthly_slots(dates)):
            return cls("month", cls._commonest("months", times).size if days[1:] == () else 1, days)
        return even

    @classmethod
    def _commonest(cls, unit: str, times: Sequence[Time]) -> "Step":
        places = [cls(unit, 1).between(times[0], time) for time in times]
        gaps = Counter(round(later - earlier, 6) for earlier, later in pairwise(places) if later > earlier)
        return cls(unit, max(gaps, key=lambda gap: (gaps[gap], -gap)))

    def between(self, first: Time, time: Time) -> float:
        """In steps."""
        if isinstance(first, int) and isinstance(time, int):
            return (time - first) / self.size
        assert isinstance(first, datetime) and isinstance(time, datetime)
        if self.unit in ("week", "weekdays"):
            return self._in_weeks(time) - self._in_weeks(first)
        if self.unit == "month":
            return (self._in_months(time) - self._in_months(first)) / self.size
        if self.unit == "seconds":
            return (time - first).total_seconds() / self.size
        return (12 * (time.year - first.year) + time.month - first.month) / self.size

    def after(self, first: Time, steps: int) -> Time:
        if isinstance(first, int):
            return first + round(steps * self.size)
        if self.unit in ("week", "weekdays"):
            slots = self.slots or WEEKDAYS
            weeks, slot = divmod((own := self._in_weeks(first) % len(slots)) + steps, len(slots))
            return first + timedelta(weeks=weeks, seconds=slots[slot] - slots[own])
        if self.unit == "month":
            return datetime.combine(self._day(self._in_months(first) + round(steps * self.size)), first.timetz())
        if self.unit == "seconds":
            return first + timedelta(seconds=steps * self.size)
        return first + relativedelta(months=round(steps * self.size), day=31 if self.unit == "month ends" else None)

    def misfits(self, times: Sequence[Time]) -> int:
        """How many of the times lie between steps."""
        return sum(abs((at := self.between(times[0], time)) - round(at)) > NEAR for time in times)

    def holds(self, time: Time) -> bool:
        """Whether a working calendar has a step at this time. Even steps may begin at any."""
        if isinstance(time, int) or self.unit not in ("week", "weekdays"):
            return True
        return in_week(time) in self.slots if self.slots else time.weekday() < 5

    @property
    def seconds(self) -> float | None:
        return _SECONDS.get(self.unit, 0) * self.size / (len(self.slots) if self.unit == "month" else 1) or None

    @property
    def season(self) -> int:
        """The steps in the shortest usual cycle: a day, a week or a year. 1 where there is none."""
        if self.unit in ("week", "weekdays"):
            days = Counter(each // DAY for each in self.slots or WEEKDAYS)
            return max(days.values()) if len(set(days.values())) == 1 < max(days.values()) else days.total()
        if not self.seconds:
            return 1
        return next((round(days * DAY / self.seconds) for days in (1, 7, 365) if days * DAY >= 1.9 * self.seconds), 1)

    @property
    def seasons(self) -> list[int]:
        """The `season`, and where that is a day, also the steps in a week."""
        if self.unit == "week":
            return sorted({self.season, len(self.slots)})
        return [self.season, 7 * self.season] if self.seconds and 1.9 * self.seconds <= DAY else [self.season]

    def written(self, time: Time) -> str | int:
        """In ISO 8601, without a time of day where the steps have none and no zone of their own."""
        if isinstance(time, int):
            return time
        whole_days = (self.seconds or 0) >= DAY and time.time() == datetime.min.time() and time.tzinfo in (None, UTC)
        return time.date().isoformat() if whole_days else time.isoformat()

    def __str__(self) -> str:
        if self.unit == "week":
            return f"1 working step ({describe_week(self.slots)})"
        if self.unit == "month":
            return f"1/{len(self.slots)} month" if self.slots[1:] else str(Step("months", self.size))
        if self.unit != "seconds":
            return f"{self.size:g} {self.unit.removesuffix('s') if self.size == 1 else self.unit}"
        name, length = next(
            ((n, s) for n, s in (("day", DAY), ("hour", 3600), ("minute", 60)) if self.size % s == 0), ("second", 1)
        )
        return f"{self.size / length:g} {name}{'s' * (self.size != length)}"

    def _in_weeks(self, time: datetime) -> int:
        """The number of its step, counted from the calendar's beginning."""
        slot = bisect_left(self.slots, in_week(time)) if self.slots else min(time.weekday(), 5)
        return (time.toordinal() - 1) // 7 * len(self.slots or WEEKDAYS) + slot

    def _in_months(self, time: datetime) -> int:
        """The number of its nearest step, which may be one of the month before or after."""
        first = (12 * time.year + time.month - 1) * (size := len(self.slots))
        return min(range(first - 1, first + size + 1), key=lambda step: abs(self._day(step) - time.date()))

    def _day(self, step: int) -> date:
        months, slot = divmod(step, len(self.slots))
        return day_of(self.slots[slot], months // 12, months % 12 + 1)
