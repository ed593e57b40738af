"""Visual questions."""

from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.controls import TextField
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
    controls=(TextField("question", "Question"),),
)
__getattr__ = APP.export
