"""Visual questions."""

from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.controls import OWN_EXAMPLE, Example, TextField
from rnnsuite.apps.vqa.config import VqaConfig, VqaOptions
from rnnsuite.datamodules.settings import WordLoader

APP = App(
    name="vqa",
    summary="answer a question about a picture (CNN and GRU with attention)",
    config=VqaConfig,
    loader=WordLoader,
    options=VqaOptions,
    datamodule="rnnsuite.datamodules.vqa:VqaDataModule",
    module="rnnsuite.apps.vqa.module:VqaModule",
    predictor="rnnsuite.apps.vqa.predictor:VqaPredictor",
    scorer="rnnsuite.apps.vqa.scorer:VqaScorer",
    inputs="rnnsuite.apps.vqa.inputs:QuestionInputs",
    example_settings={"model": {"encoder": "small"}},
    packages=("pi-heif", "Pillow", "sentencepiece"),
    controls=(TextField("question", "Question"),),
    examples={
        OWN_EXAMPLE: (Example(file="images/test-000.png", options={"question": "What colour is it?"}),),
    },
)
__getattr__ = APP.export
