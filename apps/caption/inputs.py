"""What `predict` reads for captions: pictures, which COCO's and Flickr8k's files name in their own ways."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from rnnsuite.apps.common.inputs import ImageInputs, Item
from rnnsuite.datamodules.formats.images.captions import CAPTION_NUMBER, picture_finder, picture_in
from rnnsuite.datamodules.formats.media import MediaFinder
from rnnsuite.datamodules.formats.tables import names
from rnnsuite.datamodules.formats.tables.columns import media_column
from rnnsuite.datamodules.formats.tables.rows import Row, Table
from rnnsuite.datamodules.settings import Reading


class CaptionInputs(ImageInputs):
    def finder(self, file: Path, folder: Path) -> MediaFinder:
        return picture_finder(file, folder, self.reading)

    def row_input(self, table: Table, reading: Reading) -> Callable[[Row], object]:
        column, finder = media_column(table, reading, names.IMAGE), self.finder(Path(table.place.file), table.folder)
        return lambda row: finder.find(picture_in(row, column), row.place)

    def lines(self, lines: Iterable[tuple[int, str]], name: str, folder: Path) -> Iterator[Item]:
        """A line may go on as Flickr8k's do, with the number of a caption, a tab and the caption."""
        pictures = ((number, CAPTION_NUMBER.sub("", line.partition("\t")[0])) for number, line in lines)
        return super().lines(pictures, name, folder)
