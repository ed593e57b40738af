"""Training the forecaster on three quantiles: the median, and the edges of an 80% interval."""

from dataclasses import replace
from itertools import repeat
from statistics import fmean
from typing import Any

from torch import Tensor

from rnnsuite.apps.common.module import AppModule, TensorBatch
from rnnsuite.apps.forecast import APP
from rnnsuite.apps.forecast.backtests import Backtest, backtests_of, tuned
from rnnsuite.apps.forecast.config import ForecastConfig
from rnnsuite.apps.forecast.predictor import ForecastPredictor
from rnnsuite.apps.forecast.scorer import errors_of
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs.windows import Blend, ForecastCodecs, blend_of
from rnnsuite.datamodules.formats.time_series.series import TimeStep
from rnnsuite.models.networks.forecaster import pinball_loss


class ForecastModule(AppModule[TimeStep, ForecastCodecs, ForecastPredictor]):
    app = APP
    config: ForecastConfig
    averages_weights = True
    # A datamodule, and the backtests of its dev split.
    _backtests: tuple[object, list[Backtest]] | None = None

    def loss(self, batch: TensorBatch) -> Tensor:
        quantiles = self.network(batch["past"], batch["outside"], batch["calendar"])
        return pinball_loss(quantiles[:, : batch["future"].shape[1]], batch["future"])

    def fit_codecs(self, data: DataModule[TimeStep, ForecastCodecs]) -> ForecastCodecs:
        codecs = super().fit_codecs(data)
        codecs["blend"] = self._expected_blend(codecs)
        return codecs

    def dev_predictions(self, data: DataModule[TimeStep, ForecastCodecs]) -> list[Any]:
        """Each epoch's network is blended with exponential smoothing anew."""
        dev, expected = data.records("dev"), self._expected_blend(self.codecs)
        if not self._backtests or self._backtests[0] is not data:
            self._backtests = data, list(backtests_of(dev, self.codecs | {"blend": expected}))
        backtests, model = self._backtests[1], self.predictor()
        network = [model.network_forecasts(each.windows) for each in backtests]
        self.codecs["blend"] = tuned(expected, backtests, network, is_free=self.config.share is None)
        forecasts = map(Backtest.forecasts, backtests, repeat(model), network)
        return errors_of(dev, zip(backtests, forecasts, strict=True))

    def remarks(self, data: DataModule[TimeStep, ForecastCodecs]) -> list[str]:
        share = (blend := blend_of(self.codecs)).share
        if blend.shares:
            least, mean, most = min(blend.shares), fmean(blend.shares), max(blend.shares)
            parts = f"on average {mean:.0%} the network and {1 - mean:.0%} exponential smoothing"
            parts += f". By series, the network has {least:.0%} to {most:.0%}"
        elif 0 < share < 1:
            parts = f"{share:.0%} the network and {1 - share:.0%} exponential smoothing"
        else:
            parts = "the network alone" if share else "exponential smoothing alone"
            parts += ", since dev shows no clear gain from the network" * (not share and self.config.share is None)
        return [f"The forecast is {parts}.", *super().remarks(data)]

    def learn_from(self, base: ForecastPredictor, data: DataModule[TimeStep, ForecastCodecs]) -> None:
        """The new series may have other names and steps, so the base's weights are scored with the new codecs."""
        training, model = self.training, self.eval().predictor()
        blend, is_alike = blend_of(base.codecs), base.codecs["series"].names == self.codecs["series"].names
        model.codecs = self.codecs | {"blend": blend if is_alike else replace(blend, shares=[])}
        super().learn_from(model, data)
        self.train(training)

    def _expected_blend(self, codecs: ForecastCodecs) -> Blend:
        """The network must earn its share, unless there are outside inputs, of which smoothing knows nothing."""
        return Blend(0.5 * bool(codecs["inputs"].names) if self.config.share is None else self.config.share)
