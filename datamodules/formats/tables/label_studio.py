"""Label Studio's full JSON export, whose tasks nest their fields and their annotations."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rnnsuite.datamodules.formats.tables.rows import Row, Table, table_of

ANNOTATION = "annotation"
_NO_TASK = "This is not a Label Studio task. Export it again as JSON."
Results = list[dict[str, Any]]


def is_export(table: Table) -> bool:
    return any(is_task(row.cells) for row in table.sample)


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
            return Row(row.place, {}, row.fault or _NO_TASK)

    return replace(table_of(table.place, map(flat, table.rows)), folder=table.folder)


def fields_of(table: Table) -> Table:
    """For predicting: each task's id and own fields, whether or not it is annotated."""

    def flat(row: Row) -> Row:
        if not isinstance(data := row.cells.get("data"), dict):
            return Row(row.place, {}, row.fault or _NO_TASK)
        return Row(row.place, {"id": row.cells["id"], **data} if "id" in row.cells else data)

    return replace(table_of(table.place, map(flat, table.rows)), folder=table.folder)


def is_task(cells: dict[str, Any]) -> bool:
    """A task that was written for import may be its `data` alone."""
    has_results = bool(cells.keys() & {"annotations", "completions", "predictions"})
    return isinstance(cells.get("data"), dict) and (has_results or cells.keys() <= {"id", "data", "meta"})


def spans(results: Results) -> Results:
    return [value for value in results if "start" in value and "labels" in value]


def choices(results: Results) -> Any:
    """One label as it is, and several as a list."""
    labels = [label for value in results for label in value.get("choices", [])]
    return labels if len(labels) > 1 else next(iter(labels), None)
