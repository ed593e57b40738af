"""Series to the windows that a forecaster reads: scaled, masked, and with the calendar beside them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import groupby
from typing import Any, Self, TypedDict

import numpy as np

from rnnsuite.datamodules.codecs.vocabulary import Names
from rnnsuite.datamodules.formats.time_series.series import Series, TimeStep
from rnnsuite.datamodules.formats.time_series.steps import Step
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.errors import DataError

# In days. A cycle is shown to the network if a step is a small part of it, and training saw it twice.
_CYCLES = {"day": 1, "week": 7, "year": 365.2425}


@dataclass(frozen=True)
class Scaling(Names):
    """Each column's mean and deviation over the training rows."""

    means: list[float]
    deviations: list[float]

    @classmethod
    def fit(cls, names: Sequence[str], rows: np.ndarray) -> Self:
        known = np.ma.masked_invalid(rows)
        deviations = np.ma.filled(known.std(axis=0), 0)
        return cls(
            list(names), np.ma.filled(known.mean(axis=0), 0).tolist(), np.where(deviations, deviations, 1).tolist()
        )

    def columns_in(self, names: Sequence[str]) -> list[int]:
        """Where each of the codec's own names is among `names`, in any letter case."""
        columns = {name.casefold(): at for at, name in enumerate(names)}
        if lacking := [name for name in self.names if name.casefold() not in columns]:
            raise DataError(
                f"The model reads {', '.join(map(repr, lacking[:20]))}, which the table lacks. "
                "Rename its columns, or fine-tune the model on it."
            )
        return [names.index(name) if name in names else columns[name.casefold()] for name in self.names]

    def scaled(self, names: Sequence[str], values: np.ndarray) -> np.ndarray:
        """(steps, names) to (steps, the codec's own names)."""
        return (values[:, self.columns_in(names)] - self.means) / self.deviations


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
        horizon = horizon or max(1, min(season if season > 7 else 2 * season if season > 1 else 12, rows // 10))
        lookback = lookback or max(1, min(max(4 * horizon, 8 * season), rows // 3))
        patch = patch or (season if 4 * season <= lookback and season > 1 else max(1, lookback // 12))
        days = (step.seconds or np.inf) / 86_400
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


class ForecastCodecs(TypedDict):
    frame: WindowSpec
    series: Scaling
    inputs: Scaling


class Windows:
    """The windows of one series that begin their forecast at the steps `origins`. None sees a value from `stop` on."""

    def __init__(self, series: Series, origins: Sequence[int], stop: int, codecs: ForecastCodecs) -> None:
        frame, scaling, inputs = codecs["frame"], codecs["series"], codecs["inputs"]
        if abs((series.step.seconds or 0) - (frame.step.seconds or 0)) > 1e-6:
            raise DataError(
                f"The rows are {series.step} apart, and the model learned from rows {frame.step} apart. "
                "Resample the table, or fine-tune the model on it."
            )
        self.frame, self.series, self.origins = frame, series, origins
        series, at = series.on(frame.step)
        self._at = list(origins) if series is self.series else at[list(origins)].tolist()
        stop = stop if series is self.series else at[stop - 1] + 1
        self._steps = range(self._at[0] - frame.lookback, self._at[-1] + frame.ahead)
        self._values = self._padded(scaling.scaled(series.names, series.values[:stop]))
        self._outside = np.nan_to_num(self._padded(inputs.scaled(series.inputs, series.outside)))
        self._calendar = frame.calendar(series, self._steps).astype(np.float32)

    def __len__(self) -> int:
        return len(self.origins)

    def __getitem__(self, number: int) -> Example:
        """past: (lookback, series) and future: (horizon, series), NaN where missing. The others: (window, features)."""
        first = self._at[number] - self._at[0]
        now, window = first + self.frame.lookback, slice(first, first + self.frame.lookback + self.frame.ahead)
        return {
            "past": self._values[first:now],
            "future": self._values[now : now + self.frame.horizon],
            "outside": self._outside[window],
            "calendar": self._calendar[window],
        }

    def _padded(self, table: np.ndarray) -> np.ndarray:
        steps = np.array(self._steps)
        inside = (steps >= 0) & (steps < len(table))
        return np.where(inside[:, None], table[steps.clip(0, len(table) - 1)], np.nan).astype(np.float32)


def windows_of(records: Sequence[TimeStep], codecs: ForecastCodecs) -> Iterator[Windows]:
    """The forecasts that have some history, and their whole horizon among the records; failing those, a part of it."""
    frame = codecs["frame"]
    for each, moments in groupby(records, lambda record: record.series):
        indices = [moment.index for moment in moments]
        stop = indices[-1] + 1
        informed = [index for index in indices if index >= max(1, min(frame.lookback, stop // 8))] or indices
        yield Windows(each, [index for index in informed if index + frame.horizon <= stop] or informed, stop, codecs)
