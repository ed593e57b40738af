"""Graphs as arrays. Training and prediction both encode through this."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypedDict

import numpy as np

from rnnsuite.datamodules.codecs.vocabulary import Labels, Names
from rnnsuite.datamodules.formats.graph.graphs import Attributes, Graph
from rnnsuite.datamodules.formats.text import loose_key, quoted
from rnnsuite.datamodules.pipeline.batches import Batch, Example
from rnnsuite.terminal import count


@dataclass(frozen=True)
class GraphTask:
    """What the labels belong to, and which way messages pass."""

    of_graphs: bool
    directed: bool


@dataclass(frozen=True)
class FeatureNames(Names):
    """Quantities are standardised. A scale of 0 marks a flag, which is 1 or absent; an item's flags add up to 1."""

    means: list[float]
    scales: list[float]

    @classmethod
    def fit(cls, items: Iterable[Attributes], base: "FeatureNames | None") -> Self:
        """What `base` knew keeps its row and its scale."""
        seen = defaultdict(list)
        for each in items:
            order = np.argsort(each.rows, kind="stable")
            parts = np.split(each.values[order], np.bincount(each.rows).cumsum()[:-1])
            for name, values in zip(each.names, parts, strict=False):
                seen[name].append(values)
        known = {name: (base.means[row], base.scales[row]) for name, row in base.rows.items()} if base else {}
        for name in sorted(seen.keys() - known.keys()):
            values = np.concatenate(seen[name]).astype(np.float64)
            known[name] = (
                (0.0, 0.0) if np.isin(values, (0, 1)).all() else (float(values.mean()), float(values.std()) or 1.0)
            )
        return cls(list(known), [mean for mean, _ in known.values()], [scale for _, scale in known.values()])

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(map(column_of, self.names)))

    def row_of(self, name: str) -> int:
        """-1 for an unknown name. Letter case and a closing full stop count only among names that are known."""
        return self.rows[name] if name in self else self._loose_rows.get(loose_key(name), -1)

    @cached_property
    def _loose_rows(self) -> dict[str, int]:
        return {loose_key(name): row for name, row in self.rows.items()}

    def encode(self, features: Attributes, items: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Rows, values, and how many of them each of `items` has. Unknown names are left out."""
        counts = features.counts[items]
        owners = np.arange(len(items)).repeat(counts)
        starts = (features.counts.cumsum() - features.counts)[items] - (counts.cumsum() - counts)
        taken = starts[owners] + np.arange(len(owners))
        rows = np.array([self.row_of(name) for name in features.names], np.int64)[features.rows[taken]]
        means, scales = (np.array([*each, 0], np.float32)[rows] for each in (self.means, self.scales))
        values = (features.values[taken] - means) / np.where(scales, scales, 1)
        kept = (rows >= 0) & (values != 0)
        flags = np.bincount(owners[kept & (scales == 0)], minlength=len(items))
        values = np.where(scales, values, values / np.maximum(flags[owners], 1))
        return rows[kept], values[kept].astype(np.float32), np.bincount(owners[kept], minlength=len(items))


class GraphCodecs(TypedDict):
    shape: GraphTask
    node_features: FeatureNames
    edge_features: FeatureNames
    labels: Labels


def column_of(feature: str) -> str:
    """The column that a feature comes from: `town` for `town=Oslo`, and `vector` for `vector[3]`."""
    return re.split(r"[=\[]", feature)[0] or "unnamed"


def missing_columns(graphs: Sequence[Graph], codecs: GraphCodecs) -> list[str]:
    """A note on the model's columns for which no node or edge has a value, if there are any."""
    missing = []
    for known, names in _names(graphs, codecs)[: 1 + any(len(graph.edges) for graph in graphs)]:
        given = {loose_key(column_of(name)) for name in names}
        missing += [column for column in known.columns if loose_key(column) not in given]
    return [f"The model learned from {', '.join(map(quoted, missing[:5]))} too, which the data lacks."] * bool(missing)


def _names(graphs: Sequence[Graph], codecs: GraphCodecs) -> list[tuple[FeatureNames, list[str]]]:
    """For the nodes and then the edges: the model's features, and the graphs'."""
    nodes = dict.fromkeys(name for graph in graphs for name in graph.node_features.names)
    edges = dict.fromkeys(name for graph in graphs for name in graph.edge_features.names)
    return [(codecs["node_features"], list(nodes)), (codecs["edge_features"], list(edges))]


def unknown_features(graphs: Sequence[Graph], codecs: GraphCodecs) -> list[str]:
    """A note on the features that the graphs have and the model lacks, if there are any."""
    unknown = dict.fromkeys(name for known, names in _names(graphs, codecs) for name in names if known.row_of(name) < 0)
    listed = ", ".join(map(quoted, list(unknown)[:5]))
    return [f"The model leaves out {count(len(unknown), 'feature')} that it never saw: {listed}."] * bool(unknown)


def graph_example(graph: Graph, codecs: GraphCodecs) -> Example:
    """The arguments of the network, for one graph. An edge that is listed both ways, or twice, counts once."""
    edges = graph.edges if codecs["shape"].directed else np.sort(graph.edges, axis=1)
    edges, firsts = np.unique(edges, axis=0, return_index=True)
    if not codecs["shape"].directed:
        apart = edges[:, 0] != edges[:, 1]
        edges, firsts = np.concatenate([edges, edges[apart, ::-1]]), np.concatenate([firsts, firsts[apart]])
    example = {"edges": edges, "sizes": np.array([len(graph.ids)])}
    encoded = {
        "node": codecs["node_features"].encode(graph.node_features, np.arange(len(graph.ids))),
        "edge": codecs["edge_features"].encode(graph.edge_features, firsts),
    }
    for kind, arrays in encoded.items():
        example |= {f"{kind}_{name}": array for name, array in zip(("names", "values", "counts"), arrays, strict=True)}
    return example


def batch_graphs(graphs: Sequence[Example]) -> Batch:
    """Several graphs as one, with their nodes numbered on."""
    batch = {name: np.concatenate([graph[name] for graph in graphs]) for name in graphs[0]}
    firsts = batch["sizes"].cumsum() - batch["sizes"]
    return batch | {"edges": batch["edges"] + firsts.repeat([len(graph["edges"]) for graph in graphs])[:, None]}
