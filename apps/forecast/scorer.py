"""Errors over a forecast from every step: scaled by the training rows' deviation, as MASE, and in the table's units."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rnnsuite.apps.common.scorer import Case, Scorer, TrainingData
from rnnsuite.apps.forecast.backtests import Backtest, backtests_of
from rnnsuite.apps.forecast.baselines import Linear, holt_winters, seasonal
from rnnsuite.apps.forecast.config import ForecastOptions
from rnnsuite.apps.forecast.predictor import ForecastPredictor, in_batches
from rnnsuite.datamodules.codecs.windows import Windows, windows_of
from rnnsuite.datamodules.formats.time_series.series import TimeStep
from rnnsuite.datamodules.pipeline.batches import stack

Records = Sequence[TimeStep]


class Errors(NamedTuple):
    """Sums over the forecast that begins at one step. All are 0 where none does."""

    squared: float = 0.0
    values: float = 0
    absolute: float = 0.0
    covered: float = 0
    # For each of the series' `names`: its values and their errors in its own units, and those that have a MASE and it.
    by_series: np.ndarray | None = None
    names: Sequence[str] = ()


# By a series' identity and the step.
_ByOrigin = dict[tuple[int, int], Errors]


class ForecastScorer(Scorer[TimeStep, Errors, ForecastPredictor, ForecastOptions]):
    metric, lower_is_better = "mse", True
    label_name = "series"
    needs_baselines = True

    def predict(self, model: ForecastPredictor, records: Records, options: ForecastOptions) -> list[Errors]:
        return errors_of(records, ((each, each.forecasts(model)) for each in backtests_of(records, model.codecs)))

    def metrics(self, records: Records, predictions: Sequence[Errors]) -> dict[str, float]:
        squared, values, absolute, covered = np.sum([each[:4] for each in predictions], axis=0)
        return {
            "mse": squared / max(values, 1),
            "mae": absolute / max(values, 1),
            "coverage": 100 * covered / max(values, 1),
            **_in_own_terms(_by_series(predictions).sum(axis=0)),
        }

    def monitor_value(self, metrics: dict[str, float]) -> float:
        """In steps of a hundredth, since a blend's error can go on falling by a hair for hundreds of epochs."""
        return -float(np.exp(np.log(metrics[self.metric] + 1e-12).round(2)))

    def by_label(self, records: Records, predictions: Sequence[Errors]) -> dict[str, dict[str, float]]:
        names = max((each.names for each in predictions), key=len)
        return dict(zip(names, map(_in_own_terms, _by_series(predictions)), strict=True)) if names[1:] else {}

    def tallies(self, records: Records, predictions: Sequence[Errors]) -> np.ndarray:
        """Neighbouring forecasts overlap, so they are resampled in twenty runs and not one by one."""
        made = np.array([each[:2] for each in predictions if each.values] or [(0, 0)])
        return np.array([run.sum(axis=0) for run in np.array_split(made, min(20, len(made)))])

    def from_tallies(self, total: np.ndarray) -> float:
        return float(total[0] / max(total[1], 1))

    def baselines(
        self, model: ForecastPredictor, records: Records, train: TrainingData[TimeStep]
    ) -> list[tuple[str, float]]:
        return [(method, own[self.metric]) for method, own in self.baseline_metrics(model, records, train).items()]

    def baseline_metrics(
        self, model: ForecastPredictor, records: Records, train: TrainingData[TimeStep]
    ) -> dict[str, dict[str, float]]:
        frame, scaling, fitted = model.codecs["frame"], model.codecs["series"], train()
        horizon, season = frame.horizon, frame.step.season
        linear = Linear(stack(each) for own in windows_of(fitted or records, model.codecs) for each in in_batches(own))

        def from_past(method: Callable[[np.ndarray], np.ndarray]) -> Callable[[Windows], np.ndarray]:
            return lambda windows: np.concatenate([method(stack(each)["past"]) for each in in_batches(windows)])

        def smoothing(windows: Windows) -> np.ndarray:
            return (holt_winters(windows.history, windows.at, horizon, season) - scaling.means) / scaling.deviations

        methods = {
            "exponential smoothing": smoothing,
            f"a linear map, fitted to {'the training data' if fitted else 'these very rows'}": from_past(linear),
            f"the last season of {season:,}": from_past(lambda past: seasonal(past, horizon, season)),
            "the last value": from_past(lambda past: seasonal(past, horizon, 1)),
        }
        errors: dict[str, _ByOrigin] = {name: {} for name in methods}
        for backtest in backtests_of(records, model.codecs):
            for name, method in methods.items():
                errors[name] |= _errors(backtest, np.nan_to_num(method(backtest.windows))[..., None])
        metrics = {name: self.metrics(records, _in_order(records, own)) for name, own in errors.items()}
        return {
            name: {key: float(own[key]) for key in ("mse", "mase", "unscaled_mae")} for name, own in metrics.items()
        }

    def samples(self, model: ForecastPredictor, records: Records) -> list[Case]:
        scaling, windows = model.codecs["series"], next(windows_of(records, model.codecs))
        first = Backtest(Windows(windows.series, windows.origins[:1], windows.stop, model.codecs), model.codecs)
        both = first.future[0], first.forecasts(model)[0, ..., 1]
        real, guessed = (scaling.unscaled(each[:8].T) for each in both)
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


def errors_of(records: Records, made: Iterable[tuple[Backtest, np.ndarray]]) -> list[Errors]:
    """For each record, from backtests and their forecasts. These are (windows, horizon, series, 3 or 1), scaled."""
    return _in_order(records, {origin: own for each in made for origin, own in _errors(*each).items()})


def _in_order(records: Records, found: _ByOrigin) -> list[Errors]:
    return [found.get((id(record.series), record.index), Errors()) for record in records]


def _errors(backtest: Backtest, forecasts: np.ndarray) -> _ByOrigin:
    future, windows, scaling = backtest.future, backtest.windows, backtest.codecs["series"]
    misses = future - forecasts[..., forecasts.shape[3] // 2]
    parts = misses**2, ~np.isnan(future), abs(misses), (forecasts[..., 0] <= future) & (future <= forecasts[..., -1])
    sums = np.stack([np.nansum(each, axis=1, dtype=np.float64) for each in parts], axis=2)
    values, errors, naive = sums[..., 1], sums[..., 2] * scaling.deviations, backtest.naive_errors
    scaled = np.divide(errors, naive, out=np.zeros_like(errors), where=naive > 0)
    by_series = np.stack([values, errors, values * (naive > 0), scaled], axis=2)
    return {
        (id(windows.series), origin): Errors(*totals)._replace(by_series=own, names=scaling.names)
        for origin, totals, own in zip(windows.origins, sums.sum(axis=1).tolist(), by_series, strict=True)
    }


def _by_series(predictions: Sequence[Errors]) -> np.ndarray:
    return np.sum([each.by_series for each in predictions if each.by_series is not None] or [np.zeros((1, 4))], axis=0)


def _in_own_terms(sums: np.ndarray) -> dict[str, float]:
    values, errors, scaled_values, scaled_errors = sums.tolist()
    return {"mase": scaled_errors / max(scaled_values, 1), "unscaled_mae": errors / max(values, 1)}


def _listed(values: np.ndarray) -> str:
    return " ".join(f"{value:.4g}" for value in values)
