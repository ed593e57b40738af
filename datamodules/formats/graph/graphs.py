"""Graphs, and how they are put together from nodes and edges, whichever files those came from."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.records import Place, Record
from rnnsuite.datamodules.formats.text import quoted


class Attributes(NamedTuple):
    """The features of all nodes, or of all edges. Each has `counts` of the `rows` of `names`, and their `values`."""

    names: list[str]
    counts: np.ndarray
    rows: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, items: Sequence[Mapping[str, float]]) -> "Attributes":
        names: dict[str, int] = {}
        rows = np.array([names.setdefault(name, len(names)) for item in items for name in item], np.int64)
        values = np.array([value for item in items for value in item.values()], np.float32)
        return cls(list(names), np.array([len(item) for item in items], np.int64), rows, values)


@dataclass(frozen=True, eq=False)
class Graph:
    """`edges` is (edges, 2), in numbers of nodes. `name` is empty where the data holds only this graph."""

    name: str
    ids: list[str]
    edges: np.ndarray
    node_features: Attributes
    edge_features: Attributes

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(self.edges.tobytes())
        for names, *arrays in (self.node_features, self.edge_features):
            digest.update(b"".join([ascii(names).encode(), *(array.tobytes() for array in arrays)]))
        return digest.hexdigest()


@dataclass(frozen=True, slots=True)
class Target(Record):
    """A labelled node, or with `node` None a labelled graph. `digest` stands for the graph in comparisons."""

    graph: Graph = field(compare=False)
    digest: str
    node: int | None
    label: str

    @property
    def id(self) -> str:
        return self.graph.name if self.node is None else self.graph.ids[self.node]


class Node(NamedTuple):
    place: Place
    graph: str
    id: str
    features: dict[str, float]
    label: str = ""
    split: str = ""


class Edge(NamedTuple):
    """`graph` is None where the nodes' ids alone say which graph it is in."""

    place: Place
    graph: str | None
    source: str
    target: str
    features: dict[str, float]


class GraphRow(NamedTuple):
    """What is said of a whole graph."""

    place: Place
    graph: str
    label: str
    split: str = ""


class Assembled(NamedTuple):
    """`targets` are the graphs if any has a label, and else the nodes: each with the split that its row names."""

    graphs: list[Graph]
    targets: list[tuple[Target, str]]


def assemble(nodes: Iterable[Node], edges: Iterable[Edge], wholes: Iterable[GraphRow], problems: Problems) -> Assembled:
    members: dict[str, list[Node]] = {}
    numbers: dict[tuple[str, str], int] = {}
    homes: dict[str, str | None] = {}
    for node in nodes:
        if not node.id or (node.graph, node.id) in numbers:
            fault = f"The node {quoted(node.id)} is listed twice" if node.id else "The node has no id"
            problems.bad_row(node.place, f"{fault}. Give each node an id of its own.")
            continue
        numbers[node.graph, node.id] = len(members.setdefault(node.graph, []))
        members[node.graph].append(node)
        homes[node.id] = None if node.id in homes else node.graph

    links: dict[str, list[tuple[int, int, dict[str, float]]]] = {name: [] for name in members}
    for edge in edges:
        name = homes.get(edge.source) if edge.graph is None else edge.graph
        if name is None and edge.source in homes:
            problems.bad_row(edge.place, f"Several graphs have a node {quoted(edge.source)}. Add a column `graph`.")
        elif lacking := [end for end in (edge.source, edge.target) if (name, end) not in numbers]:
            fault = "is in another graph" if lacking[0] in homes else "is not among the nodes"
            problems.bad_row(
                edge.place, f"The edge's end {quoted(lacking[0])} {fault}. Correct it, or remove the edge."
            )
        elif name is not None:
            links[name].append((numbers[name, edge.source], numbers[name, edge.target], edge.features))

    graphs = {
        name: Graph(
            name,
            [node.id for node in own],
            np.array([link[:2] for link in links[name]], np.int64).reshape(-1, 2),
            Attributes.of([node.features for node in own]),
            Attributes.of([link[2] for link in links[name]]),
        )
        for name, own in members.items()
    }
    targets = []
    for whole in wholes:
        if graph := graphs.get(whole.graph):
            targets.append((Target(whole.place, graph, graph.digest, None, whole.label), whole.split))
        else:
            problems.bad_row(whole.place, f"The graph {quoted(whole.graph)} has no nodes. Add them, or remove it.")
    if not any(target.label for target, _ in targets):
        splits = {target.graph.name: split for target, split in targets}
        targets = [
            (
                Target(node.place, graphs[name], graphs[name].digest, number, node.label),
                node.split or splits.get(name, ""),
            )
            for name, own in members.items()
            for number, node in enumerate(own)
        ]
    return Assembled(list(graphs.values()), targets)
