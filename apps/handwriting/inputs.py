"""What `predict` reads for handwriting: texts, which may be those of recorded samples."""

from pathlib import Path

from rnnsuite.apps.common.inputs import Inputs, Item, TextInputs, attempt
from rnnsuite.datamodules.formats.handwriting.ink import XML_SUFFIXES
from rnnsuite.datamodules.formats.handwriting.ink_xml import xml_rows
from rnnsuite.datamodules.formats.text import suffix_of


class HandwritingInputs(TextInputs):
    def is_data(self, path: Path) -> bool:
        return super().is_data(path) or suffix_of(path) in XML_SUFFIXES

    def from_lines(self, path: Path, is_split: bool) -> Inputs:
        if suffix_of(path) not in XML_SUFFIXES:
            return super().from_lines(path, is_split)
        rows = xml_rows(path, self.reading.encoding)
        return Inputs(Item(attempt(row.text, "text"), {"text": row.cells.get("text")}, row.place) for row in rows)
