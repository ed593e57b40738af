"""What `predict` reads for a classifier, whose data may be lines of `label text`."""

import logging
from pathlib import Path

from rnnsuite.apps.common.inputs import Inputs, TextInputs
from rnnsuite.datamodules.formats.tables.columns import mean_length
from rnnsuite.datamodules.formats.tables.rows import Table
from rnnsuite.datamodules.formats.texts.unlabelled import (
    first_lines,
    have_columns,
    label_first_table,
    start_with_labels,
)
from rnnsuite.datamodules.settings import Reading

log = logging.getLogger(__name__)


class SentimentInputs(TextInputs):
    def from_lines(self, path: Path, is_split: bool) -> Inputs:
        """A first word is cut off only where the user asks for that, or the file is a split of a data set."""
        is_asked, lines = self.reading.source in (("2",), ("text",)), first_lines(path, self.reading.encoding)
        if is_asked or (is_split and start_with_labels(lines)):
            if not is_asked:
                log.info(f"Reading the first word on each line of {path} as its label.")
            return self.from_table(label_first_table(path, self.reading.encoding), Reading(source=("text",)))
        if start_with_labels(lines) and not have_columns(lines):
            log.warning(
                f"The lines of {path} seem to start with a label, such as {lines[0].split()[0][:60]!r}, which is read "
                "as part of the text. To leave it out, add --source 2."
            )
        return super().from_lines(path, is_split)

    def unnamed_column(self, table: Table) -> str:
        texts = [column for column in table.columns if all(isinstance(cell, str) for cell in table.values(column))]
        return max(texts or table.columns, key=lambda column: mean_length(table, column))
