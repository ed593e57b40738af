"""A column of times as people write them. Only all its cells together tell how each is meant."""

import re
from calendar import month_abbr, month_name
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import partial
from itertools import pairwise

from dateutil import parser

from rnnsuite.datamodules.formats.text import quoted
from rnnsuite.datamodules.formats.time_series.calendars import DAY
from rnnsuite.datamodules.formats.time_series.steps import Step, Time
from rnnsuite.errors import DataError

MONTHS = {name.lower(): number for names in (month_abbr, month_name) for number, name in enumerate(names) if name}
_YEAR = r"(?:1[5-9]|2[0-2])\d\d"
_WHOLE, _SERIAL = re.compile(r"-?\d{1,18}"), re.compile(r"[2-6]\d{4}(\.\d+| .+)?")
_QUARTER = re.compile(rf"({_YEAR})([1-4])")
# Whole numbers that are times if all of them are of one form, and how to spell them out.
_COMPACT = {
    rf"({_YEAR})": r"\1-01-01",
    _QUARTER.pattern: r"\1Q\2",
    rf"({_YEAR})(0[1-9]|1[0-2])": r"\1-\2",
    rf"({_YEAR})(0[1-9]|[1-4]\d|5[0-3])": r"\1W\2",
    rf"({_YEAR}[01]\d[0-3]\d)": r"\1",
    rf"({_YEAR}[01]\d[0-3]\d)([0-2]\d(?:[0-5]\d){{0,2}})": r"\1T\2",
    rf"([0-3]?\d)([0-3]\d)({_YEAR})": r"\1/\2/\3",
    r"(\d\d?)([0-3]\d)(\d\d)": r"\1-\2-\3",
}
_THREE_PARTS = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d)")
_PART = r"(?P<kind>Q|M|W|CW|H|S)\s?(?P<part>\d\d?)"
_PERIODS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?P<year>\d{{4}})\W?{_PART}",
        rf"{_PART}\W?(?P<year>\d{{4}})",
        r"(?P<part>[1-4])(?P<kind>Q)\W?(?P<year>\d{4})",
    )
]
_MONTHS_A_PERIOD = {"M": 1, "Q": 3, "H": 6, "S": 6}
# Where a year of two digits stands, beside a month's name, a quarter or a month's number.
_SHORT_YEARS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        r"(?:[a-z]{3,9}\.?|[QH]\d|\dQ)[-/ ']*(?P<year>\d\d)$",
        r"\d\d?\W*[a-z]{3,9}\.?\W*(?P<year>\d\d)(?![\d:])",
        r"[a-z]{3,9}\.? \d\d?,? (?P<year>\d\d)(?![\d:])",
        r"(?P<year>\d\d)\W?(?:[QMH]\d\d?|[a-z]{3,9})$",
    )
]
_TWO_PARTS = re.compile(r"(\d\d?)[-/.](\d\d)")
_CHINESE = str.maketrans({"年": "-", "月": "-", "日": " "})
_DATE_LIKE = re.compile(r"\d{4}|\d+[-/. ]\w+[-/., ]+\d+|[A-Za-z]{3,}\W+\d\d")
# A table may have rows for the years to come, with its outside inputs.
_YEARS_AHEAD = 10
# An order of day, month and year wins where its rows fill this many times as much of their span as another's.
_CLEARLY_FULLER = 1.5


def read_times(texts: Sequence[str], order: str | None, called_dates: bool) -> list[Time | DataError]:
    """Each cell's time, or why it has none. Raises DataError for a doubt about the whole column."""
    cells = [text for text in dict.fromkeys(texts) if text]
    spelled = dict(zip(cells, _spelled_out(cells), strict=True))
    parse: Callable[[str], Time] = partial(parse_time, day_first=False)
    written = texts
    if called_dates and all(map(_SERIAL.fullmatch, cells)) and not all(map(_QUARTER.fullmatch, cells)):
        parse = _from_serial
    elif any(_WHOLE.fullmatch(text) and not re.fullmatch(rf"{_YEAR}\d{{4}}", text) for text in spelled.values()):
        parse = partial(parse_time, day_first=False, counts=True)
    else:
        written = _in_their_order(_with_named_years([spelled.get(text, text) for text in texts]), order)
    times: dict[str, Time] = {}
    for text in set(written):
        with suppress(DataError):
            times[text] = parse(text)
    return [times[each] if each in times else _no_time(text) for text, each in zip(texts, written, strict=True)]


