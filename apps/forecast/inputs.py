"""What `predict` reads for a forecast: each input is a whole table."""

from rnnsuite.apps.common.inputs import Inputs
from rnnsuite.apps.common.whole_files import WholeFileInputs
from rnnsuite.errors import UsageError


class SeriesInputs(WholeFileInputs):
    kind, no_pipe = "table", "A forecast goes on from a table. Name its file"
    usage = "TABLE --plot forecast.png"

    as_json = 'a list of rows, such as {"date": "2024-01-31", "sales": 12}'

    def from_source(self, source: str) -> Inputs:
        if source.startswith("hf:"):
            raise UsageError(
                "A forecast goes on from one table. Save the rows as a CSV or Parquet file, and name that."
            )
        return super().from_source(source)

    def from_json(self, value: object) -> object:
        if not isinstance(value, list):
            raise self.not_opened()
        return value
