"""Accuracy over the labelled nodes or graphs."""

from collections.abc import Mapping, Sequence

from rnnsuite.apps.common.scoring.labels import LabelScorer
from rnnsuite.apps.graph.predictor import GraphPredictor, Labelled
from rnnsuite.datamodules.codecs.graphs import missing_columns, unknown_features
from rnnsuite.datamodules.formats.graph.graphs import Graph, Target
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.errors import DataError
from rnnsuite.settings import Settings


class GraphScorer(LabelScorer[Target, Labelled, GraphPredictor, Settings]):
    def predict(
        self,
        model: GraphPredictor,
        records: Sequence[Target],
        options: Settings,
        encoded: Mapping[Graph, Example] | None = None,
    ) -> list[Labelled]:
        of_graphs = model.codecs["shape"].of_graphs
        if other := next((record for record in records if (record.node is None) != of_graphs), None):
            kind = "whole graphs" if of_graphs else "nodes"
            raise DataError(f"{other.place}: This model labels {kind}, and the data does not. Name other data.")
        graphs = list(dict.fromkeys(record.graph for record in records))
        found = dict(zip(graphs, model.label(graphs, encoded), strict=True))
        return [found[record.graph][record.node or 0] for record in records]

    def expected(self, record: Target) -> str:
        return record.label

    def shown(self, record: Target) -> str:
        return f"{'graph' if record.node is None else 'node'} {record.id}"

    def notes(self, model: GraphPredictor, records: Sequence[Target]) -> list[str]:
        graphs = list(dict.fromkeys(record.graph for record in records))
        return (
            super().notes(model, records)
            + unknown_features(graphs, model.codecs)
            + missing_columns(graphs, model.codecs)
        )
