"""Errors on values scaled by the training rows' mean and deviation, over a forecast from every step."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rnnsuite.apps.common.scorer import Case, Scorer, TrainingData
from rnnsuite.apps.forecast.baselines import Linear, seasonal
from rnnsuite.apps.forecast.config import ForecastOptions
from rnnsuite.apps.forecast.predictor import ForecastPredictor
from rnnsuite.datamodules.codecs.windows import windows_of
from rnnsuite.datamodules.formats.time_series.series import TimeStep
from rnnsuite.datamodules.pipeline.batches import Example, stack

Records = Sequence[TimeStep]
_VALUES_AT_ONCE = 500_000


class Errors(NamedTuple):
    """Sums over the forecast that begins at one step. All are 0 where none does."""

    squared: float = 0.0
    values: float = 0
    absolute: float = 0.0
    covered: float = 0


class ForecastScorer(Scorer[TimeStep, Errors, ForecastPredictor, ForecastOptions]):
    metric, lower_is_better = "mse", True
    needs_baselines = True

    def predict(self, model: ForecastPredictor, records: Records, options: ForecastOptions) -> list[Errors]:
        found: dict[tuple[int, int], list[float]] = {}
        for keys, windows in _batches(model, records):
            future, (low, value, high) = stack(windows)["future"], np.moveaxis(model.quantiles(windows), 3, 0)
            parts = (future - value) ** 2, ~np.isnan(future), abs(future - value), (low <= future) & (future <= high)
            sums = np.stack([np.nansum(each, axis=(1, 2), dtype=np.float64) for each in parts], axis=1)
            found.update(zip(keys, sums.tolist(), strict=True))
        return [Errors(*found.get((id(record.series), record.index), ())) for record in records]

    def metrics(self, records: Records, predictions: Sequence[Errors]) -> dict[str, float]:
        squared, values, absolute, covered = np.sum(predictions, axis=0)
        return {
            "mse": squared / max(values, 1),
            "mae": absolute / max(values, 1),
            "coverage": 100 * covered / max(values, 1),
        }

    def tallies(self, records: Records, predictions: Sequence[Errors]) -> np.ndarray:
        """Neighbouring forecasts overlap, so they are resampled in twenty runs and not one by one."""
        made = np.array([each[:2] for each in predictions if each.values] or [(0, 0)])
        return np.array([run.sum(axis=0) for run in np.array_split(made, min(20, len(made)))])

    def from_tallies(self, total: np.ndarray) -> float:
        return float(total[0] / max(total[1], 1))

    def baselines(
        self, model: ForecastPredictor, records: Records, train: TrainingData[TimeStep]
    ) -> list[tuple[str, float]]:
        frame, fitted = model.codecs["frame"], train()
        linear = Linear(stack(windows) for _, windows in _batches(model, fitted or records))
        methods: dict[str, Callable[[np.ndarray], np.ndarray]] = {
            f"a linear map, fitted to {'the training data' if fitted else 'these very rows'}": linear,
            f"the last season of {frame.step.season:,}": lambda past: seasonal(past, frame.horizon, frame.step.season),
            "the last value": lambda past: seasonal(past, frame.horizon, 1),
        }
        sums, values = np.zeros(len(methods)), 0
        for _, windows in _batches(model, records):
            batch = stack(windows)
            sums += [np.nansum((batch["future"] - method(batch["past"])) ** 2) for method in methods.values()]
            values += int((~np.isnan(batch["future"])).sum())
        return list(zip(methods, (sums / max(values, 1)).tolist(), strict=True))

    def samples(self, model: ForecastPredictor, records: Records) -> list[Case]:
        scaling, windows = model.codecs["series"], next(windows_of(records, model.codecs))
        both = windows[0]["future"], model.quantiles([windows[0]])[0, ..., 1]
        real, guessed = ((each[:8] * scaling.deviations + scaling.means).T for each in both)
        time = windows.series.step.written(windows.series.time(windows.origins[0]))
        return [
            Case(f"{name} from {time}", _listed(expected), _listed(predicted), 0)
            for name, expected, predicted in zip(scaling.names[:3], real, guessed, strict=False)
        ]

    def case(self, record: TimeStep, prediction: Errors) -> Case:
        if not prediction.values:
            return Case(f"from {record.time}", "", "", 0)
        mse = prediction.squared / prediction.values
        return Case(f"from {record.time}", "", f"mse {mse:.3f} over {prediction.values:,.0f} values", mse)


def _listed(values: np.ndarray) -> str:
    return " ".join(f"{value:.4g}" for value in values)


def _batches(model: ForecastPredictor, records: Records) -> Iterator[tuple[list[tuple[int, int]], list[Example]]]:
    """Windows, each known by its series and the step at which its forecast begins."""
    size = 1 + _VALUES_AT_ONCE // (model.codecs["frame"].lookback * len(model.codecs["series"]))
    for windows in windows_of(records, model.codecs):
        for first in range(0, len(windows), size):
            numbers = range(first, min(first + size, len(windows)))
            yield [(id(windows.series), windows.origins[n]) for n in numbers], [windows[n] for n in numbers]
