"""Training the dialogue model."""

from typing import Any

from rnnsuite.apps.common.seq2seq.module import Seq2SeqModule
from rnnsuite.apps.dialogue import APP
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs import Codecs
from rnnsuite.datamodules.codecs.text.turns import Turns


class DialogueModule(Seq2SeqModule):
    app = APP

    def fit_codecs(self, data: DataModule[Any]) -> Codecs:
        return super().fit_codecs(data) | {"turns": Turns(self.config.turns, 32 * self.config.turns)}
