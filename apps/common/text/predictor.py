"""Predicting with a network that may stand on a frozen text encoder."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from rnnsuite.apps.common.predictor import Options, Out, P, Predictor
from rnnsuite.datamodules.codecs.text.encoder import TOKENS_AT_ONCE, Spaced
from rnnsuite.datamodules.codecs.text.features import W
from rnnsuite.datamodules.pipeline.batches import Batch, pad


class WordPredictor(Predictor[P, Out, W, Options]):
    @property
    def batches_side_by_side(self) -> bool:
        """An encoder keeps all cores busy, and its cache has one writer."""
        return "encoder" not in self.codecs

    @property
    def packages(self) -> tuple[str, ...]:
        return ("tokenizers",) if "encoder" in self.codecs else ()

    def encode(self, texts: Sequence[Spaced]) -> list[np.ndarray]:
        """The frozen encoder's (tokens, size) features of each text."""
        return self.codecs["encoder"].encode(texts, partial(self.run, "read"))

    def encoded(self, texts: Iterable[Spaced]) -> Batch:
        """The same as one of the network's arguments, or none where the model has no encoder."""
        if "encoder" not in self.codecs:
            return {}
        if self.cached_encoder:
            examples = list(self.cached_encoder.features(texts, TOKENS_AT_ONCE, len))
        else:
            examples = [{"features": each} for each in self.encode(list(texts))]
        return {"encoded": pad(examples)["features"]}


def remedies_for(model: WordPredictor, encoder: str) -> list[str]:
    """What may help a model that scores badly. `encoder` is the short name that suits the app."""
    return [
        *[f"`train` with --model.encoder {encoder} (or multilingual)"] * ("encoder" not in model.codecs),
        "more examples",
        "`rnnsuite review` to find wrong labels",
    ]
