"""The time zone of a table whose times give only their offsets from UTC."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from itertools import pairwise
from zoneinfo import ZoneInfo, available_timezones

from rnnsuite.datamodules.formats.time_series.steps import Step

_DAYS_COMPARED = range(0, 740, 7)


def zone_of(times: Sequence[datetime]) -> tzinfo | None:
    """One that has these offsets at these sorted times, and so tells when the clock will change next.

    Times of one offset keep it, since nothing shows that their clock ever changes. None where no zone has them all.
    """
    changes = [each for pair in pairwise(times) if pair[0].utcoffset() != pair[1].utcoffset() for each in pair]
    if not changes:
        return timezone(times[0].utcoffset() or timedelta())
    shown = [times[0], *changes, times[-1]]
    zones = [
        zone
        for zone in map(ZoneInfo, sorted(available_timezones()))
        if all(time.astimezone(zone).utcoffset() == time.utcoffset() for time in shown)
    ]
    # Zones that have agreed so far may part later. Most of them decide.
    futures = {
        zone: tuple((times[-1] + timedelta(days)).astimezone(zone).utcoffset() for days in _DAYS_COMPARED)
        for zone in zones
    }
    votes = Counter(futures.values())
    return max(zones, key=lambda zone: votes[futures[zone]], default=None)


def on_one_clock(times: Sequence[datetime]) -> tuple[list[datetime], tzinfo]:
    """The sorted times in a form whose differences are even, and the zone to show them in.

    Days are counted by the clock on the wall, and so have 23 or 25 hours when it changes. Hours are counted in UTC.
    """
    zone, in_utc = zone_of(times), [time.astimezone(UTC) for time in times]
    on_wall = [time.replace(tzinfo=zone or timezone(times[-1].utcoffset() or timedelta())) for time in times]
    gaps = [later - earlier for earlier, later in pairwise(on_wall)]
    changes = len({time.utcoffset() for time in times}) > 1
    if not changes or min(gaps) >= timedelta(1) or (min(gaps) > timedelta() and _faults(on_wall) < _faults(in_utc)):
        return on_wall, on_wall[0].tzinfo or UTC
    return in_utc, zone or UTC


def _faults(times: Sequence[datetime]) -> tuple[int, float]:
    """The rows that are not exactly on a step, and the steps that they span."""
    step = Step.of(times)
    places = [step.between(times[0], time) for time in times]
    return sum(abs(at - round(at)) > 1e-6 for at in places), places[-1] if step.unit == "seconds" else len(times) - 1
