"""What `predict` reads for trees."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from rnnsuite.apps.common.inputs import Item, TextInputs
from rnnsuite.datamodules.formats import names
from rnnsuite.datamodules.formats.brackets import gathered


class TreeInputs(TextInputs):
    suffixes = (".txt", ".mrg", ".tree")
    column = names.TREE
    typed, usage = "a tree in brackets, or a text", '"((a film) (that works))"'
    as_json = typed

    def lines(self, lines: Iterable[tuple[int, str]], name: str, folder: Path) -> Iterator[Item]:
        return super().lines(gathered(lines), name, folder)
