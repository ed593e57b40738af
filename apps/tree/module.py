"""Training on the labels of all nodes."""

from torch import Tensor
from torch.nn import functional as F

from rnnsuite.apps.common.module import TensorBatch
from rnnsuite.apps.common.text.module import WordModule
from rnnsuite.apps.tree import APP
from rnnsuite.apps.tree.predictor import TreePredictor
from rnnsuite.datamodules.codecs.text.features import TREE, ClassifierCodecs
from rnnsuite.datamodules.codecs.vocabulary import NO_LABEL
from rnnsuite.datamodules.formats.records import Tree


class TreeModule(WordModule[Tree, ClassifierCodecs, TreePredictor]):
    app = APP
    default_learning_rate = 4e-3
    averages_weights = True

    def loss(self, batch: TensorBatch) -> Tensor:
        log_probs = self.network(children=batch["children"], **TREE.inputs(batch))[batch["rows"]]
        labels = batch["labels"]
        return F.nll_loss(log_probs, labels, ignore_index=NO_LABEL, reduction="sum") / (labels >= 0).sum().clamp(min=1)
