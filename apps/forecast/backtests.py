"""Forecasts from steps whose outcome is known, and the blend of network and smoothing that they speak for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from rnnsuite.apps.forecast.predictor import ForecastPredictor, smoothed
from rnnsuite.datamodules.codecs.windows import Blend, ForecastCodecs, Windows, windows_of
from rnnsuite.datamodules.formats.time_series.series import TimeStep

_COVERAGE = 0.8
_SHARES = np.arange(21) / 20
# The prior on the share: its deviation, and by how much another's log-likelihood must beat the expected one's.
_SHARE_DEVIATION, _MARGIN = 0.25, 1
# How many independent errors one forecast holds.
_WORTH = 4
# How many it takes to move smoothing's interval half-way, and the network's, which has met no backtest before.
_TRUST = (30, 3)


class Backtest:
    """The forecasts of some windows. What no epoch changes is worked out once."""

    def __init__(self, windows: Windows, codecs: ForecastCodecs) -> None:
        self.windows, self.codecs = windows, codecs

    @cached_property
    def future(self) -> np.ndarray:
        """(windows, horizon, series), scaled."""
        return np.stack([self.windows[number]["future"] for number in range(len(self.windows))])

    @cached_property
    def smoothed(self) -> np.ndarray | None:
        """(windows, horizon, series, 3), scaled."""
        return smoothed(self.windows, self.codecs)

    @cached_property
    def naive_errors(self) -> np.ndarray:
        """(windows, series): the mean change over a season in all that came before, by which MASE divides."""
        history, at, season = self.windows.history, self.windows.at, self.windows.frame.step.season
        lag, before = season if season < at[0] else 1, (at - 1).clip(0)
        changes = np.vstack([np.full_like(history[:lag], np.nan), abs(history[lag:] - history[:-lag])])
        return np.nancumsum(changes, axis=0)[before] / np.isfinite(changes).cumsum(axis=0)[before].clip(1)

    def forecasts(self, model: ForecastPredictor, network: np.ndarray | None = None) -> np.ndarray:
        """The model's, shaped as `smoothed` is. `network` is that part's, where it is at hand."""
        network = model.network_forecasts(self.windows) if network is None else network
        return model.blended(self.windows, network, self.smoothed)


def backtests_of(records: Sequence[TimeStep], codecs: ForecastCodecs) -> Iterator[Backtest]:
    return (Backtest(windows, codecs) for windows in windows_of(records, codecs))


def tuned(expected: Blend, backtests: Sequence[Backtest], network: Sequence[np.ndarray], is_free: bool) -> Blend:
    """The share and the interval that the backtests speak for. The fewer they are, the nearer it is to `expected`."""
    future, ours = np.concatenate([each.future for each in backtests]), np.concatenate(network)
    smoothing = [each.smoothed for each in backtests if each.smoothed is not None]
    theirs = np.concatenate(smoothing) if smoothing else None
    # The series of one table move together, so each further one adds less.
    each_series, blend = _evidence(backtests), expected
    in_all = each_series * future.shape[2] ** 0.5
    if is_free and theirs is not None:
        our_miss, their_miss = ours[..., 1] - future, theirs[..., 1] - future
        errors = np.array(
            [np.nansum(abs(share * our_miss + (1 - share) * their_miss), axis=(0, 1)) for share in _SHARES]
        )
        share = _likeliest_share(errors.sum(axis=1), in_all, expected.share)
        shares = [_likeliest_share(own, each_series, share) for own in errors.T] if future.shape[2] > 1 else []
        blend = Blend(share, shares=shares if set(shares) - {share} else [])
    trust = np.interp(blend.share, (0, 1), _TRUST)
    stretch = _needed_stretch(blend.mixed(ours, theirs), future) ** (in_all / (in_all + trust))
    return replace(blend, stretch=round(float(stretch), 3))


def _likeliest_share(errors: np.ndarray, evidence: float, expected: float) -> float:
    """errors: the sum of the absolute errors with each share, which are taken to be Laplace's."""
    apart = (_SHARES - expected) / _SHARE_DEVIATION
    return float(_SHARES[np.argmin(evidence * np.log(errors + 1e-9) + apart**2 / 2 + _MARGIN * (apart != 0))])


def _evidence(backtests: Sequence[Backtest]) -> float:
    """About how many independent errors they hold for one series, since forecasts overlap."""
    horizon = backtests[0].future.shape[1]
    covered = (
        (id(own.series), step)
        for own in (each.windows for each in backtests)
        for step in range(own.origins[0], min(own.origins[-1] + horizon, own.stop))
    )
    return len(set(covered)) / max(1, horizon / _WORTH)


def _needed_stretch(forecasts: np.ndarray, future: np.ndarray) -> float:
    """By how much to widen the intervals so that they cover as much as they promise."""
    low, median, high = np.moveaxis(forecasts, -1, 0)
    widths = np.where(future > median, high - median, median - low)
    counted = np.isfinite(future - median) & (widths > 1e-6)
    if not counted.any():
        return 1.0
    return float(np.quantile(abs(future - median)[counted] / widths[counted], _COVERAGE).clip(0.25, 4))
