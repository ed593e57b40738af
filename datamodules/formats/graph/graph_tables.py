"""Graphs in tables: one of nodes and one of edges, or a row for each graph that holds both as lists."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from rnnsuite.datamodules.formats.graph.graphs import Assembled, Edge, GraphRow, Node, assemble
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.tables import names
from rnnsuite.datamodules.formats.tables.cells import as_list
from rnnsuite.datamodules.formats.tables.columns import ambiguous_column_error, named_column, optional_column
from rnnsuite.datamodules.formats.tables.numbers import NumberReader, holds_quantities
from rnnsuite.datamodules.formats.tables.rows import Row, Table, convert_rows
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError

_NOT_FEATURES = ("name", "title", "url", "note", "notes", "unnamed_0")
_AS_A_ROW = '{"nodes": [{"id": "a"}, {"id": "b"}], "edges": [["a", "b"]], "label": "pair"}'


class TrainedColumns(NamedTuple):
    """The nodes' columns that a model learned from, and its run's `--source` and `--target`."""

    features: Sequence[str]
    source: Sequence[str]
    target: str | None

    def is_feature(self, column: str) -> bool:
        """Whether training would have read this column of the nodes as a feature."""
        key = names.key_of(column)
        if key in map(names.key_of, [*self.features, *self.source]):
            return True
        if self.source:
            return False
        return key != names.key_of(self.target) if self.target else not names.LABEL.among([column])


def from_tables(
    nodes: Table,
    edges: Table | None,
    wholes: Table | None,
    reading: Reading,
    problems: Problems,
    trained: TrainedColumns | None,
) -> Assembled:
    found = list(_wholes(wholes, reading, problems)) if wholes else []
    of_graphs = any(whole.label for whole in found)
    return assemble(
        _nodes(nodes, reading, problems, of_graphs, trained),
        _edges(edges, reading, problems) if edges else [],
        found,
        problems,
    )


def from_rows(table: Table, reading: Reading, problems: Problems, trained: TrainedColumns | None) -> Assembled:
    """NetworkX's node-link form is such a row. A node without an id has its position from 0."""
    node_column, edge_column = (optional_column(table, role) for role in (names.NODES, names.EDGES))
    if not node_column:
        raise SourceError(
            table.place,
            "It holds no graphs in a layout that is read here. Save two tables, named nodes and edges, in one folder "
            f"or workbook, or write JSON as NetworkX's node_link_data does: {_AS_A_ROW}.",
        )
    # NetworkX keeps what is said of the whole graph in an object.
    about = [str(key) for cell in table.values("graph") if isinstance(cell, dict) for key in cell]
    table = replace(table, columns=list(dict.fromkeys([*table.columns, *about])))
    label = optional_column(table, names.LABEL)
    if reading.target:  # It may name a key of the nodes instead.
        label = next((each for each in table.columns if names.key_of(each) == names.key_of(reading.target)), None)
    own, split = (optional_column(table, role) for role in (names.NODE, names.SPLIT))
    node_rows: list[Row] = []
    edge_rows: list[Row] = []
    seen: set[str] = set()

    def convert(row: Row) -> GraphRow:
        if isinstance(whole := row.cells.get("graph"), dict):
            row = row._replace(cells=whole | row.cells)
        name = row.text(own) or str(len(seen) + 1)
        nodes, edges = as_list(row.value(node_column)), as_list(row.value(edge_column) or [])
        if not nodes or edges is None or not all(isinstance(edge, list | dict) for edge in edges):
            raise DataError(f"A graph needs a list of nodes, and a list of edges. Write it as {_AS_A_ROW}.")
        if name in seen:
            raise DataError(f"An earlier graph has the id {name!r} too. Give each its own.")
        seen.add(name)
        for number, node in enumerate(nodes):
            cells = node if isinstance(node, dict) else {"features": node} if isinstance(node, list) else {"id": node}
            cells = _given(cells)
            own_id = next((cells.pop(key) for key in list(cells) if key.lower() in names.NODE.tiers[0]), number)
            node_rows.append(Row(row.place, {"id": own_id, **cells, "graph": name}))
        for edge in edges:
            cells = edge if isinstance(edge, dict) else dict(zip(("source", "target", "kind"), edge, strict=False))
            edge_rows.append(Row(row.place, {**_given(cells), "graph": name}))
        return GraphRow(row.place, name, row.text(label), row.text(split))

    wholes = list(convert_rows(table.rows, convert, problems))
    of_graphs = any(whole.label for whole in wholes)
    nodes = _nodes(_whole_table(table.place, node_rows), reading, problems, of_graphs, trained) if node_rows else []
    return assemble(
        nodes, _edges(_whole_table(table.place, edge_rows), reading, problems) if edge_rows else [], wholes, problems
    )


