"""Series on even steps, with their gaps masked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from itertools import pairwise
from typing import Any

import numpy as np

from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place, Record
from rnnsuite.datamodules.formats.time_series.steps import NEAR, Step, Time
from rnnsuite.datamodules.formats.time_series.zones import on_one_clock
from rnnsuite.terminal import count

# Among a series' `keys`, the column that its values came from.
VALUE_COLUMN = ""
_MOST_SERIES = 1000
_MOST_STEPS_A_ROW = 20
_WEEKLY = {"week", "weekdays"}


@dataclass(frozen=True, eq=False)
class Series:
    """values: (steps, names) and outside: (steps, inputs), with NaN for what is missing. A step may have no line.

    Times are shown in the `zone`. `keys` has, for each name, the cells by which a long table knew that series.
    An input whose column has `categories` holds their codes.
    """

    place: Place
    names: tuple[str, ...]
    inputs: tuple[str, ...]
    start: Time
    step: Step
    values: np.ndarray
    outside: np.ndarray
    lines: list[int | None]
    zone: tzinfo | None = None
    keys: dict[str, dict[str, str]] = field(default_factory=dict)
    categories: dict[str, dict[float, str]] = field(default_factory=dict)

    def time(self, index: int) -> Time:
        time = self.step.after(self.start, index)
        return time.astimezone(self.zone) if self.zone and isinstance(time, datetime) else time

    def on(self, step: Step) -> tuple["Series", np.ndarray]:
        """On a model's working week, where its own is another that fits into it. Also gives each step's new index."""
        own = np.arange(len(self.lines))
        if step == self.step or step.seconds != self.step.seconds or not {step.unit, self.step.unit} & _WEEKLY:
            return self, own
        times = [self.step.after(self.start, index) for index in range(len(own))]
        rows = [index for index, time in enumerate(times) if step.holds(time)]
        if not np.isnan(np.delete(self.values, rows, axis=0)).all():
            return self, own
        at = np.array([round(step.between(self.start, time)) for time in times])
        values, outside = (np.full((at[-1] + 1, each.shape[1]), np.nan) for each in (self.values, self.outside))
        lines = np.full(len(values), None)
        for new, old in (values, self.values), (outside, self.outside), (lines, np.array(self.lines, object)):
            new[at[rows]] = old[rows]
        return replace(self, step=step, values=values, outside=outside, lines=lines.tolist()), at

    @property
    def known(self) -> int:
        """How many steps there are up to the last value. Any after them hold only outside inputs."""
        return int(np.flatnonzero(~np.isnan(self.values).all(axis=1)).max(initial=-1)) + 1


@dataclass(frozen=True, slots=True)
class TimeStep(Record):
    """One step of a series, which can look back at those before it."""

    time: str
    cells: bytes
    series: Series = field(compare=False)
    index: int = field(compare=False)


def on_steps(
    place: Place,
    cells: dict[Any, dict[str, float]],
    lines: dict[Time, int | None],
    is_input: dict[str, bool],
    problems: Problems,
) -> Series:
    if len(times := sorted(cells)) < 2:
        first = f" The first bad row: {problems.bad_rows[0]}" if problems.bad_rows else ""
        raise SourceError(place, f"A series needs rows at two different times at least.{first}")
    if len(is_input) > _MOST_SERIES:
        raise SourceError(
            place, f"There are {len(is_input):,} series, and the limit is {_MOST_SERIES:,}. Use --target."
        )
    counted: Sequence[Time] = times
    zone = None
    if isinstance(times[0], datetime) and times[0].tzinfo:
        counted, zone = on_one_clock(times)
    step = Step.of(counted)
    places = [step.between(counted[0], time) for time in counted]
    if places[-1] > _MOST_STEPS_A_ROW * len(times):
        later = max(pairwise(range(len(times))), key=lambda pair: places[pair[1]] - places[pair[0]])[1]
        raise SourceError(
            Place(place.file, lines[times[later]]),
            f"Rows are mostly {step} apart, but this one follows a gap from {times[later - 1]} to {times[later]}. "
            "Check for a mistyped date, or leave out what lies before the gap.",
        )
    columns = sorted(is_input, key=is_input.__getitem__)
    grid = np.full((round(places[-1]) + 1, len(columns)), np.nan)
    own: list[int | None] = [None] * len(grid)
    for time, at in zip(times, places, strict=True):
        if own[index := round(at)] is not None:
            message = f"Rows are mostly {step} apart, and this one falls on the step of line {own[index]}. Remove one."
            problems.bad_row(Place(place.file, lines[time]), message)
            continue
        grid[index], own[index] = [cells[time].get(name, math.nan) for name in columns], lines[time]
    width = len(columns) - sum(is_input.values())
    names, inputs = tuple(columns[:width]), tuple(columns[width:])
    series = Series(place, names, inputs, counted[0], step, grid[:, :width], grid[:, width:], own, zone)
    if moved := [time for time, at in zip(times, places, strict=True) if abs(at - round(at)) > NEAR]:
        message = f"Rows are mostly {step} apart. {count(len(moved), 'row')} in between moved to the nearest step."
        problems.warn(Place(place.file, lines[moved[0]]), message)
    _report_missing(series, problems)
    return series


def _report_missing(series: Series, problems: Problems) -> None:
    if not series.known:
        raise SourceError(series.place, "No series has a value. Name its column with --target.")
    lines = series.lines[: series.known]
    if gaps := [index for index, line in enumerate(lines) if line is None]:
        first = series.step.written(series.time(gaps[0]))
        message = f"Gaps: no row for {count(len(gaps), 'step')} of {series.step}, first {first}. They are masked."
        problems.warn(Place(series.place.file, lines[gaps[0] - 1]), message)
    missing = np.isnan(np.hstack([series.values, series.outside])[: series.known]).sum(axis=1)
    if rows := [index for index in np.flatnonzero(missing).tolist() if lines[index] is not None]:
        message = f"{count(int(missing[rows].sum()), 'missing value')}, first on this line. They are masked."
        problems.warn(Place(series.place.file, lines[rows[0]]), message)
