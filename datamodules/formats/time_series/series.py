"""Series on even steps, with their gaps masked."""

import math
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place, Record
from rnnsuite.datamodules.formats.time_series.dates import Step, Time
from rnnsuite.terminal import count

_MOST_SERIES = 1000
_MOST_STEPS_A_ROW = 20


@dataclass(frozen=True, eq=False)
class Series:
    """values: (steps, names) and outside: (steps, inputs), with NaN for what is missing. A step may have no line."""

    place: Place
    names: tuple[str, ...]
    inputs: tuple[str, ...]
    start: Time
    step: Step
    values: np.ndarray
    outside: np.ndarray
    lines: list[int | None]

    def time(self, index: int) -> Time:
        return self.step.after(self.start, index)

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
    step = Step.of(times)
    places = [step.between(times[0], time) for time in times]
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
    series = Series(
        place, tuple(columns[:width]), tuple(columns[width:]), times[0], step, grid[:, :width], grid[:, width:], own
    )
    if moved := [time for time, at in zip(times, places, strict=True) if abs(at - round(at)) > 0.05]:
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
