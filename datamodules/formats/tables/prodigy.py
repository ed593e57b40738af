"""Prodigy's exports, which keep every example with the annotator's verdict on it."""

from collections.abc import Iterator
from dataclasses import replace

from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.tables.rows import Row, Table
from rnnsuite.terminal import count

_VERDICT, _TURNED_DOWN = "answer", ("reject", "ignore")


def accepted(table: Table, target: str, problems: Problems) -> Iterator[Row]:
    """The rows but for those that were turned down, unless the verdict is itself the `target`."""
    first, left_out = None, 0
    for row in table.rows:
        if target != _VERDICT and row.cells.get(_VERDICT) in _TURNED_DOWN:
            first, left_out = first or row.place, left_out + 1
        else:
            yield row
    if first:
        problems.warn(
            first, f"Left out: {count(left_out, 'row')} that the annotator rejected or ignored, from this on."
        )


def with_rejects_labelled(table: Table, target: str) -> Table:
    """Where one label was put to the annotator for every text, to reject it is to give the other class."""
    asked = {str(row.cells.get(target)) for row in table.sample if isinstance(row.cells.get(target), str)}
    if target == _VERDICT or len(asked) != 1 or _VERDICT not in table.columns:
        return table

    def labelled(row: Row) -> Row:
        if row.cells.get(_VERDICT) == "reject" and str(label := row.cells.get(target)) in asked:
            return row._replace(cells=row.cells | {target: f"not {label}", _VERDICT: "accept"})
        return row

    return replace(table, rows=map(labelled, table.rows))


def has_single_choices(table: Table, target: str) -> bool:
    """The chosen options are a list, also where only one could be chosen."""
    styles = {config.get("choice_style") for config in table.values("config") if isinstance(config, dict)}
    return target == "accept" and styles == {"single"}
