"""Training the language model. On running text, by truncated backpropagation with the state carried across the cut."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from rnnsuite.apps.common.module import TensorBatch
from rnnsuite.apps.common.text.module import EmbeddingModule
from rnnsuite.apps.common.training.distributed import all_gather, for_rank
from rnnsuite.apps.lm import APP
from rnnsuite.apps.lm.config import LmConfig
from rnnsuite.apps.lm.predictor import LmPredictor
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs.text.units import LmCodecs
from rnnsuite.datamodules.formats.records import Passage
from rnnsuite.errors import UsageError
from rnnsuite.models.networks.language_model import LanguageModel

# A prompt starts from the empty state, so training must meet that now and then.
_FRESH_STARTS = 0.03


class LmModule(EmbeddingModule[Passage, LmCodecs, LmPredictor]):
    app = APP
    config: LmConfig
    network: LanguageModel
    default_learning_rate = 5e-3
    averages_weights = True
    _carried: Tensor | None = None

    def loss(self, batch: TensorBatch) -> Tensor:
        tokens, lengths, state = batch["tokens"], batch["tokens_lengths"] - 1, None
        carries = self.training and not self.codecs["units"].documents
        if carries and self._carried is not None and len(self._carried) == len(tokens):
            state = self._carried.to(self.device) * (torch.rand(len(tokens), 1, 1, device=self.device) > _FRESH_STARTS)
        features, state = self.network(tokens[:, :-1], lengths, state)
        if carries:
            self._carried = state.detach().nan_to_num()
        return self.network.embedding.loss(features, tokens[:, 1:], lengths, rare_share=self.config.rare_share)

    def fit_codecs(self, data: DataModule[Passage, LmCodecs]) -> LmCodecs:
        if self.codecs and (unit := self.codecs["units"].kind) != self.config.unit:
            raise UsageError(f"The base reads {unit}, and fine-tuning keeps that. Leave out --model.unit.")
        return super().fit_codecs(data)

    def new_network(self, codecs: LmCodecs) -> nn.Module:
        self._carried = None
        return super().new_network(codecs)

    def embeddings(self, network: nn.Module, codecs: LmCodecs) -> list[tuple[Tensor, list[str]]]:
        mark = "" if self.config.unit == "subwords" else "▁"
        return [(network.get_parameter("embedding.weight"), [mark + name for name in codecs["units"].names])]

    def validation_step(self, batch: TensorBatch, batch_idx: int) -> None:
        """Nothing: the perplexity is the loss, and a second pass over dev would double its cost."""

    test_step = validation_step

    def mean_loss(self, scores: dict[str, float]) -> float:
        return math.log(scores["perplexity"])

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_save_checkpoint(checkpoint)
        checkpoint["carried"] = all_gather(None if self._carried is None else self._carried.cpu())

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_load_checkpoint(checkpoint)
        self._carried = for_rank(checkpoint.get("carried", [None]), self.global_rank)
