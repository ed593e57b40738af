"""Reading the table that a forecast goes on from."""

import logging
from dataclasses import dataclass, field, replace
from typing import Any

from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.sources import local_path
from rnnsuite.datamodules.formats.tables.memory import InMemory
from rnnsuite.datamodules.formats.time_series.series import Series
from rnnsuite.datamodules.formats.time_series.time_tables import read_series
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TableInput:
    """A path, a DataFrame, records, or the `Series` that a reader made of one."""

    source: Any
    reading: Reading = field(default_factory=Reading)

    def __str__(self) -> str:
        return str(self.source) if local_path(self.source) else "the table"

    def read(self, trained: dict[str, Any]) -> Series:
        """`trained` holds the options that the model's own data was read with."""
        if isinstance(self.source, Series):
            return self.source
        inherited = {
            name: trained[name] for name in ("source", "target", "date_order", "decimal", "series") if name in trained
        }
        reading = replace(self.reading, **{k: v for k, v in inherited.items() if not getattr(self.reading, k)})
        series = read_series(
            local_path(self.source) or InMemory(str(self), self.source), reading, problems := Problems()
        )
        if problems.bad_rows:
            raise DataError(str(problems.bad_rows[0]))
        for warning in problems.warnings:
            log.warning(warning)
        return series
