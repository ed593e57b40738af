"""What `predict` reads for a forecast: each input is a whole table."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rnnsuite.apps.common.inputs import FileInputs, Inputs, Item, saved_into
from rnnsuite.apps.forecast.tables import TableInput
from rnnsuite.datamodules.formats.records import Media, Place
from rnnsuite.datamodules.formats.tables import TABLES
from rnnsuite.errors import UsageError


class SeriesInputs(FileInputs):
    kind, suffixes = "table", tuple(sorted(TABLES))
    usage = "TABLE --plot forecast.png"

    as_json = 'a list of rows, such as {"date": "2024-01-31", "sales": 12}'

    def from_json(self, value: Any) -> TableInput:
        if not isinstance(value, list):
            raise self.not_opened()
        return TableInput(value)

    def from_uploads(self, files: Sequence[Media], folder: Path) -> Iterator[TableInput]:
        return (TableInput(path, self.reading) for path in saved_into(folder, files))

    def from_source(self, source: str) -> Inputs:
        if source == "-":
            raise UsageError("A forecast goes on from a table. Name its file, as an argument or with --input.")
        return super().from_source(source)

    def from_path(self, path: Path) -> Inputs:
        return self.from_arguments([str(path)])

    def from_arguments(self, arguments: Sequence[str]) -> Inputs:
        items = list(super().from_arguments(arguments).items)
        if len(items) > 1:
            items = [
                item._replace(cells={"file": str(item.value.source)}, file=str(item.value.source)) for item in items
            ]
        return Inputs(iter(items))

    def item(self, given: str, place: Place | None = None) -> Item:
        return Item(TableInput(given, self.reading), {})
