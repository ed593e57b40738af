"""What a forecaster must beat. past: (windows, lookback, series), NaN where missing. Forecasts are shaped alike."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from rnnsuite.datamodules.pipeline.batches import Batch
from rnnsuite.terminal import hidden_warnings, track

# Against a window that is longer than the data is rich.
_RIDGE = 1.0
_FEWEST_TO_FIT, _MOST_TO_FIT = 8, 1000
# The states of a longer season would take too long to optimise.
_LONGEST_OPTIMISED = 24
_GAINS = ("smoothing_level", "smoothing_trend", "smoothing_seasonal", "damping_trend")


def seasonal(past: np.ndarray, horizon: int, season: int) -> np.ndarray:
    """The last season, over and over. With a season of 1, the last value."""
    season = min(season, past.shape[1])
    return _filled(past)[:, np.arange(horizon) % season - season]


def holt_winters(history: np.ndarray, origins: np.ndarray, horizon: int, season: int) -> np.ndarray:
    """statsmodels' exponential smoothing, fitted before the first origin. history: (steps, series), unscaled."""
    forecasts = []
    for values in track(list(history.T), "Fitting the baseline"):
        first = max(int(np.isfinite(values).argmax()), origins[0] - max(_MOST_TO_FIT, 4 * season))
        values = _filled(values[None, :, None])[0, :, 0]
        if origins[0] - first < _FEWEST_TO_FIT or not np.ptp(values[first : origins[0]]):
            forecasts.append(values[(origins - 1).clip(0), None].repeat(horizon, axis=1))
        else:
            size = abs(values[first : origins[0]]).mean()
            forecasts.append(size * _by_best_form(values[first:] / size, origins - first, horizon, season))
    return np.stack(forecasts, axis=2)


def _by_best_form(values: np.ndarray, origins: np.ndarray, horizon: int, season: int) -> np.ndarray:
    """(origins, horizon). The AICc chooses a damped trend or none, and the kind of season."""
    from statsmodels.tsa.holtwinters import ExponentialSmoothing

    kinds = [None, "add", "mul"][: 1 + (1 < season <= origins[0] / 2) * (1 + (values > 0).all())]
    forms = [
        {"trend": trend, "damped_trend": bool(trend), "seasonal": kind, "seasonal_periods": kind and season}
        for trend, kind in product((None, "add"), kinds)
    ]
    start = "estimated" if season <= _LONGEST_OPTIMISED else "heuristic"
    with hidden_warnings():
        fits = [
            ExponentialSmoothing(values[: origins[0]], **each, initialization_method=start).fit(use_brute=False)
            for each in forms
        ]
        best = int(np.argmin(np.nan_to_num([each.aicc for each in fits], nan=np.inf)))
        form, found = forms[best], fits[best].params
        run = ExponentialSmoothing(
            values,
            **form,
            initialization_method="known",
            initial_level=found["initial_level"],
            initial_trend=found["initial_trend"] if form["trend"] else None,
            initial_seasonal=found["initial_seasons"] if form["seasonal"] else None,
        ).fit(**{name: found[name] for name in _GAINS if np.isfinite(found[name])}, optimized=False)
    leads, last = np.arange(horizon), origins[:, None] - 1
    damping = np.nan_to_num(found["damping_trend"])
    line = run.level[last] + run.trend[last] * np.cumsum(damping ** (leads + 1))
    if not form["seasonal"]:
        return line
    pattern = run.season[last + 1 - season + leads % season]
    return line * pattern if form["seasonal"] == "mul" else line + pattern


class Linear:
    """One least-squares map for all series, from a window less its mean to what follows it."""

    def __init__(self, batches: Iterable[Batch]) -> None:
        products = targets = 0.0
        for batch in batches:
            x, level = _rows(batch["past"])
            y = np.nan_to_num(batch["future"].transpose(0, 2, 1).reshape(len(x), -1) - level)
            products, targets = products + (x.T @ x).astype(np.float64), targets + (x.T @ y).astype(np.float64)
        self.weights = np.linalg.solve(products + _RIDGE * np.eye(x.shape[1]), targets).astype(np.float32)

    def __call__(self, past: np.ndarray) -> np.ndarray:
        x, level = _rows(past)
        return (x @ self.weights + level).reshape(len(past), past.shape[2], -1).transpose(0, 2, 1)


def _rows(past: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows = _filled(past).transpose(0, 2, 1).reshape(-1, past.shape[1])
    level = rows.mean(axis=1, keepdims=True)
    return np.hstack([rows - level, np.ones_like(level)]), level


def _filled(past: np.ndarray) -> np.ndarray:
    """A missing value is the one before it, and at the start the first that is known."""
    if (known := ~np.isnan(past)).all():
        return past
    steps = np.where(known, np.arange(past.shape[1])[:, None], known.argmax(axis=1)[:, None])
    return np.nan_to_num(np.take_along_axis(past, np.maximum.accumulate(steps, axis=1), axis=1))
