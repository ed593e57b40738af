"""Training the acoustic model with the CTC loss."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from rnnsuite.apps.common.module import AppModule, TensorBatch
from rnnsuite.apps.common.scorer import predict_all
from rnnsuite.apps.speech import APP
from rnnsuite.apps.speech.config import SpeechConfig, SpeechOptions
from rnnsuite.apps.speech.encoder import codec_of
from rnnsuite.apps.speech.features import Clip
from rnnsuite.apps.speech.language_models import NgramLanguageModel
from rnnsuite.apps.speech.predictor import SpeechPredictor
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs.speech.encoder import SpeechEncoder
from rnnsuite.datamodules.codecs.speech.mels import FRAMES_A_STEP, SpeechCodecs
from rnnsuite.datamodules.codecs.speech.ngrams import NgramCounts
from rnnsuite.datamodules.codecs.speech.transcripts import respelled, spelling
from rnnsuite.datamodules.codecs.vocabulary import Vocabulary
from rnnsuite.datamodules.formats.records import Utterance
from rnnsuite.datamodules.formats.text import read_lines
from rnnsuite.datamodules.pipeline.binding import FrozenEncoder
from rnnsuite.datamodules.pipeline.cache import content_hash
from rnnsuite.models.layers.losses import ctc_nats


class SpeechModule(AppModule[Utterance, SpeechCodecs, SpeechPredictor]):
    app = APP
    config: SpeechConfig
    default_learning_rate = 5e-3

    def loss(self, batch: TensorBatch) -> Tensor:
        """In nats a character."""
        if self.training and self.config.can_stream:
            batch = _in_pairs(batch, self.codecs["characters"].rows[" "])
        log_probs, steps = self.network(batch["features"], batch["features_lengths"])
        targets, lengths = batch["targets"], batch["targets_lengths"]
        total = ctc_nats(log_probs, steps, targets, lengths).sum()
        # Each clip counts one more, for those with no words.
        return total / (lengths + 1).sum()

    def fit_codecs(self, data: DataModule[Utterance, SpeechCodecs]) -> SpeechCodecs:
        codecs = super().fit_codecs(data)
        if self.config.encoder:
            codecs["encoder"] = self._encoder_codec(data.corpus.sizes_of(data.records("train")))
        if self.config.ngram:
            codecs["grams"] = self._count_grams(data, codecs["characters"])
        return codecs

    def frozen_encoder(self) -> FrozenEncoder | None:
        codec = self.codecs.get("encoder")
        return FrozenEncoder(self._read, content_hash(codec.sha256, codec.layers)) if codec else None

    def predictions(self, data: DataModule[Utterance, SpeechCodecs], split: str) -> list[str]:
        """From the cached frames, which saves decoding every recording after every epoch."""
        if "encoder" in self.codecs:
            return super().predictions(data, split)
        records, (examples, _) = data.records(split), data.examples(split)
        clips = (Clip(record.audio.name, examples[index]["frames"]) for index, record in enumerate(records))
        return [result.text for result in predict_all(self.predictor(), records, clips, SpeechOptions())]

    def dev_predictions(self, data: DataModule[Utterance, SpeechCodecs]) -> list[str]:
        """In fine-tuning, the language model is used only while dev is better with it."""
        if len(self.origin) < 2 or "grams" not in self.codecs:
            return self.predictions(data, "dev")
        tried = []
        for helps in (False, True):
            self.codecs["grams"] = replace(self.codecs["grams"], helps=helps)
            predictions = self.predictions(data, "dev")
            scores = self._metrics(data.records("dev"), predictions)
            tried.append((scores["wer"], scores["cer"], helps, predictions))
        *_, helps, predictions = min(tried)
        self.codecs["grams"] = replace(self.codecs["grams"], helps=helps)
        return predictions

    def remarks(self, data: DataModule[Utterance, SpeechCodecs]) -> list[str]:
        dropped = "grams" in self.codecs and not self.codecs["grams"].helps
        return super().remarks(data) + ["The language model does not help on dev, so it is dropped."] * dropped

    def _count_grams(self, data: DataModule[Utterance, SpeechCodecs], characters: Vocabulary) -> NgramCounts:
        """A base's counts are kept only if they make the transcripts of dev likelier."""
        order, texts = self.config.ngram, list(map(spelling, data.records("train")))
        if not self.codecs and self.config.ngram_text:
            lines = (respelled(line, data.corpus.reading.verbatim) for _, line in read_lines(self.config.ngram_text))
            known = set(characters.names)
            return NgramCounts.fit(chain(texts, (line for line in lines if line and known.issuperset(line))), order)
        if "grams" not in self.codecs:
            return NgramCounts.fit(texts, order)
        dev = list(map(spelling, data.records("dev")))
        choices = NgramCounts.fit(texts, order), NgramCounts.fit(texts, order, self.codecs["grams"])
        return max(choices, key=lambda grams: NgramLanguageModel(grams, characters).log_prob(dev))

    def _encoder_codec(self, sizes: np.ndarray) -> SpeechEncoder:
        # An encoder gains from context, so long recordings are cut to the length of the longer clips.
        typical, longest = int(np.percentile(sizes, 75)), int(sizes.max())
        if base := self.codecs.get("encoder"):
            return replace(base, typical=typical, longest=max(longest, base.longest))
        return codec_of(self.config.encoder or "", self.config.encoder_layers, typical, longest)

    def _read(self, clips: Sequence[np.ndarray]) -> list[np.ndarray]:
        return self.predictor().encode(clips)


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
