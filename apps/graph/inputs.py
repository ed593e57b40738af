"""What `predict` reads for graphs: each input is a whole folder or file of them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rnnsuite.apps.common.inputs import FileInputs, Inputs, Item, saved_into
from rnnsuite.datamodules.formats.graph.graph_sources import distinct
from rnnsuite.datamodules.formats.records import Media, Place
from rnnsuite.datamodules.formats.tables import TABLES
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import UsageError


class GraphFiles(NamedTuple):
    path: str
    reading: Reading


class GraphInputs(FileInputs):
    kind, suffixes = "graph", tuple(sorted(TABLES))
    typed, usage = "the path of a folder or file of graphs", "FOLDER"

    as_json = 'a graph, as {"nodes": [...], "edges": [...]}'

    def from_json(self, value: Any) -> Any:
        if not isinstance(value, dict):
            raise self.not_opened()
        return value

    def from_uploads(self, files: Sequence[Media], folder: Path) -> Iterator[GraphFiles]:
        """The files together are one input."""
        saved_into(folder, files)
        yield GraphFiles(str(folder), self.reading)

    def from_source(self, source: str) -> Inputs:
        if source == "-":
            raise UsageError("Graphs are read from files. Name their folder, as an argument or with --input.")
        return super().from_source(source)

    def from_path(self, path: Path) -> Inputs:
        return self.from_arguments([str(path)])

    def from_arguments(self, arguments: Sequence[str]) -> Inputs:
        arguments = distinct(arguments)
        items = map(self.item, arguments)
        if len(arguments) > 1:
            return Inputs(item._replace(cells={"file": item.value.path}, file=item.value.path) for item in items)
        return Inputs(items)

    def item(self, given: str, place: Place | None = None) -> Item:
        return Item(GraphFiles(given, self.reading), {})
