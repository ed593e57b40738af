"""Series to the windows that a forecaster reads: scaled, masked, and with the calendar beside them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import groupby
from typing import Any, NotRequired, Self, TypedDict

import numpy as np

from rnnsuite.datamodules.codecs.scaling import OutsideInputs, Scaling
from rnnsuite.datamodules.formats.time_series.series import Series, TimeStep
from rnnsuite.datamodules.formats.time_series.steps import Step
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.errors import DataError

# In days. A cycle is shown to the network if a step is a small part of it, and training saw it twice.
_CYCLES = {"day": 1, "week": 7, "year": 365.2425}
_FORECASTS_AT_ONCE, _GROWTH = 4_000_000, 1.3


@dataclass(frozen=True)
class WindowSpec:
    """A window is `lookback` steps and the `horizon` after them, which the network reads `patch` at a time."""

    lookback: int
    horizon: int
    patch: int
    unit: str
    size: float
    cycles: list[str]
    slots: list[Any] = field(default_factory=list)
    # Earlier models learned the calendar of UTC from a table with a zone.
    is_local: bool = False

    @classmethod
    def fit(cls, step: Step, rows: int, lookback: int | None, horizon: int | None, patch: int | None) -> Self:
        """What is not given follows from the season and the amount of data."""
        season = step.season if 1 < step.season <= rows / 4 else 1
        days = (step.seconds or np.inf) / 86_400
        # Months and quarters are planned for a year at least, however few there are.
        least = min(step.season, rows - 1) if days >= 28 else 1
        horizon = horizon or max(least, min(season if season > 7 else 2 * season if season > 1 else 12, rows // 10))
        lookback = lookback or max(1, min(max(4 * horizon, 8 * season), rows // 3))
        patch = patch or (season if 4 * season <= lookback and season > 1 else max(1, lookback // 12))
        cycles = [name for name, length in _CYCLES.items() if 3 * days <= length <= rows * days / 2]
        slots = [list(each) if isinstance(each, tuple) else each for each in step.slots]
        return cls(-(-lookback // patch) * patch, horizon, patch, step.unit, step.size, cycles, slots, True)

    @property
    def step(self) -> Step:
        return Step(self.unit, self.size, tuple(self.slots))

    @property
    def ahead(self) -> int:
        """The horizon, made up to whole patches."""
        return -(-self.horizon // self.patch) * self.patch

    @property
    def names(self) -> list[str]:
        """Of the calendar's features."""
        return [f"{part} of the {cycle}" for cycle in self.cycles for part in ("sine", "cosine")]

    def calendar(self, series: Series, steps: range) -> np.ndarray:
        """(steps, names)."""
        times = (series.time(index) for index in steps) if self.cycles else ()
        dates = (t if self.is_local or not t.tzinfo else t.astimezone(UTC) for t in times if isinstance(t, datetime))
        days = np.array([t.toordinal() + (t.hour + t.minute / 60) / 24 for t in dates])
        turns = [2 * np.pi * days / _CYCLES[cycle] for cycle in self.cycles]
        return np.column_stack([np.zeros((len(steps), 0)), *(f(each) for each in turns for f in (np.sin, np.cos))])


@dataclass(frozen=True)
class Blend:
    """The network's `share` of a forecast, whose rest is exponential smoothing. `stretch` widens the interval.

    `shares` has each series' own, where they differ.
    """

    share: float = 1.0
    stretch: float = 1.0
    shares: list[float] = field(default_factory=list)

    @property
    def needs_smoothing(self) -> bool:
        return min(self.shares, default=self.share) < 1

    def mixed(self, network: np.ndarray, smoothed: np.ndarray | None) -> np.ndarray:
        """All are (..., series, 3): low, median and high. The network stands in where smoothing has no forecast."""
        if smoothed is not None:
            shares = np.array(self.shares or [self.share], network.dtype)[:, None]
            network = shares * network + (1 - shares) * np.where(np.isnan(smoothed), network, smoothed)
        return stretched(network, self.stretch)


def stretched(forecasts: np.ndarray, factor: float) -> np.ndarray:
    """(..., 3), with the bounds further from the median."""
    return forecasts[..., 1:2] + (forecasts - forecasts[..., 1:2]) * factor


class ForecastCodecs(TypedDict):
    frame: WindowSpec
    series: Scaling
    inputs: OutsideInputs
    blend: NotRequired[Blend]


def blend_of(codecs: ForecastCodecs) -> Blend:
    """Without one, the forecast is the network's alone."""
    return codecs.get("blend", Blend())


class Windows:
    """The windows of one series that begin their forecast at the steps `origins`. None sees a value from `stop` on.

    `history` is (steps, series): the model's series, unscaled and on the model's steps. `at` are the origins in it.
    """

    def __init__(self, series: Series, origins: Sequence[int], stop: int, codecs: ForecastCodecs) -> None:
        frame, scaling, inputs = codecs["frame"], codecs["series"], codecs["inputs"]
        if abs((series.step.seconds or 0) - (frame.step.seconds or 0)) > 1e-6:
            raise DataError(
                f"The rows are {series.step} apart, and the model learned from rows {frame.step} apart. "
                "Resample the table, or fine-tune the model on it."
            )
        self.frame, self.series, self.origins, self.stop = frame, series, origins, stop
        series, at = series.on(frame.step)
        self.at = np.array(origins) if series is self.series else at[list(origins)]
        stop = stop if series is self.series else at[stop - 1] + 1
        self._steps = range(self.at[0] - frame.lookback, self.at[-1] + frame.ahead)
        self.history = series.values[:stop, scaling.columns_in(series.names)]
        self._values = self._padded((self.history - scaling.means) / scaling.deviations)
        self._outside = np.nan_to_num(self._padded(inputs.features(series, scaling.names)))
        self._calendar = frame.calendar(series, self._steps).astype(np.float32)

    def __len__(self) -> int:
        return len(self.origins)

    def __getitem__(self, number: int) -> Example:
        """past: (lookback, series) and future: (horizon, series), NaN where missing. calendar: (window, features).

        outside: (window, series or 1, features).
        """
        first = self.at[number] - self.at[0]
        now, window = first + self.frame.lookback, slice(first, first + self.frame.lookback + self.frame.ahead)
        return {
            "past": self._values[first:now],
            "future": self._values[now : now + self.frame.horizon],
            "outside": self._outside[window],
            "calendar": self._calendar[window],
        }

    def _padded(self, table: np.ndarray) -> np.ndarray:
        steps = np.array(self._steps)
        padded = table[steps.clip(0, len(table) - 1)].astype(np.float32)
        padded[(steps < 0) | (steps >= len(table))] = np.nan
        return padded


def windows_of(records: Sequence[TimeStep], codecs: ForecastCodecs) -> Iterator[Windows]:
    """The forecasts that have some history, and their whole horizon among the records; failing those, a part of it.

    They come in groups that fit in memory. The history grows little within one, so a method is fitted once for each.
    """
    frame = codecs["frame"]
    size = 1 + _FORECASTS_AT_ONCE // (frame.horizon * len(codecs["series"]))
    for each, moments in groupby(records, lambda record: record.series):
        indices = [moment.index for moment in moments]
        stop = indices[-1] + 1
        informed = [index for index in indices if index >= max(1, min(frame.lookback, stop // 8))] or indices
        origins = [index for index in informed if index + frame.horizon <= stop] or informed
        while origins:
            end = min(size, bisect_right(origins, origins[0] * _GROWTH))
            yield Windows(each, origins[:end], stop, codecs)
            origins = origins[end:]
