"""The forecaster's settings."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from rnnsuite.apps.common.config import Config, rate_option, size_option
from rnnsuite.models.cell_names import CELLS
from rnnsuite.settings import Settings, file_option, option

if TYPE_CHECKING:
    from rnnsuite.datamodules.codecs.windows import ForecastCodecs
    from rnnsuite.models.networks.forecaster import Forecaster


@dataclass(frozen=True, kw_only=True)
class ForecastConfig(Config["ForecastCodecs"]):
    horizon: int | None = option(None, "steps to forecast (default: a season or two)", least=1, most=10_000)
    lookback: int | None = option(None, "past steps that the model reads (default: by the data)", least=1, most=10_000)
    patch: int | None = option(None, "steps that are read as one (default: a season)", least=1, most=1000)
    cell: str = option("gru", "the recurrent cell, or a network with no state", choices=(*CELLS, "narx"))
    hidden_size: int = size_option(96, "the state's size")
    layers: int | None = option(None, "layers (default: 1; for tdnn, 3 or more)", least=1, most=64)
    dropout: float = rate_option(0.1, "the share of features dropped in training")
    share: float | None = option(
        None, "the network's share of a forecast, beside exponential smoothing (default: by backtests)", least=0, most=1
    )

    named_axes: ClassVar = {"outside": ("inputs",), "direct": ("inputs",), "calendar": ("frame",)}
    tuned_on_dev: ClassVar = ("blend",)

    def build(self, codecs: "ForecastCodecs") -> "Forecaster":
        from rnnsuite.models.networks.forecaster import Forecaster, Narx
        from rnnsuite.models.recurrent import Recurrent
        from rnnsuite.models.recurrent.cells import DELAYS

        frame, size = codecs["frame"], self.hidden_size
        # A TDNN's last forecast must still see some of the past, so its depth follows the horizon.
        layers = self.layers or (min(64, 3 + frame.ahead // frame.patch // DELAYS) if self.cell == "tdnn" else 1)
        encoder = (
            Narx(size, frame.lookback // frame.patch, self.dropout)
            if self.cell == "narx"
            else Recurrent(size, size, self.cell, layers, dropout=self.dropout)
        )
        return Forecaster(encoder, frame.patch, len(codecs["inputs"]), len(frame.names), self.dropout)


@dataclass(frozen=True, kw_only=True)
class ForecastOptions(Settings):
    horizon: int | None = option(
        None, "steps to forecast (default: those that it was trained for)", least=1, most=100_000
    )
    long: bool = option(False, "give a row for each series and step, with the series' keys in columns of their own")
    plot: str | None = file_option("draw the forecast into this PNG, SVG or PDF file, numbered from the second on")
