"""How a new network takes what is pretrained: `--model.vectors`, in two ways, and `--model.encoder`."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
from torch import Tensor, nn

from rnnsuite.apps.common.config import TextConfig, WordConfig
from rnnsuite.apps.common.module import AppModule
from rnnsuite.apps.common.predictor import M
from rnnsuite.apps.common.text.config import EncoderConfig
from rnnsuite.apps.common.text.encoder import codec_of, open_encoder
from rnnsuite.apps.common.text.predictor import WordPredictor
from rnnsuite.apps.common.text.vectors import read_table, start_from_vectors
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs import C
from rnnsuite.datamodules.codecs.text.encoder import Spaced
from rnnsuite.datamodules.codecs.text.features import W
from rnnsuite.datamodules.pipeline.binding import FrozenEncoder
from rnnsuite.datamodules.pipeline.cache import content_hash
from rnnsuite.datamodules.pipeline.task import R
from rnnsuite.generics import TypeVar

log = logging.getLogger(__name__)
Reading = TypeVar("Reading", bound=WordPredictor, default=Any)


class EmbeddingModule(AppModule[R, C, M]):
    """For a network whose own embeddings start from the vectors, and then learn."""

    config: TextConfig[C]

    def embeddings(self, network: nn.Module, codecs: C) -> list[tuple[Tensor, list[str]]]:
        """The tables whose rows start from the vectors, each with its rows' names as subword pieces."""
        return []

    def take_vectors(self, source: str, network: nn.Module, codecs: C) -> None:
        start_from_vectors(source, *self.embeddings(network, codecs))

    def build(self, data: DataModule[R, C]) -> tuple[C, nn.Module]:
        codecs, network = super().build(data)
        if self.config.vectors and not self.codecs:
            self.take_vectors(self.config.vectors, network, codecs)
        return codecs, network


class WordModule(AppModule[R, W, M]):
    """For a network that reads the vectors as a feature, beside its own embedding of the codec `words`.

    They stay as they are. Trained, the rows of the words in the data would drift away from those of all the others.
    """

    config: WordConfig[W]

    def build(self, data: DataModule[R, W]) -> tuple[W, nn.Module]:
        config = self.config
        if self.codecs or not config.vectors:
            return super().build(data)
        codecs = self.fit_codecs(data)
        vectors, table = read_table(config.vectors, config.vector_size, config.vector_words, codecs["words"].rows)
        words = codecs["words"].names[2:]
        known = sum(bool(vectors.rows_of(word)) for word in words)
        log.info(f"The vectors know {known:,} of the data's {len(words):,} words.")
        codecs["vectors"] = vectors
        network = self.new_network(codecs)
        network.get_buffer("vectors.table").copy_(table)
        return codecs, network


class EncoderModule(WordModule[R, W, Reading]):
    """For a network that may also read a frozen encoder's outputs."""

    config: EncoderConfig[W]

    def fit_codecs(self, data: DataModule[R, W]) -> W:
        codecs = super().fit_codecs(data)
        if self.config.encoder and not self.codecs:
            found = open_encoder(self.config.encoder)
            codecs["encoder"] = codec_of(found, found.config.hidden_size)
        return codecs

    def frozen_encoder(self) -> FrozenEncoder | None:
        if "encoder" not in self.codecs:
            return None
        codec = self.codecs["encoder"]
        return FrozenEncoder(self._read, content_hash(codec.sha256, codec.tokenizer, self.config.encoder_layers))

    def _read(self, texts: Sequence[Spaced]) -> list[np.ndarray]:
        return self.predictor().encode(texts)
