"""Training on the labels of nodes or of graphs."""

import logging
from typing import Any

from torch import Tensor
from torch.nn import functional as F

from rnnsuite.apps.common.module import AppModule, TensorBatch
from rnnsuite.apps.graph import APP
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs import Codecs
from rnnsuite.datamodules.codecs.vocabulary import NO_LABEL

log = logging.getLogger(__name__)


class GraphModule(AppModule):
    app = APP
    default_learning_rate = 1e-2

    def loss(self, batch: TensorBatch) -> Tensor:
        log_probs = self.network(**{name: each for name, each in batch.items() if name not in ("label", "row")})
        loss = F.nll_loss(log_probs[batch["row"]], batch["label"], ignore_index=NO_LABEL, reduction="sum")
        penalty = self.config.penalty
        if penalty is None:
            penalty = 0 if self.codecs["shape"].of_graphs else 5e-4
        # With a few labels and many features, this holds rare features back where AdamW's decay does not.
        squares = sum(weight.square().sum() for weight in self.parameters() if weight.dim() > 1) if self.training else 0
        return loss / len(batch["row"]) + penalty * squares

    def fit_codecs(self, data: DataModule[Any]) -> Codecs:
        codecs = super().fit_codecs(data)
        nodes, edges = (", ".join(codecs[f"{kind}_features"].columns[:20]) or "none" for kind in ("node", "edge"))
        log.info(f"The nodes' features: {nodes}. The edges': {edges}.")
        return codecs