def parse_time(text: str, day_first: bool, counts: bool = False) -> Time:
    if counts and _WHOLE.fullmatch(text):
        return int(text)
    try:
        if period := next(filter(None, (form.fullmatch(text) for form in _PERIODS)), None):
            year, kind, part = int(period["year"]), period["kind"].upper(), int(period["part"])
            if kind in _MONTHS_A_PERIOD:
                return datetime(year, (part - 1) * _MONTHS_A_PERIOD[kind] + 1, 1)
            return datetime.fromisocalendar(year, part, 1)
        return _parsed(text, day_first)
    except (ValueError, OverflowError):
        raise _no_time(text) from None


def looks_like_time(text: str) -> bool:
    """In any order of its parts, and with a year of any length."""
    with suppress(DataError):
        return bool(_THREE_PARTS.match(text) or parse_time(_with_named_years([text])[0], day_first=False))
    return False


def kind_of(time: Time) -> str:
    return "a plain number" if isinstance(time, int) else f"a date with{'' if time.tzinfo else 'out'} a time zone"


def _no_time(text: str) -> DataError:
    return DataError(f"{quoted(text)} is not a date or a time. Write it as 2024-03-31 or 2024-03-31 14:30.")


def _from_serial(text: str) -> Time:
    """A spreadsheet's date that has lost its format: days since the end of 1899. A time of day may follow."""
    days, _, clock = text.partition(" ")
    day = datetime(1899, 12, 30) + timedelta(seconds=round(float(days) * DAY)) if text else None
    return parse_time(f"{day.date()} {clock}" if day and clock else str(day or ""), day_first=False)


def _parsed(text: str, day_first: bool) -> datetime:
    if (closing := re.sub(r"(?<=[ T])24:00(:00)?(?![\d:])", "00:00", text)) != text:
        return _parsed(closing, day_first) + timedelta(1)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    plain = text[:100].translate(_CHINESE).strip(" -")
    if not _DATE_LIKE.search(plain):
        raise ValueError
    first = day_first if _THREE_PARTS.match(plain) else bool(re.match(r"\d\d?\W+[A-Za-z]", plain))
    return parser.parse(plain, default=datetime(2000, 1, 1), dayfirst=first)


def _spelled_out(cells: list[str]) -> list[str]:
    """Compact times with marks between their parts. Numbers that only count on stay as they are."""
    if all(_TWO_PARTS.fullmatch(cell) for cell in cells):
        for month, year in (1, 2), (2, 1):
            parts = list(filter(None, map(_TWO_PARTS.fullmatch, cells)))
            if all(1 <= int(each[month]) <= 12 for each in parts):
                return [f"{month_abbr[int(each[month])]}-{each[year]:0>2}" for each in parts]
    numbers = [cell for cell in cells if cell.isdecimal()]
    for form, spelling in _COMPACT.items():
        if numbers and all(re.fullmatch(form, cell) for cell in numbers):
            spelled = [re.sub(f"^{form}$", spelling, cell) for cell in cells]
            # Counts such as 120001, 120002 and so on fit the last form too, but skip nothing where a month would end.
            is_counting = len(numbers[-1]) in (5, 6) and max(map(int, numbers)) - min(map(int, numbers)) < len(numbers)
            return cells if is_counting and form == list(_COMPACT)[-1] and not _are_days(numbers) else spelled
    return cells


def _are_days(numbers: Sequence[str]) -> bool:
    return all(len(each) == 6 and 1 <= int(each[2:4]) <= 12 and 1 <= int(each[4:]) <= 31 for each in numbers)


