"""Training the network that answers questions, and beside it the one that sees no picture."""

from typing import Any

from torch import Tensor
from torch.nn import functional as F

from rnnsuite.apps.common.module import TensorBatch
from rnnsuite.apps.common.vision.module import VisionModule
from rnnsuite.apps.vqa import APP
from rnnsuite.datamodules.codecs import Codecs
from rnnsuite.datamodules.codecs.vocabulary import NO_LABEL


class VqaModule(VisionModule):
    app = APP

    def loss(self, batch: TensorBatch) -> Tensor:
        words, lengths, answers = batch["words"], batch["words_lengths"], batch["answer"]
        logits, _ = self.network(self.features(batch), batch["picture"], words, lengths)
        both = logits, self.network.guess(words, lengths)
        seeing, blind = (F.cross_entropy(each, answers, ignore_index=NO_LABEL, reduction="sum") for each in both)
        # The sum's gradients, and the value of the loss that matters.
        return (seeing + blind - blind.detach()) / len(answers)

    def embeddings(self, network: Any, codecs: Codecs) -> list[tuple[Tensor, list[str]]]:
        names = [f"▁{word}" for word in codecs["words"].names]
        return [(reader.embedding.weight, names) for reader in (network.question, network.blind)]

    def predictions(self, data: Any, split: str) -> list[str]:
        """From the cache, so that no picture is decoded and encoded again each epoch."""
        model, asked = self.predictor(), data.examples(split)[0]
        images = [asked.images[index] for index in range(len(asked.images))]
        found = model.answer(images, [(each["picture"].item(), each["words"]) for each in asked.questions])
        return [self.codecs["answers"].names[probs.argmax()] for probs, _ in found]
