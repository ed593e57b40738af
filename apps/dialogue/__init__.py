"""Dialogue."""

from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.controls import OWN_EXAMPLE, Example
from rnnsuite.apps.dialogue.config import DialogueConfig, DialogueOptions
from rnnsuite.datamodules.settings import PieceLoader

APP = App(
    name="dialogue",
    summary="reply in a conversation (encoder-decoder with attention)",
    config=DialogueConfig,
    loader=PieceLoader,
    options=DialogueOptions,
    datamodule="rnnsuite.datamodules.dialogue:DialogueDataModule",
    module="rnnsuite.apps.dialogue.module:DialogueModule",
    predictor="rnnsuite.apps.dialogue.predictor:DialoguePredictor",
    scorer="rnnsuite.apps.dialogue.scorer:DialogueScorer",
    inputs="rnnsuite.apps.dialogue.inputs:DialogueInputs",
    example_settings={"model": {"hidden_size": 96}},
    packages=("sentencepiece",),
    examples={
        OWN_EXAMPLE: (Example("Can I have some tea?"), Example("Make it large, please.")),
    },
)
__getattr__ = APP.export
