"""Graphs with labels on their nodes, or on themselves. A record is one label, and batches hold whole graphs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rnnsuite.datamodules.base import DataModule, Examples
from rnnsuite.datamodules.codecs.graphs import FeatureNames, GraphCodecs, GraphTask, batch_graphs, graph_example
from rnnsuite.datamodules.common.classes import fit_classes, require_classes
from rnnsuite.datamodules.formats.graph import graph_sources
from rnnsuite.datamodules.formats.graph.graphs import Target
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.pipeline.batches import Batch, Example
from rnnsuite.datamodules.settings import GraphLoader, Reading, Sources, as_sources
from rnnsuite.errors import DataError

# One pass over a graph gives all its nodes' labels, so they may as well share a batch.
_NODES_A_BATCH = 2048


class GraphDataModule(DataModule[Target, GraphCodecs]):
    Settings = GraphLoader
    settings: GraphLoader
    steps_name, key_name = "nodes", "graph or node"
    records_share_data = True

    def __init__(self, data: Any, *args: Any, **settings: Any) -> None:
        super().__init__(Sources(graph_sources.distinct(as_sources(data))), *args, **settings)

    def read(self, source: object, reading: Reading, problems: Problems) -> Mapping[str, Iterator[Target]]:
        return graph_sources.read(source, reading, problems)

    def size(self, record: Target) -> int:
        return len(record.graph.ids) if record.node is None else 1

    def key(self, record: Target) -> str:
        return f"{record.digest} {record.node}"

    def labels(self, record: Target) -> Sequence[str]:
        return [record.label]

    def renamed(self, record: Target, names: Mapping[str, str]) -> Target:
        return replace(record, label=names.get(record.label, record.label))

    def check_whole(self, records: Sequence[Target], problems: Problems) -> None:
        counts = Counter(record.label for record in records)
        require_classes(counts, records[0].place)
        if len({record.node is None for record in records}) > 1:
            raise SourceError(self.corpus.place, "Some labels are of nodes and some of graphs. Train on one kind.")
        if len(counts) > max(10, 0.9 * len(records)):
            message = (
                f"{len(records):,} examples have {len(counts):,} labels. Name the column of classes with --target."
            )
            raise SourceError(self.corpus.place, message)

    def inputs(self, records: Sequence[Target]) -> Sequence[object]:
        """Each graph once."""
        return list(dict.fromkeys(record.graph for record in records))

    def fit_codecs(self, records: Sequence[Target], base: GraphCodecs | None, keep_labels: bool) -> GraphCodecs:
        graphs, task = (
            dict.fromkeys(r.graph for r in records),
            GraphTask(records[0].node is None, self.settings.directed),
        )
        if base and base["shape"].of_graphs != task.of_graphs:
            raise DataError("Of this model and this data, one labels nodes and the other graphs. Use `train`.")
        nodes, edges = (base["node_features"], base["edge_features"]) if base else (None, None)
        return {
            "shape": base["shape"] if base else task,
            "node_features": FeatureNames.fit((graph.node_features for graph in graphs), nodes),
            "edge_features": FeatureNames.fit((graph.edge_features for graph in graphs), edges),
            "labels": fit_classes(Counter(r.label for r in records), base["labels"] if base and keep_labels else None),
        }

    def encode(self, record: Target) -> Example:
        return {"label": self.codecs["labels"].encode((record.label,)), "node": np.array(record.node or 0)}

    def encode_all(self, records: Sequence[Target]) -> tuple[Examples, np.ndarray]:
        """Nothing is cached: the labels of one graph share its arrays."""
        graphs = {graph: graph_example(graph, self.codecs) for graph in {record.graph for record in records}}
        examples = [self.encode(record) | graphs[record.graph] for record in records]
        return examples, np.array([self.size(record) for record in records])

    def collate(self, examples: Sequence[Example]) -> Batch:
        """Beside the union of the graphs: `label`, and `row`, which says which output each is for."""
        graphs = {id(example["sizes"]): example for example in examples}
        batch = batch_graphs([without_target(example) for example in graphs.values()])
        outputs = np.ones_like(batch["sizes"]) if self.codecs["shape"].of_graphs else batch["sizes"]
        firsts = dict(zip(graphs, outputs.cumsum() - outputs, strict=True))
        labels = np.array([example["label"] for example in examples], np.int64)
        return {
            "label": labels,
            "row": np.array([firsts[id(each["sizes"])] + each["node"] for each in examples]),
            **batch,
        }

    def default_batch_size(self, split: str, examples: int) -> int:
        if self.codecs["shape"].of_graphs:
            return super().default_batch_size(split, examples)
        # Of many small graphs, a batch takes as many labels as some of those graphs have.
        graphs = len({record.digest for record in self.records(split)})
        return min(_NODES_A_BATCH, -(-examples // graphs) * max(1, min(self.largest_default_batch, graphs // 20)))


def without_target(example: Example) -> Example:
    """The arrays of an example's graph alone."""
    return {name: array for name, array in example.items() if name not in ("label", "node")}
