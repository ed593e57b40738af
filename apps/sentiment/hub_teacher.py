"""A classifier from the Hub as a teacher."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.apps.common.loading.torch_runner import TorchRunner
from rnnsuite.apps.common.text.encoder import codec_of
from rnnsuite.apps.common.text.hub_teacher import HubNetwork, labels_of_head
from rnnsuite.apps.sentiment.config import SentimentConfig
from rnnsuite.apps.sentiment.predictor import SentimentPredictor
from rnnsuite.checkpoints.transformer import Transformer
from rnnsuite.datamodules.codecs.text.features import ClassifierCodecs
from rnnsuite.datamodules.codecs.vocabulary import Labels, Vocabulary

_HEAD = "ForSequenceClassification"


class HubClassifier(HubNetwork):
    """Each piece carries its window's logits and a 1, so a long text gets the mean of its windows by their lengths."""

    def __init__(self, transformer: nn.Module, labels: int) -> None:
        super().__init__(transformer)
        self.labels = labels

    def read(self, ids: Tensor, mask: Tensor) -> Tensor:
        return F.pad(self.logits(ids, mask), (0, 1), value=1).unsqueeze(1).expand(-1, ids.shape[1], -1)

    def forward(self, encoded: Tensor, **_: Tensor) -> Tensor:
        totals = encoded.float().sum(dim=1)
        return totals[:, :-1] / totals[:, -1:].clamp(min=1)

    def calibration(self) -> tuple[Tensor, Tensor]:
        return torch.ones(()), torch.full((self.labels,), 0.5)


def hub_classifier(found: Transformer) -> SentimentPredictor | None:
    """None also for the heads that give one number, or that compare two texts."""
    names = labels_of_head(found, _HEAD)
    task = found.settings.get("problem_type")
    if len(names) < 2 or task == "regression" or "entailment" in map(str.lower, names):
        return None
    network = HubClassifier(found.network(_HEAD), len(names))
    codecs: ClassifierCodecs = {
        "words": Vocabulary.fit([]),
        "encoder": codec_of(found, len(names) + 1),
        "labels": Labels(names, [0] * len(names), task == "multi_label_classification"),
    }
    return SentimentPredictor(TorchRunner(network), SentimentConfig(), codecs)
