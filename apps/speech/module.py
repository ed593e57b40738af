"""Training the acoustic model with the CTC loss."""

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from rnnsuite.apps.common.module import AppModule, TensorBatch
from rnnsuite.apps.common.scorer import predict_all
from rnnsuite.apps.speech import APP
from rnnsuite.apps.speech.config import SpeechConfig, SpeechOptions
from rnnsuite.apps.speech.features import Clip
from rnnsuite.apps.speech.predictor import SpeechPredictor
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs.speech.mels import FRAMES_A_STEP, SpeechCodecs
from rnnsuite.datamodules.codecs.speech.ngrams import NgramCounts
from rnnsuite.datamodules.codecs.speech.transcripts import normalise
from rnnsuite.datamodules.formats.records import Utterance
from rnnsuite.models.search.ctc import BLANK


class SpeechModule(AppModule[Utterance, SpeechCodecs, SpeechPredictor]):
    app = APP
    config: SpeechConfig
    default_learning_rate = 5e-3

    def loss(self, batch: TensorBatch) -> Tensor:
        """In nats a character."""
        if self.training and not self.config.bidirectional:
            batch = _in_pairs(batch, self.codecs["characters"].rows[" "])
        log_probs, steps = self.network(batch["features"], batch["features_lengths"])
        targets, lengths = batch["targets"], batch["targets_lengths"]
        total = F.ctc_loss(log_probs.transpose(0, 1), targets, steps, lengths, BLANK, reduction="sum")
        # Each clip counts one more, for those with no words.
        return total / (lengths + 1).sum()

    def fit_codecs(self, data: DataModule[Utterance, SpeechCodecs]) -> SpeechCodecs:
        codecs = super().fit_codecs(data)
        if self.config.ngram:
            texts = (normalise(record.text) for record in data.records("train"))
            codecs["grams"] = NgramCounts.fit(texts, self.config.ngram, self.codecs.get("grams"))
        return codecs

    def predictions(self, data: DataModule[Utterance, SpeechCodecs], split: str) -> list[str]:
        """From the cached frames, which saves decoding every recording after every epoch."""
        records, (examples, _) = data.records(split), data.examples(split)
        clips = (Clip(record.audio.name, examples[index]["frames"]) for index, record in enumerate(records))
        return [result.text for result in predict_all(self.predictor(), records, clips, SpeechOptions())]


def _in_pairs(batch: TensorBatch, space: int) -> TensorBatch:
    """Clips joined two by two. A stream never starts afresh, so the network must learn to go on after a sentence."""
    features, targets = (batch[name] for name in ("features", "targets"))
    # What stands between two clips: the space, and enough frames of a margin to write it in.
    gaps = {"features": features[0, :1].expand(2 * FRAMES_A_STEP, -1), "targets": targets.new_tensor([space])}
    paired = {}
    for name, gap in gaps.items():
        rows = [row[:length] for row, length in zip(batch[name], batch[f"{name}_lengths"].tolist(), strict=True)]
        rows = [torch.cat([a, gap, b]) for a, b in zip(rows[::2], rows[1::2], strict=False)] + rows[-1:] * (
            len(rows) % 2
        )
        paired[name] = pad_sequence(rows, batch_first=True)
        paired[f"{name}_lengths"] = targets.new_tensor([len(row) for row in rows])
    return paired
