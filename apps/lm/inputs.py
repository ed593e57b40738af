"""What `predict` reads for a language model."""

from collections.abc import Callable

from rnnsuite.apps.common.inputs import TextInputs
from rnnsuite.datamodules.formats.tables import names
from rnnsuite.datamodules.formats.tables.cells import as_list
from rnnsuite.datamodules.formats.tables.columns import input_columns, join_cells
from rnnsuite.datamodules.formats.tables.rows import Row, Table, as_text
from rnnsuite.datamodules.settings import Reading


class DocumentInputs(TextInputs):
    """A table's cell may be a list of a document's lines."""

    def row_input(self, table: Table, reading: Reading) -> Callable[[Row], object]:
        role = names.TEXT if set(map(names.key_of, table.columns)) & names.TEXT.tiers[0] else names.DOCUMENT
        columns = input_columns(table, reading, role, self.unnamed_column)

        def text(row: Row) -> str:
            lines = as_list(row.value(columns[0])) if len(columns) == 1 else None
            return join_cells(row, columns) if lines is None else "\n".join(map(as_text, lines))

        return text
