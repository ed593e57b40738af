"""A token classifier from the Hub as a teacher: its logits become the scores of a chain that allows only legal tags."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
import torch
from torch import Tensor, nn

from rnnsuite.apps.common.loading.torch_runner import TorchRunner
from rnnsuite.apps.common.text.encoder import codec_of
from rnnsuite.apps.common.text.hub_teacher import HubNetwork, labels_of_head
from rnnsuite.checkpoints.transformer import Transformer
from rnnsuite.datamodules.codecs.text.encoder import Read, Spaced, TextEncoder
from rnnsuite.datamodules.codecs.text.tags import T, TaggerCodecs
from rnnsuite.datamodules.codecs.vocabulary import Vocabulary
from rnnsuite.models.layers.crf import CRF

_HEAD = "ForTokenClassification"


@dataclass(frozen=True)
class FirstPieces(TextEncoder):
    """Token classifiers learn to label a word at its first piece."""

    def encode(self, texts: Sequence[Spaced], read: Read) -> list[np.ndarray]:
        return [
            np.pad(values, ((0, 1), (0, 0)))[np.where(first < stop, first, -1)]
            for values, first, stop in self.outputs(texts, read)
        ]


class HubTagger(HubNetwork):
    """shares: (labels, tags), how much each of the Hub model's labels counts for each of our tags."""

    shares: Tensor

    def __init__(self, transformer: nn.Module, shares: np.ndarray, crf: CRF) -> None:
        super().__init__(transformer)
        self.crf = crf
        self.register_buffer("shares", torch.from_numpy(shares).float())

    def read(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self.logits(ids, mask)

    def forward(self, encoded: Tensor, **_: Tensor) -> Tensor:
        return (encoded.softmax(dim=2) @ self.shares).clamp(min=1e-12).log()

    def potentials(self) -> tuple[Tensor, Tensor, Tensor]:
        return self.crf.potentials()


def token_labels(found: Transformer) -> list[str]:
    return labels_of_head(found, _HEAD)


def hub_tagger(found: Transformer, tags: T, shares: np.ndarray) -> tuple[TorchRunner, TaggerCodecs[T]]:
    """What a tagger's predictor is made of."""
    network = HubTagger(found.network(_HEAD), shares, CRF(len(tags), tags.allowed()))
    encoder = FirstPieces(**asdict(codec_of(found, len(shares))))
    return TorchRunner(network), {"words": Vocabulary.fit([]), "encoder": encoder, "tags": tags}
