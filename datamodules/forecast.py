"""Time series. A record is one step, and an example the window whose forecast begins there."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from rnnsuite.datamodules.base import DataModule, Examples
from rnnsuite.datamodules.codecs.scaling import OutsideInputs, Scaling
from rnnsuite.datamodules.codecs.windows import ForecastCodecs, Windows, WindowSpec, windows_of
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.time_series import time_tables
from rnnsuite.datamodules.formats.time_series.series import TimeStep
from rnnsuite.datamodules.pipeline.batches import Batch, Example, stack
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError

_FEWEST_ROWS = 8


@runtime_checkable
class HasWindow(Protocol):
    lookback: int | None
    horizon: int | None
    patch: int | None


class ForecastDataModule(DataModule[TimeStep, ForecastCodecs]):
    steps_name, key_name = "step", "time"
    records_share_data = True
    # The lookback, horizon and patch where no model says otherwise. None is chosen by the data.
    sizes: tuple[int | None, int | None, int | None] = None, None, None

    def read(self, source: object, reading: Reading, problems: Problems) -> Mapping[str, Iterator[TimeStep]]:
        return time_tables.read(source, reading, problems)

    def size(self, record: TimeStep) -> int:
        return 1

    def key(self, record: TimeStep) -> str:
        return f"{record.time} {record.cells.hex()}"

    def runs_on(self, records: Sequence[TimeStep]) -> bool:
        return True

    def count(self, records: Sequence[TimeStep]) -> int:
        """A step is an example of each series."""
        return sum(len(record.series.names) for record in records)

    def check_whole(self, records: Sequence[TimeStep], problems: Problems) -> None:
        if len(records) < _FEWEST_ROWS:
            raise SourceError(
                self.corpus.place, f"A forecast needs {_FEWEST_ROWS} rows at least to learn from. Add more."
            )

    def inputs(self, records: Sequence[TimeStep]) -> Sequence[object]:
        """Each table once."""
        return list({id(record.series): record.series for record in records}.values())

    def fit_codecs(self, records: Sequence[TimeStep], base: ForecastCodecs | None, keep_labels: bool) -> ForecastCodecs:
        first = records[0].series
        own = [record.index for record in records if record.series is first]
        config = self.binding.config
        sizes = (config.lookback, config.horizon, config.patch) if isinstance(config, HasWindow) else self.sizes
        lookback, horizon, patch = sizes
        if base:
            lookback, horizon, patch = (
                lookback or base["frame"].lookback,
                horizon or base["frame"].horizon,
                base["frame"].patch,
            )
        frame = WindowSpec.fit(first.step, len(own), lookback, horizon, patch)
        if frame.horizon >= len(records):
            raise DataError(
                f"A horizon of {frame.horizon:,} needs more than {len(records):,} rows. Lower --model.horizon."
            )
        return {
            "frame": frame,
            "series": Scaling.fit(first.names, first.values[own]),
            "inputs": OutsideInputs.of(first, own),
        }

    def encode(self, record: TimeStep) -> Example:
        return Windows(record.series, [record.index], record.series.known, self.codecs)[0]

    def encode_all(self, records: Sequence[TimeStep]) -> tuple[Examples, np.ndarray]:
        """Nothing is cached: a window is a view of its series."""
        windows = [each[number] for each in windows_of(records, self.codecs) for number in range(len(each))]
        # Sized by the patches that the network reads, in all series.
        frame = self.codecs["frame"]
        return windows, np.full(
            len(windows), len(self.codecs["series"]) * (frame.lookback + frame.ahead) // frame.patch
        )

    def collate(self, examples: Sequence[Example]) -> Batch:
        return stack(examples)
