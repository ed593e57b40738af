"""Named entities."""

from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.controls import OWN_EXAMPLE, Choice, Example, Switch
from rnnsuite.apps.ner.config import NerConfig, NerOptions
from rnnsuite.datamodules.settings import EntityLoader

APP = App(
    name="ner",
    summary="find names, places and other entities in text (BiLSTM-CRF)",
    config=NerConfig,
    loader=EntityLoader,
    options=NerOptions,
    datamodule="rnnsuite.datamodules.ner:NerDataModule",
    module="rnnsuite.apps.ner.module:NerModule",
    predictor="rnnsuite.apps.ner.predictor:NerPredictor",
    scorer="rnnsuite.apps.ner.scorer:NerScorer",
    labelling="rnnsuite.apps.ner.labelling:NerLabelling",
    inputs="rnnsuite.apps.ner.inputs:NerInputs",
    formats={
        "label-studio": "rnnsuite.apps.ner.formats:label_studio",
        "doccano": "rnnsuite.apps.ner.formats:doccano",
        "conll": "rnnsuite.apps.ner.formats:conll",
    },
    controls=(Switch("redact", "Redact them"), Choice("patterns", "Also find")),
    examples={
        "ner": (
            Example("Ada Lovelace met Charles Babbage in London."),
            Example("Write to Maria Rossi at Siemens: maria@example.com"),
        ),
        OWN_EXAMPLE: (Example("Grace Novak works for Acme Labs in New York."),),
    },
)
__getattr__ = APP.export
