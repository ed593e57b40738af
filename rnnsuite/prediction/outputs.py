"""What `predict --output` writes. A file is written whole or not at all, and a text is never a formula."""

import csv
import json
import pickle
import re
import tempfile
from collections.abc import Iterable, Iterator
from itertools import starmap
from pathlib import Path
from typing import Any

from rnnsuite.apps.common.inputs import Item
from rnnsuite.apps.common.predictor import Predictor, Result
from rnnsuite.errors import DataError, UsageError, choices_hint
from rnnsuite.files import atomic_write
from rnnsuite.prediction import Answer
from rnnsuite.terminal import as_json

_TABLES = (".csv", ".tsv", ".xlsx")
_SUFFIXES = (*_TABLES, ".jsonl", ".json", ".txt")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)*([eE][+-]?\d+)?")
_SHEET_ROWS, _SHEET_CELL_CHARACTERS = 1_048_576, 32_767


def check_output(model: Predictor, path: Path, source: str | None) -> None:
    suffixes = (*model.drawings, *_SUFFIXES)
    if path.is_dir() or path.suffix.lower() not in suffixes:
        raise UsageError(f"--output {path} must be a file with a known ending. {choices_hint(path.suffix, suffixes)}")
    if source and path.exists() and Path(source).exists():
        inside = Path(source).resolve() in path.resolve().parents and path.suffix.lower() == ".txt"
        if inside or path.samefile(source):
            raise UsageError(f"--output {path} would overwrite the input. Choose another name.")


def write(model: Predictor, answers: Iterable[Answer], columns: list[str] | None, path: Path) -> None:
    """`columns` are the input's own, or None where it was no table."""
    suffix = path.suffix.lower()
    try:
        with atomic_write(path) as partial:
            if suffix in model.drawings:
                model.draw(_all_results(answers), partial)
            elif suffix in _TABLES:
                _write_table(_rows(model, answers, columns or []), columns or [], partial)
            else:
                records = _rows(model, answers, columns) if columns else starmap(as_dict, answers)
                lines = (
                    (" ".join(as_line(*each).splitlines()) for each in answers)
                    if suffix == ".txt"
                    else map(as_json, records)
                )
                with partial.open("w", encoding="utf-8", errors="replace") as file:
                    file.writelines(_as_array(lines) if suffix == ".json" else (f"{line}\n" for line in lines))
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Choose another --output.") from error


def as_dict(item: Item, result: Result | DataError) -> dict[str, Any]:
    values = {"error": str(result)} if isinstance(result, DataError) else result.to_dict()
    return {"file": item.file, **values} if item.file else values


def as_line(item: Item, result: Result | DataError) -> str:
    if isinstance(result, DataError):
        return as_json(as_dict(item, result))
    return f"{item.file}: {result}" if item.file else str(result)


def _all_results(answers: Iterable[Answer]) -> Iterator[Result]:
    for _, result in answers:
        if isinstance(result, DataError):
            raise result
        yield result


def _as_array(lines: Iterable[str]) -> Iterator[str]:
    yield "["
    yield from (f"{',' * bool(number)}\n{line}" for number, line in enumerate(lines))
    yield "\n]\n"


def _rows(model: Predictor, answers: Iterable[Answer], own: list[str]) -> Iterator[dict[str, Any]]:
    # A table that was predicted for before keeps those columns too.
    prefix, number = "predicted_", 1
    while any(f"{prefix}{name}" in own for name in (*model.columns, "error")):
        number += 1
        prefix = f"predicted_{number}_"
    for item, result in answers:
        values = as_dict(item, result) if isinstance(result, DataError) else result.cells()
        names = [*model.columns, *(name for name in (*model.optional_columns, "error") if name in values)]
        yield item.cells | {f"{prefix}{name}": values.get(name) for name in names}


def _write_table(rows: Iterable[dict[str, Any]], own: list[str], path: Path) -> None:
    # The header comes first, yet a late row may bring a column, so the rows wait on disk.
    with tempfile.TemporaryFile(dir=path.parent) as waiting:
        columns, total = dict.fromkeys(own), 0
        for row in rows:
            columns |= dict.fromkeys(row)
            pickle.dump(row, waiting)
            total += 1
        waiting.seek(0)

        def lines() -> Iterator[list[Any]]:
            yield list(columns)
            for _ in range(total):
                row = pickle.load(waiting)
                yield [_cell(row.get(column)) for column in columns]

        (_write_workbook if path.suffix.lower() == ".xlsx" else _write_delimited)(lines(), path)


def _cell(value: Any) -> str | int | float:
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value if isinstance(value, str | int | float) else "" if value is None else str(value)


def _write_delimited(lines: Iterable[list[Any]], path: Path) -> None:
    def disarmed(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell

    # Without the byte-order mark, Excel reads a CSV file in the system's own encoding.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
        writer.writerows(map(disarmed, line) for line in lines)


def _write_workbook(lines: Iterable[list[Any]], path: Path) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"constant_memory": True, "nan_inf_to_errors": True}) as workbook:
        sheet = workbook.add_worksheet()
        for row, line in enumerate(lines):
            if row == _SHEET_ROWS or any(len(str(cell)) > _SHEET_CELL_CHARACTERS for cell in line):
                raise UsageError(
                    f"Row {row + 1:,} does not fit a workbook, which holds {_SHEET_ROWS:,} rows and "
                    f"{_SHEET_CELL_CHARACTERS:,} characters a cell. Write to a .csv or .jsonl file."
                )
            for column, cell in enumerate(line):
                # A workbook's numbers keep 15 digits, so a longer one, such as an id, stays text.
                if isinstance(cell, float) or (isinstance(cell, int) and abs(cell) < 10**15):
                    sheet.write_number(row, column, cell)
                elif cell != "":
                    sheet.write_string(row, column, str(cell).encode(errors="replace").decode())
