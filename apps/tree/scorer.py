"""Accuracy at the root, and over all labelled nodes."""

from collections.abc import Sequence
from statistics import fmean

from rnnsuite.apps.common.scorer import predict_all
from rnnsuite.apps.common.scoring.labels import LabelScorer
from rnnsuite.apps.tree.config import TreeOptions
from rnnsuite.apps.tree.predictor import LabelledTree, TreePredictor
from rnnsuite.datamodules.codecs.text.words import join_words
from rnnsuite.datamodules.formats.records import Tree


class TreeScorer(LabelScorer[Tree, LabelledTree, TreePredictor, TreeOptions]):
    def predict(self, model: TreePredictor, records: Sequence[Tree], options: TreeOptions) -> list[LabelledTree]:
        return predict_all(model, records, records, options)

    def expected(self, record: Tree) -> str:
        return record.labels[-1]

    def shown(self, record: Tree) -> str:
        return join_words([record.words[node] for node in record.leaves()])

    def metrics(self, records: Sequence[Tree], predictions: Sequence[LabelledTree]) -> dict[str, float]:
        nodes = (zip(r.labels, p.nodes.labels, strict=True) for r, p in zip(records, predictions, strict=True))
        right = [expected == predicted for pairs in nodes for expected, predicted in pairs if expected]
        return super().metrics(records, predictions) | {"node_accuracy": 100 * fmean(right)}

    def monitor_value(self, metrics: dict[str, float]) -> float:
        # The roots alone are few, and in a treebank of syntax nearly all alike.
        return metrics["accuracy"] + metrics["node_accuracy"]
