"""What `predict` reads for the taggers, whose data may have a token on each line or row."""

from pathlib import Path
from typing import ClassVar

from rnnsuite.apps.common.inputs import Inputs, TextInputs
from rnnsuite.datamodules.formats.tables.rows import Table
from rnnsuite.datamodules.formats.tagging import tagged
from rnnsuite.datamodules.formats.tagging.schemes import TagReader
from rnnsuite.datamodules.formats.tagging.untagged import looks_like_conll, table_sentences
from rnnsuite.datamodules.settings import Reading


class TaggerInputs(TextInputs):
    tags: ClassVar[type[TagReader]] = TagReader

    def is_data(self, path: Path) -> bool:
        return super().is_data(path) or tagged.is_data(path)

    def is_conll(self, path: Path) -> bool:
        return super().is_conll(path) or looks_like_conll(path, self.reading)

    def from_table(self, table: Table, reading: Reading) -> Inputs:
        if sentences := table_sentences(table, reading, self.tags):
            return self.from_sentences(sentences)
        return super().from_table(table, reading)
