"""Training the forecaster on three quantiles: the median, and the edges of an 80% interval."""

from torch import Tensor

from rnnsuite.apps.common.module import AppModule, TensorBatch
from rnnsuite.apps.forecast import APP
from rnnsuite.apps.forecast.predictor import ForecastPredictor
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs.windows import ForecastCodecs
from rnnsuite.datamodules.formats.time_series.series import TimeStep
from rnnsuite.models.networks.forecaster import pinball_loss


class ForecastModule(AppModule[TimeStep, ForecastCodecs, ForecastPredictor]):
    app = APP
    averages_weights = True

    def loss(self, batch: TensorBatch) -> Tensor:
        quantiles = self.network(batch["past"], batch["outside"], batch["calendar"])
        return pinball_loss(quantiles[:, : batch["future"].shape[1]], batch["future"])

    def learn_from(self, base: ForecastPredictor, data: DataModule[TimeStep, ForecastCodecs]) -> None:
        """The new series may have other names and steps, so the base's weights are scored with the new codecs."""
        training = self.training
        super().learn_from(self.eval().predictor(), data)
        self.train(training)
