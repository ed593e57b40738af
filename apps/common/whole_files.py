"""What `predict` reads where one input is a whole table or folder, as for forecasts and graphs."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

from rnnsuite.apps.common.inputs import FileInputs, Inputs, Item, saved_into
from rnnsuite.datamodules.formats.records import Media, Place
from rnnsuite.datamodules.formats.tables import TABLES
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import UsageError


class WholeFile(NamedTuple):
    """A file or folder that is one input, with the options to read it by."""

    path: str
    reading: Reading = Reading()


class WholeFileInputs(FileInputs):
    """Each input is a table or a folder of tables, and gives many results."""

    suffixes = tuple(sorted(TABLES))
    # Why a pipe will not do, and what will.
    no_pipe: ClassVar[str]

    def from_source(self, source: str) -> Inputs:
        if source == "-":
            raise UsageError(f"{self.no_pipe}, as an argument or with --input.")
        return super().from_source(source)

    def from_path(self, path: Path) -> Inputs:
        return self.from_arguments([str(path)])

    def from_arguments(self, arguments: Sequence[str]) -> Inputs:
        """Of several, each result says which it came from."""
        paths = self.paths(arguments)
        items = map(self.item, paths)
        return Inputs(items if len(paths) == 1 else map(_with_file, items, paths))

    def uploaded(self, files: Sequence[Media], folder: Path) -> Inputs:
        items = [self.item(str(path)) for path in saved_into(folder, files)]
        return Inputs(iter(items) if len(items) == 1 else map(_with_file, items, (file.name for file in files)))

    def item(self, given: str, place: Place | None = None) -> Item:
        return Item(WholeFile(given, self.reading), {})


def _with_file(item: Item, path: str) -> Item:
    return item._replace(cells={"file": path}, file=path)
