"""The classical part of a forecast: many exponential smoothers, averaged by their recent backtests.

Averaging beats choosing one of them. Nothing is kept from training, so a forecast draws on all the
history of the table that it is given. Arrays of the smoothers are (steps, smoothers, series).
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

_LEVEL_GAINS = (0.03, 0.2, 0.55, 1.0)
_SEASON_GAINS = (0.0, 0.25, 0.6)
# A trend's gain and damping, and the share of the whole history's slope that goes on beside it, as in the Theta method.
_TRENDS = ((0, 0, 0), (0, 0, 0.5), (0, 0, 1), (0.03, 0.98, 0.5), (0.1, 0.95, 0.5), (0.3, 0.85, 0.5))
# How sharply the smoothers with smaller errors are preferred. It grows with the values so far, up to this many.
_SHARPNESS, _SHARPEST_AT = 2.2, 50
_FEWEST_VALUES = 3
# The ridge penalty on a slope, which halves that of six values.
_FLATNESS = 20
_HISTORY_STEPS, _HISTORY_SEASONS = 1000, 6
# The half-width of a normal distribution's 80% interval, in mean absolute errors.
_HALF_WIDTH = 1.6
# As shares of a series' mean: what is added before its logarithm is taken, and the most that a forecast may grow to.
_OFFSET, _CEILING = 0.05, 1e6
_TINY = 1e-12
_NUMBERS_AT_ONCE = 2_000_000


def smooth(
    values: np.ndarray, origins: np.ndarray, horizon: int, seasons: Sequence[int], ahead: int | None = None
) -> np.ndarray:
    """Forecasts that begin at each of the rising `origins`, as (origins, ahead, series, 3): low, median and high.

    values: (steps, series), NaN where missing. The smoothers are weighted for the `horizon`, which is by default also
    how far `ahead` they forecast. The seasonal pattern is that of the steps before the first origin. A forecast is NaN
    where its series has too few values before it.
    """
    seasons = sorted({1, *(season for season in seasons if 2 * season <= origins[0])})
    first = max(0, origins[0] - max(_HISTORY_STEPS, _HISTORY_SEASONS * seasons[-1]))
    values = values[first : origins[-1]]
    smoothers = len(_LEVEL_GAINS) * len(_TRENDS) * len(_SEASON_GAINS)
    parts = min(values.shape[1], 1 + values.size * smoothers // _NUMBERS_AT_ONCE)
    with np.errstate(divide="ignore", invalid="ignore"):
        found = [
            _averaged(part, origins - first, horizon, seasons, ahead or horizon)
            for part in np.array_split(values, parts, axis=1)
        ]
    return np.concatenate(found, axis=2)


def _averaged(values: np.ndarray, origins: np.ndarray, horizon: int, seasons: list[int], ahead: int) -> np.ndarray:
    """Each series is smoothed as it is and in logarithms, with each season and with none."""
    seen = origins[0]
    size = _mean(abs(values[:seen]))
    is_empty = ~(size > 0)
    size[is_empty] = 1
    logs = np.log((values / size).clip(0) + _OFFSET)
    # Backtests fade over a few horizons, or seasons where those are longer.
    span = max(horizon, min(seasons[1:], default=1), 8)
    is_unsuited = is_empty | (_before(values < 0)[origins] > 0)
    # A miss in logarithms is smaller by the series' level, which is put back before the two are compared.
    level = np.where(is_unsuited, np.inf, _recent_mean(logs, origins, span) + np.log(size))
    sharpness = _SHARPNESS * np.sqrt(_before(~np.isnan(values))[origins].clip(1, _SHARPEST_AT))
    masses, forecasts = [], []
    for season, in_logs in product(seasons, (False, True)):
        smoothers = Smoothers(logs if in_logs else values, seen, season, ahead)
        mass, forecast = smoothers.averaged(origins, horizon, span, sharpness)
        masses.append(mass - sharpness * level if in_logs else mass)
        forecasts.append(
            (np.exp(forecast.clip(max=np.log(_CEILING))) - _OFFSET) * size[:, None] if in_logs else forecast
        )
    weights = np.exp(masses - np.logaddexp.reduce(masses))
    return np.einsum("fos,fohsq->ohsq", weights, np.array(forecasts))


class Smoothers:
    """The damped Holt-Winters method with each choice of gains, run over series. values: (steps, series)."""

    def __init__(self, values: np.ndarray, seen: int, season: int, ahead: int) -> None:
        self.values, self.seen, self.season, self.ahead = values, seen, season, ahead
        self.pattern = _seasonal_pattern(values[:seen], season, len(values) + ahead)
        adjusted = values - self.pattern[: len(values)]
        choices = product(_LEVEL_GAINS, _TRENDS, _SEASON_GAINS if season > 1 else (0,))
        grid = np.array([(level, *trend, gain) for level, trend, gain in choices if level < 1 or not gain])
        alpha, beta, self.damping, self.drift, gamma = grid.T[..., None]
        self.slopes, shape = _slopes(adjusted)[:, None], (len(grid), values.shape[1])
        # Each state is the one before its step. `shifts` are what the seasonal pattern has since moved by.
        self.levels, self.trends = np.zeros((2, len(values) + 1, *shape))
        self.shifts = np.zeros((len(values) + season, *shape))
        known = ~np.isnan(values)
        self.counts = _before(known)
        for step, value in enumerate(adjusted):
            trend = self.damping * self.trends[step]
            level = self.levels[step] + self.drift * self.slopes[step] + trend
            error = np.where(known[step], value - level - self.shifts[step], 0)
            # The level begins as the mean of the first values, so the very first is no error.
            self.levels[step + 1] = level + np.maximum(alpha, 1 / (self.counts[step] + 1)) * error
            error *= self.counts[step] > 0
            self.trends[step + 1] = trend + alpha * beta * error
            self.shifts[step + season] = self.shifts[step] + gamma * (1 - alpha) * error

    def forecast(self, origins: np.ndarray, lead: np.ndarray | int) -> np.ndarray:
        """(..., smoothers, series), where `origins` and `lead` broadcast. A lead of 1 is the origin's own step."""
        steps = np.asarray(lead)[..., None, None]
        trend = self.trends[origins] * (self.damping * (1 - self.damping**steps) / (1 - self.damping))
        season = self.shifts[origins + (lead - 1) % self.season] + self.pattern[origins + lead - 1][..., None, :]
        # A slope is trusted no further than the history is long, since in logarithms it compounds.
        drift = np.minimum(steps, self.seen) * self.drift * self.slopes[origins]
        return self.levels[origins] + drift + trend + season

    def averaged(
        self, origins: np.ndarray, horizon: int, span: int, sharpness: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The logarithm of all the smoothers' weight, (origins, series), and their forecast, as `smooth` gives it."""
        leads = [min(lead, horizon) for lead in (1, 2, span // 4, span // 2)]
        errors = {lead: self._recent_error(origins, lead, span) for lead in {*leads, span // 2}}
        scores = -sharpness[:, None] * _mean(np.log([errors[lead] + _TINY for lead in leads]))
        mass = np.logaddexp.reduce(scores, axis=1)
        weights, steps = np.exp(scores - mass[:, None]), np.arange(1, self.ahead + 1)
        parts = np.array_split(steps, min(self.ahead, 1 + weights.size * self.ahead // _NUMBERS_AT_ONCE))
        median = np.hstack([np.einsum("ogs,ohgs->ohs", weights, self.forecast(origins[:, None], at)) for at in parts])
        # The error grows as a power of the lead: 0 for noise, a half for a random walk.
        near, far = ((weights * errors[lead]).sum(axis=1, keepdims=True) for lead in (1, span // 2))
        power = np.nan_to_num(np.log(far / near) / np.log(span // 2), nan=0.5).clip(0.1, 0.8)
        width = _HALF_WIDTH * near * steps[:, None] ** power
        return mass, np.stack([median - width, median, median + width], axis=-1)

    def _recent_error(self, origins: np.ndarray, lead: int, span: int) -> np.ndarray:
        """(origins, smoothers, series): the mean absolute error of earlier forecasts, `lead` steps ahead."""
        starts = np.arange(max(0, len(self.values) - lead + 1))
        errors = np.full_like(self.levels[1:], np.nan)
        truth = np.where(self.counts[starts] >= _FEWEST_VALUES, self.values[lead - 1 :], np.nan)
        errors[lead - 1 :] = abs(self.forecast(starts, lead) - truth[:, None])
        return _recent_mean(errors, origins, span)


def _seasonal_pattern(values: np.ndarray, season: int, steps: int) -> np.ndarray:
    """(steps, series): the mean distance from a centred moving average, at each place in the season.

    A step's own value is left out of its mean, or backtests would flatter the pattern. A noisy pattern is shrunk.
    """
    if season == 1:
        return np.zeros((steps, values.shape[1]))
    at = np.arange(len(values))
    # An even season has no middle step, so two windows are averaged.
    ends = [((at - n // 2).clip(0), (at - n // 2 + season).clip(0, len(at))) for n in (season - 1, season)]
    sums, counts = (
        sum(total[end] - total[start] for start, end in ends)
        for total in (_before(np.nan_to_num(values)), _before(~np.isnan(values)))
    )
    distances = np.full((-(-steps // season), season, values.shape[1]), np.nan)
    distances.reshape(-1, values.shape[1])[at] = np.where(counts > 0.8 * 2 * season, values - sums / counts, np.nan)
    known, means = ~np.isnan(distances), np.nan_to_num(_mean(distances))
    counts = known.sum(axis=0)
    noise = np.nansum((distances - means) ** 2, axis=(0, 1)) / (counts - 1).clip(0).sum(axis=0)
    signal = np.maximum(means.var(axis=0) - noise / counts.mean(axis=0), 0)
    pattern = (means * counts - np.nan_to_num(distances)) / (counts - known + noise / signal + _TINY)
    return np.nan_to_num(pattern).reshape(-1, values.shape[1])[:steps]


def _slopes(values: np.ndarray) -> np.ndarray:
    """(steps + 1, series): of the least-squares line through the steps before each, and flatter where they are few."""
    known = ~np.isnan(values)
    x, y = known * np.arange(len(values))[:, None], np.nan_to_num(values)
    count, xs, ys, squares, products = map(_before, (known, x, y, x * x, x * y))
    return (products - xs * ys / count.clip(1)) / (squares - xs**2 / count.clip(1) + _FLATNESS)


def _recent_mean(values: np.ndarray, origins: np.ndarray, span: int) -> np.ndarray:
    """Of the known values before each origin. A value counts half as much after two spans."""
    known, decay = ~np.isnan(values), 0.5 ** (1 / (2 * span))
    totals = np.zeros((len(values) + 1, 2, *values.shape[1:]))
    totals[1:, 0], totals[1:, 1] = np.where(known, values, 0), known
    for step in range(1, len(values)):
        totals[step + 1] += decay * totals[step]
    return totals[origins, 0] / totals[origins, 1]


def _before(values: np.ndarray) -> np.ndarray:
    """(steps + 1, series): the sum of the steps before each."""
    return np.vstack([np.zeros(values.shape[1]), values]).cumsum(axis=0)


def _mean(values: np.ndarray) -> np.ndarray:
    """Over the first axis, of what is known. Unlike `np.nanmean`, it gives no warning where nothing is."""
    return np.nansum(values, axis=0) / (~np.isnan(values)).sum(axis=0)
