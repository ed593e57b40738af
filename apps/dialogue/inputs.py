"""What `predict` reads for a dialogue model."""

from collections.abc import Callable
from typing import Any

from rnnsuite.apps.common.inputs import TextInputs
from rnnsuite.datamodules.formats.tables import names
from rnnsuite.datamodules.formats.tables.columns import input_columns
from rnnsuite.datamodules.formats.tables.rows import Row, Table
from rnnsuite.datamodules.formats.texts.conversations import conversation_column
from rnnsuite.datamodules.settings import Reading


class DialogueInputs(TextInputs):
    """A table's cell may be a list of turns."""

    typed, takes_turns = "what you say", True
    as_json = "a text, or a list of turns"

    def row_input(self, table: Table, reading: Reading) -> Callable[[Row], Any]:
        if len(reading.source) > 1:
            return super().row_input(table, reading)
        column = conversation_column(table, reading)
        column = column or input_columns(table, reading, names.PROMPT, self.unnamed_column)[0]
        return lambda row: row.value(column) or ""
