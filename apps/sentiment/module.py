"""Training the classifier."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.apps.common.module import TensorBatch
from rnnsuite.apps.common.text.module import EncoderModule
from rnnsuite.apps.sentiment import APP
from rnnsuite.apps.sentiment.calibration import dev_loss, fit_mixture, fit_temperature, fit_thresholds
from rnnsuite.apps.sentiment.config import SentimentConfig
from rnnsuite.apps.sentiment.linear import fit_linear_paths, fit_ngrams
from rnnsuite.apps.sentiment.predictor import Classification, SentimentPredictor
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs.text.features import CLASSIFIER, ClassifierCodecs
from rnnsuite.datamodules.codecs.vocabulary import NO_LABEL
from rnnsuite.datamodules.formats.records import LabelledText
from rnnsuite.models.networks.classifier import Classifier
from rnnsuite.models.search.probabilities import probabilities
from rnnsuite.settings import Settings

_MIXTURE_DEVIATION = 0.12
_LEAST_WEIGHT_OF_A_BASE = 0.4
_SMALL_DEV = 500


class SentimentModule(EncoderModule[LabelledText, ClassifierCodecs, SentimentPredictor]):
    app = APP
    config: SentimentConfig
    network: Classifier
    averages_weights = prefers_bf16 = True
    _calibrated_loss: float | None = None

    def loss(self, batch: TensorBatch) -> Tensor:
        logits = self.network(**CLASSIFIER.inputs(batch))
        labels, expected = self.codecs["labels"], batch["label"]
        if labels.multi_label:
            return F.binary_cross_entropy_with_logits(logits, expected, reduction="sum") / len(logits)
        # Rare classes weigh more, by the square root: full weights would make them far too likely.
        counts = logits.new_tensor(labels.counts, dtype=torch.float32)
        weights = counts.rsqrt() * counts.sum() / counts.sqrt().sum()
        if expected.is_floating_point():  # a teacher's probabilities
            return F.cross_entropy(logits, expected, weights)
        return F.cross_entropy(logits, expected, weights, ignore_index=NO_LABEL, reduction="sum") / len(logits)

    def fit_codecs(self, data: DataModule[LabelledText, ClassifierCodecs]) -> ClassifierCodecs:
        codecs = super().fit_codecs(data)
        if self.config.linear:
            codecs["ngrams"] = fit_ngrams(data.labelled("train"), codecs["labels"], self.codecs.get("ngrams"))
        return codecs

    def build(self, data: DataModule[LabelledText, ClassifierCodecs]) -> tuple[ClassifierCodecs, nn.Module]:
        codecs, network = super().build(data)
        if not getattr(network, "ngrams", None):  # A subclass has brought a network of its own.
            codecs.pop("ngrams", None)
        return codecs, network

    def solve(self, data: DataModule[LabelledText, ClassifierCodecs], base: SentimentPredictor | None) -> None:
        network = self.network
        if "ngrams" not in self.codecs:
            return
        trusted = base is not None and set(self.codecs["labels"].names) <= set(base.labels)
        was_alone = trusted and base is not None and "ngrams" not in base.codecs
        if not trusted:
            network.mixture.copy_(network.default_mixture())
        frozen = [name for name in ("ngrams", "mean") if name in self.frozen or name.removesuffix("s") in self.frozen]
        fit_linear_paths(network.eval(), self.scoring_predictor(), data.labelled("train"), frozen, trusted)
        if was_alone:  # It was a whole model, and has been judged before it could adapt.
            network.mixture[0].clamp_(min=_LEAST_WEIGHT_OF_A_BASE)
        network.train().expected_mixture.copy_(network.mixture)

    def checkpoint_rank(self) -> tuple[float, float]:
        """With the regressions, all epochs are about as accurate, and on few rows the best is only the luckiest."""
        rank = super().checkpoint_rank()
        return rank if self._calibrated_loss is None else (-self._calibrated_loss, rank[1])

    def dev_predictions(self, data: DataModule[LabelledText, ClassifierCodecs]) -> list[Classification]:
        """Fit the mixture, temperature and thresholds to dev first, so that every saved model is calibrated."""
        model, records, labels = self.scoring_predictor(), data.records("dev"), self.codecs["labels"]
        texts, network = [model.prepare(record.text, Settings()) for record in records], self.network
        expected = np.array([[name in record.labels for name in labels.names] for record in records])
        # A row whose label the model lacks says nothing of how sure it should be.
        known = expected.any(axis=1) | labels.multi_label
        if "ngrams" in self.codecs:
            paths, prior = model.logits(texts, "paths"), network.expected_mixture.cpu().numpy()
            mixture = fit_mixture(paths[known], expected[known], labels.multi_label, prior, _MIXTURE_DEVIATION)
            network.mixture.copy_(torch.from_numpy(mixture))
            logits = mixture @ paths
        else:
            logits = model.logits(texts)
        temperature = fit_temperature(logits[known], expected[known], labels.multi_label)
        network.temperature.fill_(temperature)
        if "ngrams" in self.codecs and len(records) < _SMALL_DEV:
            self._calibrated_loss = dev_loss(logits[known] / temperature, expected[known], labels.multi_label)
        if labels.multi_label:
            thresholds = fit_thresholds(probabilities(logits / temperature, True), expected)
            network.thresholds.copy_(torch.from_numpy(thresholds))
        return model.classify(texts, logits)
