"""Training the classifier."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from rnnsuite.apps.common.module import TensorBatch
from rnnsuite.apps.common.text.module import WordModule
from rnnsuite.apps.sentiment import APP
from rnnsuite.apps.sentiment.calibration import fit_temperature, fit_thresholds
from rnnsuite.apps.sentiment.predictor import Classification, SentimentPredictor
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs.text.features import CLASSIFIER, ClassifierCodecs
from rnnsuite.datamodules.codecs.vocabulary import NO_LABEL
from rnnsuite.datamodules.formats.records import LabelledText
from rnnsuite.models.networks.classifier import Classifier
from rnnsuite.models.search.probabilities import probabilities
from rnnsuite.settings import Settings


class SentimentModule(WordModule[LabelledText, ClassifierCodecs, SentimentPredictor]):
    app = APP
    network: Classifier
    averages_weights = True

    def loss(self, batch: TensorBatch) -> Tensor:
        logits = self.network(**CLASSIFIER.inputs(batch))
        labels, expected = self.codecs["labels"], batch["label"]
        if labels.multi_label:
            return F.binary_cross_entropy_with_logits(logits, expected, reduction="sum") / len(logits)
        # Rare classes weigh more, by the square root: full weights would make them far too likely.
        counts = logits.new_tensor(labels.counts, dtype=torch.float32)
        weights = counts.rsqrt() * counts.sum() / counts.sqrt().sum()
        return F.cross_entropy(logits, expected, weights, ignore_index=NO_LABEL, reduction="sum") / len(logits)

    def dev_predictions(self, data: DataModule[LabelledText, ClassifierCodecs]) -> list[Classification]:
        """Fit the temperature and thresholds to dev first, so that every saved model is calibrated."""
        model, records, labels = self.predictor(), data.records("dev"), self.codecs["labels"]
        texts = [model.prepare(record.text, Settings()) for record in records]
        logits = model.logits(texts)
        expected = np.array([[name in record.labels for name in labels.names] for record in records])
        temperature = fit_temperature(logits, expected, labels.multi_label)
        self.network.temperature.fill_(temperature)
        if labels.multi_label:
            thresholds = fit_thresholds(probabilities(logits / temperature, True), expected)
            self.network.thresholds.copy_(torch.from_numpy(thresholds))
        return model.classify(texts, logits)