def _given(cells: dict[str, Any]) -> dict[str, Any]:
    """Parquet gives every node the keys of all."""
    return {str(name): cell for name, cell in cells.items() if cell is not None}


def _whole_table(place: Place, rows: list[Row]) -> Table:
    return Table(place, list(dict.fromkeys(name for row in rows for name in row.cells)), iter(rows), rows)


def _wholes(table: Table, reading: Reading, problems: Problems) -> Iterator[GraphRow]:
    graph = optional_column(table, names.GRAPH) or optional_column(table, names.NODE) or table.columns[0]
    split = optional_column(table, names.SPLIT)
    label = _label_column(table, reading, [graph, split], or_last=True)
    return convert_rows(table.rows, lambda r: GraphRow(r.place, r.text(graph), r.text(label), r.text(split)), problems)


def _nodes(
    table: Table, reading: Reading, problems: Problems, of_graphs: bool, trained: TrainedColumns | None
) -> Iterator[Node]:
    """Where labels are `of_graphs`, a node's `label` is one of its features."""
    graph, split = (optional_column(table, role) for role in (names.GRAPH, names.SPLIT))
    own = optional_column(table, names.NODE) or next(column for column in [*table.columns, ""] if column != graph)
    has_labels = not of_graphs and not trained
    label = _label_column(table, reading, [own, graph, split], or_last=not table.headed) if has_labels else None
    chosen = [named_column(table, name, "--source") for name in reading.source]
    # Gephi calls a node's name its label.
    captions = [
        c for c in names.LABEL.among(table.columns) if len(set(map(str, table.values(c)))) == len(table.sample) > 10
    ]
    others = _others(table, [own, graph, split, label, *captions])
    features = _feature_reader(
        table, reading, chosen or [each for each in others if not trained or trained.is_feature(each)]
    )

    def convert(row: Row) -> Node:
        return Node(row.place, row.text(graph), row.text(own), features(row), row.text(label), row.text(split))

    return convert_rows(table.rows, convert, problems)


def _edges(table: Table, reading: Reading, problems: Problems) -> Iterator[Edge]:
    graph = optional_column(table, names.GRAPH)
    source, target = (optional_column(table, role) for role in (names.EDGE_START, names.EDGE_END))
    if not source or not target:
        if len(ends := _others(table, [graph])) < 2 or (table.headed and len(ends) > 2):
            listed = ", ".join(map(repr, table.columns[:20]))
            raise SourceError(table.place, f"Which of {listed} are an edge's ends? Name them source and target.")
        source, target = ends[:2]
    features = _feature_reader(
        table, reading, _others(table, [graph, source, target, optional_column(table, names.NODE)])
    )

    def convert(row: Row) -> Edge:
        return Edge(row.place, row.text(graph) if graph else None, row.text(source), row.text(target), features(row))

    return convert_rows(table.rows, convert, problems)


def _label_column(table: Table, reading: Reading, taken: Sequence[str | None], or_last: bool) -> str | None:
    if reading.target:
        return named_column(table, reading.target, "--target")
    if len(found := names.LABEL.among(others := _others(table, taken))) > 1:
        raise ambiguous_column_error(table, "label", f"--target {found[0]}")
    return next(iter(found or others[-1:] * or_last), None)


def _others(table: Table, taken: Sequence[str | None]) -> list[str]:
    """An empty column is no feature, nor is the unnamed one in which pandas numbers the rows."""
    return [
        column
        for column in table.columns
        if column not in taken
        and names.key_of(column) not in _NOT_FEATURES
        and not (table.headed and column == table.columns[0] == "1")
        and table.values(column)
    ]


def _feature_reader(table: Table, reading: Reading, columns: Sequence[str]) -> Callable[[Row], dict[str, float]]:
    """A number is a feature of its column's name, a list gives `name[0]` and so on, and a text `name=text`."""
    lists = [column for column in columns if as_list(table.values(column)[0]) is not None]
    numeric = [column for column in columns if column not in lists and holds_quantities(table.values(column)[:200])]
    kinds = [column for column in columns if column not in {*lists, *numeric}]
    numbers = NumberReader(table.place, table.sample[:200], numeric, reading.decimal)

    def read(row: Row) -> dict[str, float]:
        found = {column: numbers.read(row, column) for column in numeric}
        for column in lists:
            for index, each in enumerate(as_list(row.value(column)) or []):
                name = f"{column}={each}" if isinstance(each, str) else f"{column}[{index}]"
                found[name] = 1.0 if isinstance(each, str) else numbers.read(Row(row.place, {column: each}), column)
        found |= {f"{column}={text}": 1.0 for column in kinds if (text := row.text(column))}
        return {name: value for name, value in found.items() if not math.isnan(value)}

    return read
