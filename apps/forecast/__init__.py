"""Forecasts of time series."""

from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.controls import OWN_EXAMPLE, Choice, Example, Group, NumberField, Switch, TextField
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
    packages=("python-dateutil",),
    controls=(
        NumberField("horizon", "Steps to forecast", "as it was trained"),
        Switch("long", "A row for each series and step"),
        Group(
            "Dates, numbers and series",
            (
                Choice("date_order", "Order of dates", ("dmy", "mdy", "ymd"), "as the file shows"),
                Choice("decimal", "Decimal mark", (".", ","), "as the file shows"),
                TextField("series", "Columns that name the series", "such as store, item"),
            ),
        ),
    ),
    examples={
        OWN_EXAMPLE: (Example(file="test.csv"),),
    },
)
__getattr__ = APP.export
