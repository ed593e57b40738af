"""Label Studio's full JSON export, whose tasks nest their fields and their annotations."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rnnsuite.datamodules.formats.tables.rows import Row, Table, table_of

ANNOTATION = "annotation"
Results = list[dict[str, Any]]


def is_export(table: Table) -> bool:
    return any(map(_is_task, table.sample))


def flattened(table: Table, pick: Callable[[Results], Any]) -> Table:
    """The tasks' own fields, and under `ANNOTATION` what `pick` makes of the latest one, or None."""

    def flat(row: Row) -> Row:
        try:
            annotations = row.cells.get("annotations") or row.cells.get("completions") or []
            kept = [each["result"] for each in annotations if not each.get("was_cancelled")]
            # Relations between spans have no value.
            picked = pick([each["value"] for each in kept[-1] if "value" in each]) if kept else None
            return Row(row.place, {**row.cells["data"], ANNOTATION: picked})
        except (AttributeError, KeyError, TypeError):
            return Row(row.place, {}, row.fault or "This is not a Label Studio task. Export it again as JSON.")

    return replace(table_of(table.place, map(flat, table.rows)), folder=table.folder)


def spans(results: Results) -> Results:
    return [value for value in results if "start" in value and "labels" in value]


def choices(results: Results) -> Any:
    """One label as it is, and several as a list."""
    labels = [label for value in results for label in value.get("choices", [])]
    return labels if len(labels) > 1 else next(iter(labels), None)


def _is_task(row: Row) -> bool:
    return isinstance(row.cells.get("data"), dict) and ("annotations" in row.cells or "completions" in row.cells)
