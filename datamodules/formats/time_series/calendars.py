"""Working calendars: the same times in each week, or the same days in each month, by a rule."""

from calendar import day_abbr, monthrange
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, datetime, timedelta

DAY = 86_400
WEEKDAYS = tuple(DAY * day for day in range(5))
# A day of the month is the first of some weekdays that lies on or after a date, or on or before it. Day 31 is the last.
MonthDay = tuple[int, int, int]  # the date, the direction, and the weekdays as bits from Monday's up
_ANY, _WORKING, _FROM_SUNDAY = 0b1111111, 0b0011111, 0b1001111
_RULES: list[MonthDay] = [
    *((day, 1, _ANY) for day in (31, *range(1, 31))),
    *((day, way, 1 << weekday) for day, way in ((1, 1), (8, 1), (15, 1), (22, 1), (31, -1)) for weekday in range(7)),
    *((day, way, days) for days in (_WORKING, _FROM_SUNDAY) for day in (31, *range(1, 31)) for way in (1, -1)),
]
# Holidays move some days, and leave others out.
_LEAST_KEPT, _LEAST_FILLED = 0.75, 0.7
_MONTHS_SEEN = 60


def in_week(time: datetime) -> int:
    """Seconds since Monday began."""
    return time.weekday() * DAY + 3600 * time.hour + 60 * time.minute + time.second


def weekly_slots(times: Sequence[datetime], gap: float) -> tuple[int, ...]:
    """The times `in_week` that have rows, where the others regularly have none. `gap` is the commonest, in seconds."""
    days, seen = (times[-1].date() - times[0].date()).days + 1, {in_week(time) for time in times}
    if days < 14:  # Too short to see each weekday twice, so only a free weekend or the same hours each day count.
        hours, weekdays = {each % DAY for each in seen}, {each // DAY for each in seen}
        skips_weekend = weekdays <= set(range(5)) and times[0].weekday() + days > 7 and len(times) > 7
        seen = {DAY * day + hour for day in range(5 if skips_weekend else 7) for hour in hours if days >= 3}
    slots = sorted(seen)
    expected = len(slots) * (times[-1] - times[0]).total_seconds() / (7 * DAY)
    is_even = (
        len({(later - earlier) % (7 * DAY) for earlier, later in zip(slots, slots[1:] + slots[:1], strict=True)}) < 2
    )
    is_calendar = gap >= 60 and not is_even and len(times) >= _LEAST_FILLED * expected
    return tuple(slots) if is_calendar else ()


def monthly_slots(times: Sequence[datetime]) -> tuple[MonthDay, ...]:
    """The rule for each of a month's one to four days, where there are such rules. One day a month needs none."""
    months = defaultdict(list)
    for time in times:
        months[time.year, time.month].append(time.date())
    size = Counter(map(len, months.values())).most_common(1)[0][0]
    whole = [days for days in months.values() if len(days) == size][-_MONTHS_SEEN:]
    if size > 4 or len(whole) < max(2, _LEAST_FILLED * min(len(months), _MONTHS_SEEN)):
        return ()
    rules = []
    for days in zip(*whole, strict=True):
        hits = {rule: sum(day_of(rule, day.year, day.month) == day for day in days) for rule in _RULES}
        rules.append(best := max(hits, key=hits.__getitem__))
        if size > 1 and hits[best] < _LEAST_KEPT * len(days):
            return ()
    return tuple(rules)


def day_of(rule: MonthDay, year: int, month: int) -> date:
    first, way, weekdays = rule
    day = date(year, month, min(first, monthrange(year, month)[1]))
    while not weekdays >> day.weekday() & 1:
        day += timedelta(way)
    return day


def describe_week(slots: Sequence[int]) -> str:
    days = ", ".join(day_abbr[day] for day in sorted({each // DAY for each in slots}))
    hours = len({each % DAY for each in slots})
    return days if hours == 1 else f"{hours} times a day on {days}"
