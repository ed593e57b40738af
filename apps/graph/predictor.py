"""Labelling nodes, or whole graphs."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol, get_type_hints, runtime_checkable

import numpy as np

from rnnsuite.apps.common.predictor import Predictor, Result, when_set
from rnnsuite.apps.common.whole_files import WholeFile
from rnnsuite.apps.graph import APP
from rnnsuite.datamodules.codecs.graphs import (
    GraphCodecs,
    batch_graphs,
    graph_example,
    missing_columns,
    unknown_features,
)
from rnnsuite.datamodules.formats.graph.graph_sources import read_graphs
from rnnsuite.datamodules.formats.graph.graph_tables import TrainedColumns
from rnnsuite.datamodules.formats.graph.graphs import Graph
from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.sources import Part
from rnnsuite.datamodules.formats.tables.memory import InMemory
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError
from rnnsuite.settings import Settings

log = logging.getLogger(__name__)


@runtime_checkable
class NetworkXGraph(Protocol):
    """Known by its shape, so that the library need not be installed."""

    adj: object

    def nodes(self, data: bool) -> Iterable[tuple[object, dict[str, object]]]: ...

    def edges(self, data: bool) -> Iterable[tuple[object, object, dict[str, object]]]: ...


@dataclass(frozen=True, kw_only=True)
class Labelled(Result):
    """A node, or where that is None a whole graph. `graph` is None where the input is one graph without a name."""

    graph: str | None = when_set()
    node: str | None = when_set()
    label: str
    score: float
    scores: dict[str, float]

    def __str__(self) -> str:
        return f"{self.label} ({self.score:.2f})  {' '.join(filter(None, (self.graph, self.node)))}".rstrip()


@dataclass(frozen=True)
class Labelling(Result):
    """All that one input holds. `label` and `score` are for an input that is one graph with one label."""

    results: list[Labelled]

    @property
    def label(self) -> str | None:
        return self.results[0].label if len(self.results) == 1 else None

    @property
    def score(self) -> float | None:
        return self.results[0].score if len(self.results) == 1 else None

    def split(self) -> Iterator[Labelled]:
        return iter(self.results)

    def __str__(self) -> str:
        return "\n".join(map(str, self.results))


class GraphPredictor(Predictor[list[Graph], Labelling, GraphCodecs, Settings]):
    """An input is a folder or file of graphs, or one graph: NetworkX's, or {"nodes": [...], "edges": [...]}."""

    app = APP
    codec_types = get_type_hints(GraphCodecs)
    chunk_size, batch_steps = 64, 50_000

    @property
    def columns(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("graph", "label", "score") if self.codecs["shape"].of_graphs else ("node", "label", "score")

    optional_columns = ("graph",)

    def is_single(self, inputs: object) -> bool:
        return isinstance(inputs, NetworkXGraph) or super().is_single(inputs)

    def prepare(self, item: object, options: Settings) -> list[Graph]:
        if isinstance(item, Graph):
            return [item]
        if isinstance(item, NetworkXGraph):
            edges = [{**features, "source": a, "target": b} for a, b, features in item.edges(data=True)]
            item = {"nodes": [{**features, "id": node} for node, features in item.nodes(data=True)], "edges": edges}
        if isinstance(item, str | os.PathLike):
            item = WholeFile(os.fspath(item))
        part: Part
        if isinstance(item, Mapping):
            part, reading = InMemory("the graph", [dict(item)]), Reading()
        elif isinstance(item, WholeFile):
            part, reading = Path(item.path).expanduser(), item.reading
        else:
            raise DataError(f"This model reads graphs, and was given {type(item).__name__}. Pass a path, or a dict.")
        problems = Problems()
        graphs = read_graphs(part, reading, problems, self._trained_columns).graphs
        if problems.bad_rows:
            raise DataError(str(problems.bad_rows[0]))
        known = self.codecs["node_features"]
        if known and not any(known.row_of(name) >= 0 for graph in graphs for name in graph.node_features.names):
            raise DataError(
                f"The nodes have none of the model's features, such as {', '.join(known.names[:5])}. Add them."
            )
        for note in unknown_features(graphs, self.codecs) + missing_columns(graphs, self.codecs):
            log.warning(note)
        return [replace(graphs[0], name="")] if isinstance(item, Mapping) and "id" not in item else graphs

    def infer(self, prepared: Sequence[list[Graph]], options: Settings) -> list[Labelling]:
        found = iter(self.label([graph for graphs in prepared for graph in graphs]))
        return [Labelling([each for _ in graphs for each in next(found)]) for graphs in prepared]

    def label(self, graphs: Sequence[Graph], encoded: Mapping[Graph, Example] | None = None) -> list[list[Labelled]]:
        """For each graph, its own result, or one for each node. A datamodule may have `encoded` them already."""
        pairs = [(graph, encoded[graph] if encoded else graph_example(graph, self.codecs)) for graph in graphs]
        return self.batched(pairs, [len(graph.ids) for graph in graphs], self._label_batch)

    @property
    def _trained_columns(self) -> TrainedColumns:
        reading, features = self.trained_reading, self.codecs["node_features"].columns
        return TrainedColumns(features, reading.get("source", ()), reading.get("target"))

    def _label_batch(self, graphs: list[tuple[Graph, Example]]) -> Iterator[list[Labelled]]:
        rows = iter(np.exp(self.run("forward", **batch_graphs([example for _, example in graphs]))).tolist())
        for graph, _ in graphs:
            nodes: Sequence[str | None] = [None] if self.codecs["shape"].of_graphs else graph.ids
            yield [self._result(graph.name or None, node, next(rows)) for node in nodes]

    def _result(self, graph: str | None, node: str | None, probs: list[float]) -> Labelled:
        scores = dict(zip(self.codecs["labels"].names, probs, strict=True))
        best = max(scores, key=scores.__getitem__)
        return Labelled(graph=graph, node=node, label=best, score=scores[best], scores=scores)
