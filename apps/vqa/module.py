"""Training the network that answers questions, and beside it the one that sees no picture."""

from typing import cast

from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.apps.common.module import TensorBatch
from rnnsuite.apps.common.vision.module import VisionModule
from rnnsuite.apps.vqa import APP
from rnnsuite.apps.vqa.predictor import VqaPredictor
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs.images import VqaCodecs
from rnnsuite.datamodules.codecs.vocabulary import NO_LABEL
from rnnsuite.datamodules.formats.records import Question
from rnnsuite.datamodules.vqa import QuestionExamples
from rnnsuite.models.networks.vqa import VqaNetwork


class VqaModule(VisionModule[Question, VqaCodecs, VqaPredictor]):
    app = APP
    network: VqaNetwork

    def loss(self, batch: TensorBatch) -> Tensor:
        words, lengths, answers = batch["words"], batch["words_lengths"], batch["answer"]
        logits, _ = self.network(self.features(batch), batch["picture"], words, lengths)
        both = logits, self.network.guess(words, lengths)
        seeing, blind = (F.cross_entropy(each, answers, ignore_index=NO_LABEL, reduction="sum") for each in both)
        # The sum's gradients, and the value of the loss that matters.
        return (seeing + blind - blind.detach()) / len(answers)

    def embeddings(self, network: nn.Module, codecs: VqaCodecs) -> list[tuple[Tensor, list[str]]]:
        names = [f"▁{word}" for word in codecs["words"].names]
        return [(network.get_parameter(f"{part}.embedding.weight"), names) for part in ("question", "blind")]

    def predictions(self, data: DataModule[Question, VqaCodecs], split: str) -> list[str]:
        """From the cache, so that no picture is decoded and encoded again each epoch."""
        model, asked = self.predictor(), cast(QuestionExamples, data.examples(split)[0])
        images = [asked.images[index] for index in range(len(asked.images))]
        found = model.answer(images, [(each["picture"].item(), each["words"]) for each in asked.questions])
        return [self.codecs["answers"].names[probs.argmax()] for probs, _ in found]
