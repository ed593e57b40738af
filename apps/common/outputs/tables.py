"""The writers of results as a table. A text is never a formula."""

import csv
import io
import json
import pickle
import re
import tempfile
import traceback
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from rnnsuite.apps.common.outputs.answers import Predictions
from rnnsuite.errors import UsageError

Cell = str | int | float
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)*([eE][+-]?\d+)?")
_SHEET_ROWS, _SHEET_COLUMNS, _SHEET_CELL_CHARACTERS = 1_048_576, 16_384, 32_767


def write_csv(predictions: Predictions, path: Path) -> None:
    _write_delimited(_lines(predictions, path.parent), path, ",")


def write_tsv(predictions: Predictions, path: Path) -> None:
    _write_delimited(_lines(predictions, path.parent), path, "\t")


def write_xlsx(predictions: Predictions, path: Path) -> None:
    _write_workbook(_lines(predictions, path.parent), path)


def _lines(predictions: Predictions, folder: Path) -> Iterator[list[Cell]]:
    """The header comes first, yet a late row may bring a column, so the rows wait on disk in `folder`."""
    with tempfile.TemporaryFile(dir=folder) as waiting:
        columns, total = dict.fromkeys(predictions.columns), 0
        for row in predictions.rows():
            columns |= dict.fromkeys(row)
            pickle.dump(row, waiting)
            total += 1
        waiting.seek(0)
        yield list(columns)
        for _ in range(total):
            row = pickle.load(waiting)
            yield [_cell(row.get(column)) for column in columns]


def _cell(value: object) -> Cell:
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value if isinstance(value, str | int | float) else "" if value is None else str(value)


def _write_delimited(lines: Iterable[list[Cell]], path: Path, delimiter: str) -> None:
    def disarmed(cell: Cell) -> Cell:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell

    # Without the byte-order mark, Excel reads a CSV file in the system's own encoding.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerows(map(disarmed, line) for line in lines)


def _write_workbook(lines: Iterable[list[Cell]], path: Path) -> None:
    import xlsxwriter

    # On a full disk the library leaves its archive open, which must then be freed without failing once more.
    content = io.BytesIO()
    with tempfile.TemporaryDirectory(".partial", ".", path.parent, ignore_cleanup_errors=True) as folder:
        options = {"constant_memory": True, "nan_inf_to_errors": True, "tmpdir": folder}
        try:
            with xlsxwriter.Workbook(content, options) as workbook:
                sheet = workbook.add_worksheet()
                for row, line in enumerate(lines):
                    _write_row(sheet, row, line)
        except xlsxwriter.exceptions.FileCreateError as error:
            traceback.clear_frames(error.args[0].__traceback__)
            raise error.args[0] from None
    path.write_bytes(content.getbuffer())


def _write_row(sheet: Any, row: int, line: list[Cell]) -> None:
    if (
        row == _SHEET_ROWS
        or len(line) > _SHEET_COLUMNS
        or any(len(str(cell)) > _SHEET_CELL_CHARACTERS for cell in line)
    ):
        raise UsageError(
            f"Row {row + 1:,} does not fit a workbook, which holds {_SHEET_ROWS:,} rows, {_SHEET_COLUMNS:,} columns "
            f"and {_SHEET_CELL_CHARACTERS:,} characters a cell. Write to a .csv or .jsonl file."
        )
    for column, cell in enumerate(line):
        # A workbook's numbers keep 15 digits, so a longer one, such as an id, stays text.
        if isinstance(cell, float) or (isinstance(cell, int) and abs(cell) < 10**15):
            sheet.write_number(row, column, cell)
        elif cell != "":
            sheet.write_string(row, column, str(cell).encode(errors="replace").decode())
