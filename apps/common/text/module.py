"""Training a network that reads pretrained vectors beside its own embedding."""

import logging
from typing import Any

from rnnsuite.apps.common.module import AppModule
from rnnsuite.apps.common.text.vectors import read_table
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs import Codecs

log = logging.getLogger(__name__)


class WordModule(AppModule):
    """For a network whose `vectors` lie beside its own embedding of the codec `words`.

    They stay as they are. Trained, the rows of the words in the data would drift away from those of all the others.
    """

    def fit_codecs(self, data: DataModule[Any]) -> Codecs:
        codecs, config = super().fit_codecs(data), self.config
        if self.codecs:
            return codecs | {name: self.codecs[name] for name in self.codecs.keys() & {"vectors"}}
        if config.vectors:
            codecs["vectors"], self._table = read_table(
                config.vectors, config.vector_size, config.vector_words, codecs["words"].rows
            )
            words = codecs["words"].names[2:]
            known = sum(bool(codecs["vectors"].rows_of(word)) for word in words)
            log.info(f"The vectors know {known:,} of the data's {len(words):,} words.")
        return codecs

    def take_vectors(self, source: str, network: Any, codecs: Codecs) -> None:
        network.vectors.table.copy_(vars(self).pop("_table"))
