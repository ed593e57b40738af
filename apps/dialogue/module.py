"""Training the dialogue model."""

from rnnsuite.apps.common.seq2seq.module import Seq2SeqModule
from rnnsuite.apps.dialogue import APP
from rnnsuite.apps.dialogue.config import DialogueConfig
from rnnsuite.apps.dialogue.predictor import DialoguePredictor
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs.text.turns import DialogueCodecs, Turns
from rnnsuite.datamodules.formats.records import Exchange


class DialogueModule(Seq2SeqModule[Exchange, DialogueCodecs, DialoguePredictor]):
    app = APP
    config: DialogueConfig

    def fit_codecs(self, data: DataModule[Exchange, DialogueCodecs]) -> DialogueCodecs:
        return super().fit_codecs(data) | {"turns": Turns(self.config.turns, 32 * self.config.turns)}
