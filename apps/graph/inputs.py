"""What `predict` reads for graphs: each input is a whole folder or file of them."""

from collections.abc import Sequence
from pathlib import Path

from rnnsuite.apps.common.inputs import Inputs
from rnnsuite.apps.common.whole_files import WholeFileInputs
from rnnsuite.datamodules.formats.graph.graph_sources import distinct
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.errors import UsageError


class GraphInputs(WholeFileInputs):
    kind, no_pipe = "graph", "Graphs are read from files. Name their folder"
    typed, usage = "the path of a folder or file of graphs", "FOLDER"

    as_json = 'a graph, as {"nodes": [...], "edges": [...]}'

    def from_source(self, source: str) -> Inputs:
        if source.startswith("hf:"):
            raise UsageError("Graphs are read from files. Save the rows as JSON Lines, and name that file.")
        return super().from_source(source)

    def from_json(self, value: object) -> object:
        if not isinstance(value, dict):
            raise self.not_opened()
        return value

    def uploaded(self, files: Sequence[Media], folder: Path) -> Inputs:
        """Files that belong together, such as nodes and edges, are one input."""
        each = super().uploaded(files, folder)
        return each if len(distinct(sorted(folder.iterdir()))) == len(files) else self.from_arguments([str(folder)])

    def paths(self, arguments: Sequence[str]) -> list[str]:
        return distinct(arguments)
