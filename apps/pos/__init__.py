"""Parts of speech."""

from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.controls import OWN_EXAMPLE, Example
from rnnsuite.apps.pos.config import PosConfig
from rnnsuite.datamodules.settings import WordLoader

APP = App(
    name="pos",
    summary="tag each word with its part of speech (BiLSTM-CRF)",
    config=PosConfig,
    loader=WordLoader,
    datamodule="rnnsuite.datamodules.pos:PosDataModule",
    module="rnnsuite.apps.pos.module:PosModule",
    predictor="rnnsuite.apps.pos.predictor:PosPredictor",
    scorer="rnnsuite.apps.pos.scorer:PosScorer",
    labelling="rnnsuite.apps.pos.labelling:PosLabelling",
    inputs="rnnsuite.apps.pos.inputs:PosInputs",
    formats={
        "label-studio": "rnnsuite.apps.pos.formats:label_studio",
        "doccano": "rnnsuite.apps.pos.formats:doccano",
        "conll": "rnnsuite.apps.pos.formats:conll",
    },
    examples={
        "pos": (Example("They can book a flight, or read a book."),),
        OWN_EXAMPLE: (Example("Ada will water the plant near the window."),),
    },
)
__getattr__ = APP.export
