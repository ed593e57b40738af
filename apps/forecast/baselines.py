"""What a forecaster must beat. past: (windows, lookback, series), NaN where missing. Forecasts are shaped alike."""

from collections.abc import Iterable

import numpy as np

from rnnsuite.datamodules.pipeline.batches import Batch

# Against a window that is longer than the data is rich.
_RIDGE = 1.0


def seasonal(past: np.ndarray, horizon: int, season: int) -> np.ndarray:
    """The last season, over and over. With a season of 1, the last value."""
    season = min(season, past.shape[1])
    return _filled(past)[:, np.arange(horizon) % season - season]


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