def _with_named_years(cells: list[str]) -> list[str]:
    """As in Excel's Jan-24, where the number is a year."""
    matches = {cell: next(filter(None, (form.match(cell) for form in _SHORT_YEARS)), None) for cell in set(cells)}
    found = [matches[cell] for cell in cells]
    years = iter(_centuries([int(each["year"]) for each in found if each]))
    return [
        f"{cell[: each.start('year')].rstrip(chr(39))}{next(years)}{cell[each.end('year') :]}" if each else cell
        for cell, each in zip(cells, found, strict=True)
    ]


def _centuries(years: Sequence[int]) -> list[int]:
    """Whole years for years of two digits, such that they follow one another and end about now or before."""
    if not years:
        return []
    if len(seen := sorted(set(years))) < 100:
        _, first = max(pairwise([*seen, seen[0] + 100]), key=lambda pair: pair[1] - pair[0])
        counted = [first + (year - first) % 100 for year in years]
    else:  # They span a century or more, and only their order tells them apart.
        counted = [years[0]]
        for year in years[1:]:
            counted.append(counted[-1] + (year - counted[-1] + 50) % 100 - 50)
    shift = (date.today().year + _YEARS_AHEAD - max(counted)) // 100 * 100
    return [year + shift for year in counted]


def _in_their_order(cells: list[str], given: str | None) -> list[str]:
    """The cells, with those of three numbers written year first. Their order is that which gives even steps."""
    if not (matches := list(filter(None, map(_THREE_PARTS.match, cells)))):
        return cells
    orders = ["dmy", "mdy", *["ymd"] * all(len(each[4]) == 2 for each in matches)]
    # A model's own order may be that of a table with other years.
    readings = {order: _year_first(matches, order) for order in ([given] if given in orders else orders)}
    fits = {order: _fit(set(texts)) for order, texts in readings.items()}
    valid = max(count for count, _, _ in fits.values())
    fullest = max(filled for count, filled, _ in fits.values() if count == valid)
    best = [
        order for order, (count, filled, _) in fits.items() if count == valid and _CLEARLY_FULLER * filled > fullest
    ]
    if "ymd" in best:  # Days that follow one another, read backward, are the same day in one year after another.
        best = [order for order in best if not fits[order][2]] or best
    # No country writes the month first with dots.
    if "dmy" in best and "mdy" in best and all(each[2] == "." or each[1] == each[3] for each in matches):
        best.remove("mdy")
    if best[1:]:
        raise DataError(
            f"In dates such as {quoted(matches[-1][0])}, the day cannot be told from the "
            f"{'year' if 'ymd' in best else 'month'}. Say which comes first, with "
            f"{' or '.join(f'--date_order {order}' for order in best)}."
        )
    written = iter(readings[best[0]])
    return [next(written) if _THREE_PARTS.match(cell) else cell for cell in cells]


def _year_first(matches: Sequence[re.Match[str]], order: str) -> list[str]:
    parts = [dict(zip(order, each.group(1, 3, 4), strict=True)) for each in matches]
    short = iter(_centuries([int(each["y"]) for each in parts if len(each["y"]) < 4]))
    days = (f"{each['y'] if each['y'][3:] else next(short)}-{each['m']:0>2}-{each['d']:0>2}" for each in parts)
    return [day + match.string[match.end() :] for day, match in zip(days, matches, strict=True)]


def _fit(texts: set[str]) -> tuple[int, float, bool]:
    """How many are dates, the share of their span's steps that have one, and whether a step is a year."""
    days = []
    for text in texts:
        with suppress(ValueError):
            days.append(datetime.fromisoformat(text[:10]))
    if len(distinct := sorted(set(days))) < 2:
        return len(days), 1, False
    step = Step.of(distinct)
    if len(days) >= 2 * len(distinct) and (step.seconds or 0) > 7 * DAY:  # Times of day are not kept once a month.
        step = Step("seconds", DAY)
    filled = (len(distinct) - step.misfits(distinct)) / (step.between(distinct[0], distinct[-1]) + 1)
    return len(days), min(filled, 1), (step.seconds or 0) > 360 * DAY
