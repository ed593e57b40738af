"""What tells doccano's JSON Lines, and those that `predict` writes for it, from other tables."""

from rnnsuite.datamodules.formats.tables.rows import Row, Table

# doccano keeps these two as metadata, so they come back in its export.
SCORE = "predicted_score"
UTF16_OFFSETS = {"offsets": "utf-16"}


def is_export(table: Table) -> bool:
    return "Comments" in table.columns or SCORE in table.columns


def has_single_labels(table: Table, column: str) -> bool:
    """doccano writes a list also where an example can have only one class, and an empty one where it has none yet."""
    cells = [row.cells.get(column) for row in table.sample]
    return column == "label" and is_export(table) and all(isinstance(cell, list) and len(cell) < 2 for cell in cells)


def counts_in_utf16(row: Row) -> bool:
    return UTF16_OFFSETS.items() <= row.cells.items()
