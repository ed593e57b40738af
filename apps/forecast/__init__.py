"""Forecasts of time series."""

from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.controls import OWN_EXAMPLE, Choice, Example, NumberField
from rnnsuite.apps.forecast.config import ForecastConfig, ForecastOptions
from rnnsuite.datamodules.settings import Loader

APP = App(
    name="forecast",
    summary="continue time series, with intervals (GRU, TDNN or NARX)",
    config=ForecastConfig,
    loader=Loader,
    options=ForecastOptions,
    datamodule="rnnsuite.datamodules.forecast:ForecastDataModule",
    module="rnnsuite.apps.forecast.module:ForecastModule",
    predictor="rnnsuite.apps.forecast.predictor:ForecastPredictor",
    scorer="rnnsuite.apps.forecast.scorer:ForecastScorer",
    inputs="rnnsuite.apps.forecast.inputs:SeriesInputs",
    controls=(
        NumberField("horizon", "Steps to forecast", "as it was trained"),
        Choice("date_order", "Order of dates", ("dmy", "mdy"), "as the file shows"),
    ),
    examples={
        OWN_EXAMPLE: (Example(file="test.csv"),),
    },
)
__getattr__ = APP.export
