"""Continuing a table's series and its dates."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, get_type_hints

import numpy as np

from rnnsuite.apps.common.outputs.plotting import PlottingPredictor
from rnnsuite.apps.common.predictor import Result, trace_lengths, unlisted
from rnnsuite.apps.common.whole_files import WholeFile
from rnnsuite.apps.forecast import APP
from rnnsuite.apps.forecast.config import ForecastOptions
from rnnsuite.apps.forecast.smoothing import smooth
from rnnsuite.apps.forecast.tables import TableInput
from rnnsuite.datamodules.codecs.windows import ForecastCodecs, Windows, blend_of, stretched
from rnnsuite.datamodules.formats.time_series.series import VALUE_COLUMN, Series
from rnnsuite.datamodules.pipeline.batches import Example, stack
from rnnsuite.errors import DataError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_PANELS = 12
_VALUES_AT_ONCE = 500_000
_ENDINGS = {"": "value", "_low": "low", "_high": "high"}  # of a series' columns in a table
_PARTS = ("low", "value", "high")


@dataclass(frozen=True)
class Estimate(Result):
    """The median, and the edges of an 80% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Future(Result):
    """One step. `time` is in ISO 8601, or a number where the table counts its steps."""

    time: str | int
    series: dict[str, Estimate]

    def cells(self) -> dict[str, Any]:
        estimates = {
            f"{name}{end}": getattr(each, part) for name, each in self.series.items() for end, part in _ENDINGS.items()
        }
        return {"time": self.time, **estimates}

    def __str__(self) -> str:
        estimates = (
            f"{name} {each.value:.6g} ({each.low:.4g} to {each.high:.4g})" for name, each in self.series.items()
        )
        return "  ".join([str(self.time), *estimates])


@dataclass(frozen=True)
class LongRow(Result):
    """One series at one step. `keys` are its cells in the columns that told a long table's series apart."""

    time: str | int
    keys: dict[str, str]
    series: str
    value: float
    low: float
    high: float

    def cells(self) -> dict[str, Any]:
        return {
            "time": self.time,
            **self.keys,
            "series": self.series,
            **{part: getattr(self, part) for part in _ENDINGS.values()},
        }

    def row(self) -> dict[str, Any]:
        return self.cells()

    def __str__(self) -> str:
        name = " ".join([*self.keys.values(), self.series])
        return f"{self.time}  {name} {self.value:.6g} ({self.low:.4g} to {self.high:.4g})"


@dataclass(frozen=True)
class Forecast(Result):
    """It can be gone through, and indexed, as its `steps` can."""

    steps: list[Future]
    past: Series = unlisted()
    is_long: bool | None = unlisted()

    def split(self) -> Iterator[Future | LongRow]:
        return self.long() if self.is_long else iter(self.steps)

    def long(self) -> Iterator[LongRow]:
        """Each series' steps, one series after another."""
        known = {name.casefold(): keys for name, keys in self.past.keys.items()}
        for name in self.steps[0].series:
            keys = dict(known.get(name.casefold(), {}))
            column = keys.pop(VALUE_COLUMN, name)
            yield from (LongRow(step.time, keys, column, **step.series[name].to_dict()) for step in self.steps)

    def __iter__(self) -> Iterator[Future]:
        return iter(self.steps)

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: int) -> Future:
        return self.steps[index]

    def __str__(self) -> str:
        return "\n".join(map(str, self.split()))


