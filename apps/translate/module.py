"""Training the translator."""

from typing import Any

import numpy as np
import torch
from torch import nn

from rnnsuite.apps.common.seq2seq.module import Seq2SeqModule
from rnnsuite.apps.translate import APP
from rnnsuite.apps.translate.config import TranslateConfig
from rnnsuite.apps.translate.limits import fit_limits
from rnnsuite.apps.translate.predictor import TranslatePredictor
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs.text.pairs import TranslateCodecs, copies, reads_characters
from rnnsuite.datamodules.formats.records import SentencePair
from rnnsuite.datamodules.pipeline.holdout import sample_of

_PAIRS_COUNTED = 5000


class TranslateModule(Seq2SeqModule[SentencePair, Any, TranslatePredictor]):
    app = APP
    config: TranslateConfig

    def build(self, data: DataModule[SentencePair, TranslateCodecs]) -> tuple[TranslateCodecs, nn.Module]:
        codecs, network = super().build(data)
        self.config = self.config.settled(codecs)
        self.hparams["config"] = self._plain_config()
        examples = [
            {"source": codecs["source"].encode(each.source), "target": codecs["target"].encode(each.target)}
            for each in sample_of(data.labelled("train"), _PAIRS_COUNTED)
        ]
        codecs["limits"] = fit_limits(examples, reads_characters(codecs), self.codecs.get("limits"))
        if copies(codecs):
            # Half of a shared vocabulary is the source's. The decoder is spared learning that it is never written.
            counts = np.bincount(np.concatenate([each["target"] for each in examples]), minlength=len(codecs["target"]))
            network.get_parameter("decoder.embedding.bias").data.copy_(
                torch.tensor(np.log((counts + 0.1) / counts.mean()))
            )
        return codecs, network
