"""What `predict` reads for trees."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from rnnsuite.apps.common.inputs import Inputs, Item, TextInputs
from rnnsuite.datamodules.formats.tables import names
from rnnsuite.datamodules.formats.trees.brackets import SUFFIXES, join_indented


class TreeInputs(TextInputs):
    suffixes = SUFFIXES
    column = names.TREE
    typed, usage = "a tree in brackets, or a text", '"((a film) (that works))"'
    as_json = typed

    def from_path(self, path: Path) -> Inputs:
        """A folder's files may each hold many trees."""
        if not path.is_dir() or not self.documents(path):
            return super().from_path(path)
        found = (
            (str(file), item)
            for file in self.files(path)
            for item in self.from_path(file).items
            if str(item.value).strip()
        )
        return Inputs(item._replace(cells={"file": file, **item.cells}, file=file) for file, item in found)

    def lines(self, lines: Iterable[tuple[int, str]], name: str, folder: Path) -> Iterator[Item]:
        return super().lines(join_indented(lines), name, folder)