class ForecastPredictor(PlottingPredictor[Forecast, Forecast, ForecastCodecs, ForecastOptions]):
    """One input is a whole table: a path, a DataFrame, or a list of records."""

    app = APP
    codec_types = get_type_hints(ForecastCodecs)
    takes_tables = True
    chunk_size = 1

    @property
    def columns(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("time", *(f"{name}{end}" for name in self.codecs["series"].names for end in _ENDINGS))

    def is_single(self, inputs: object) -> bool:
        records = isinstance(inputs, list) and inputs and isinstance(inputs[0], Mapping)
        return bool(records) or not isinstance(inputs, list | tuple)

    def prepare(self, item: object, options: ForecastOptions) -> Forecast:
        table = TableInput(*item) if isinstance(item, WholeFile) else TableInput(item)
        series = table.read({"source": self.codecs["inputs"].sources} | self.trained_reading)
        series, _ = series.on(self.codecs["frame"].step)
        self.codecs["inputs"].warn_of_new_categories(series)
        horizon = options.horizon or self.codecs["frame"].horizon
        try:
            quantiles = self._continued(series, horizon)
            times = [series.step.written(series.time(series.known + step)) for step in range(horizon)]
        except (OverflowError, ValueError) as error:
            raise DataError(f"{table}: the forecast runs past the calendar's end. Lower --horizon.") from error
        except DataError as error:
            raise DataError(f"{table}: {error}") from None
        names = self.codecs["series"].names
        estimates = (
            {name: Estimate(**dict(zip(_PARTS, each, strict=True))) for name, each in zip(names, row, strict=True)}
            for row in quantiles.tolist()
        )
        return Forecast(list(map(Future, times, estimates)), series, options.long)

    def infer(self, prepared: Sequence[Forecast], options: ForecastOptions) -> list[Forecast]:
        return list(prepared)

    def quantiles(self, windows: Sequence[Example]) -> np.ndarray:
        """The network's own: (windows, horizon, series, 3), scaled as the windows are."""
        batch = stack(windows)
        found = self.run("forward", past=batch["past"], outside=batch["outside"], calendar=batch["calendar"])
        return found[:, : self.codecs["frame"].horizon]

    def network_forecasts(self, windows: Windows) -> np.ndarray:
        """`quantiles` of any number of windows."""
        return np.concatenate([self.quantiles(batch) for batch in in_batches(windows)])

    def blended(self, windows: Windows, network: np.ndarray, smoothing: np.ndarray | None) -> np.ndarray:
        """The two parts' forecasts as one, scaled alike. A series that has never been negative does not go below 0."""
        scaling = self.codecs["series"]
        is_signed = np.logical_or.accumulate(windows.history < 0)[windows.at - 1] | np.isin(
            scaling.names, scaling.signed
        )
        floors = np.where(is_signed, -np.inf, -np.divide(scaling.means, scaling.deviations))
        return np.maximum(blend_of(self.codecs).mixed(network, smoothing), floors[:, None, :, None])

    def trace_calls(self, size: int) -> None:
        frame, series, rng = self.codecs["frame"], len(self.codecs["series"]), np.random.default_rng(size)
        windows, steps = len(trace_lengths(size)), frame.lookback + frame.ahead
        past = rng.normal(size=(windows, frame.lookback, series)).astype(np.float32)
        past[:, : frame.lookback // (size + 1)] = np.nan
        calendar = rng.uniform(-1, 1, (windows, steps, len(frame.names))).astype(np.float32)
        # Outside inputs may be shared, or each series' own.
        for sets in 1, series:
            outside = rng.normal(size=(windows, steps, sets, len(self.codecs["inputs"].names))).astype(np.float32)
            self.run("forward", past=past, outside=outside, calendar=calendar)

    def plot(self, result: Forecast, figure: "Figure") -> None:
        from matplotlib.dates import ConciseDateFormatter

        past, names = result.past, self.codecs["series"].names[:_MOST_PANELS]
        shown = range(max(0, past.known - 3 * len(result)), past.known)
        before, after = (
            [past.time(i) for i in steps] for steps in (shown, range(past.known, past.known + len(result)))
        )
        figure.set_size_inches(9, 1 + 1.9 * len(names))
        panels = figure.subplots(len(names), sharex=True, squeeze=False)[:, 0]
        for axes, name, column in zip(panels, names, self.codecs["series"].columns_in(past.names), strict=False):
            low, value, high = ([getattr(step.series[name], part) for step in result] for part in _PARTS)
            axes.plot(before, past.values[shown, column], color="0.3", linewidth=1, label="past")
            axes.plot(after, value, color="C0", label="forecast", marker="." if len(result) < 30 else None)
            axes.fill_between(after, low, high, color="C0", alpha=0.2, linewidth=0, label="80% interval")
            axes.set_title(name, loc="left", parse_math=False)
            axes.grid(alpha=0.3)
        if not isinstance(past.start, int):
            panels[-1].xaxis.set_major_formatter(ConciseDateFormatter(panels[-1].xaxis.get_major_locator()))
        if (total := len(self.codecs["series"])) > len(names):
            figure.suptitle(f"The first {len(names)} of {total:,} series", x=0.01, ha="left")
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=3, frameon=False)

    def _continued(self, series: Series, horizon: int) -> np.ndarray:
        """(horizon, series, 3), in the table's units."""
        scaling, inputs, now = self.codecs["series"], self.codecs["inputs"], series.known
        given = inputs.cells(series, scaling.names)[now : now + horizon]
        if inputs.sources and (len(given) < horizon or np.isnan(given).all(axis=(0, 1)).any()):
            raise DataError(
                f"The model needs {', '.join(inputs.sources)} for each of the {horizon:,} steps to "
                f"forecast, and the table has {len(given):,}. Add rows for them, with the other cells empty, "
                "or lower --horizon."
            )
        windows = Windows(series, [now], now, self.codecs)
        scaled = self.blended(windows, self._in_rounds(series, horizon)[None], smoothed(windows, self.codecs, horizon))
        return scaling.unscaled(scaled[0])

    def _in_rounds(self, series: Series, horizon: int) -> np.ndarray:
        """The network's forecast, scaled. Past its own horizon, it goes on from its medians."""
        scaling, values = self.codecs["series"], series.values[: series.known]
        rounds: list[np.ndarray] = []
        while len(values) < series.known + horizon:
            windows = Windows(replace(series, values=values), [len(values)], len(values), self.codecs)
            # Each round adds an error of its own.
            rounds.append(stretched(self.quantiles([windows[0]])[0], (len(rounds) + 1) ** 0.5))
            medians = np.full((len(rounds[-1]), len(series.names)), np.nan)
            medians[:, scaling.columns_in(series.names)] = rounds[-1][..., 1] * scaling.deviations + scaling.means
            values = np.vstack([values, medians])
        return np.concatenate(rounds)[:horizon]


def smoothed(windows: Windows, codecs: ForecastCodecs, horizon: int | None = None) -> np.ndarray | None:
    """Exponential smoothing's forecasts, scaled as the network's are, or None for a model that has no use for them."""
    if not blend_of(codecs).needs_smoothing:
        return None
    frame, scaling = codecs["frame"], codecs["series"]
    found = smooth(windows.history, windows.at, frame.horizon, frame.step.seasons, horizon)
    return ((found - np.array(scaling.means)[:, None]) / np.array(scaling.deviations)[:, None]).astype(np.float32)


def in_batches(windows: Windows) -> Iterator[list[Example]]:
    size = 1 + _VALUES_AT_ONCE // (windows.frame.lookback * windows.history.shape[1])
    for first in range(0, len(windows), size):
        yield [windows[number] for number in range(first, min(first + size, len(windows)))]
