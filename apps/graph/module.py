"""Training on the labels of nodes or of graphs."""

import logging

from torch import Tensor
from torch.nn import functional as F

from rnnsuite.apps.common.module import AppModule, TensorBatch
from rnnsuite.apps.graph import APP
from rnnsuite.apps.graph.config import GraphConfig
from rnnsuite.apps.graph.predictor import GraphPredictor, Labelled
from rnnsuite.apps.graph.scorer import GraphScorer
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs.graphs import GraphCodecs
from rnnsuite.datamodules.codecs.vocabulary import NO_LABEL
from rnnsuite.datamodules.formats.graph.graphs import Target
from rnnsuite.datamodules.graph import without_target
from rnnsuite.settings import Settings

log = logging.getLogger(__name__)


class GraphModule(AppModule[Target, GraphCodecs, GraphPredictor]):
    app = APP
    config: GraphConfig
    scorer: GraphScorer
    default_learning_rate = 1e-2

    def loss(self, batch: TensorBatch) -> Tensor:
        log_probs = self.network(**{name: each for name, each in batch.items() if name not in ("label", "row")})
        loss = F.nll_loss(log_probs[batch["row"]], batch["label"], ignore_index=NO_LABEL, reduction="sum")
        loss = loss / len(batch["row"])
        penalty = self.config.penalty
        if penalty is None:
            penalty = 0 if self.codecs["shape"].of_graphs else 5e-4
        if not penalty or not self.training:
            return loss
        # With a few labels and many features, this holds rare features back where AdamW's decay does not.
        return loss + penalty * sum(weight.square().sum() for weight in self.parameters() if weight.dim() > 1)

    def fit_codecs(self, data: DataModule[Target, GraphCodecs]) -> GraphCodecs:
        codecs = super().fit_codecs(data)
        both = codecs["node_features"], codecs["edge_features"]
        nodes, edges = (", ".join(features.columns[:20]) or "none" for features in both)
        log.info(f"The nodes' features: {nodes}. The edges': {edges}.")
        return codecs

    def predictions(self, data: DataModule[Target, GraphCodecs], split: str) -> list[Labelled]:
        """From the datamodule's arrays, so that no graph is encoded again each epoch."""
        records, (examples, _) = data.records(split), data.examples(split)
        encoded = {record.graph: without_target(examples[row]) for row, record in enumerate(records)}
        return self.scorer.predict(self.predictor(), records, Settings(), encoded)
