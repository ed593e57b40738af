"""Language models."""

from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.controls import OWN_EXAMPLE, SEED, Example, Slider
from rnnsuite.apps.lm.config import LmConfig, LmOptions
from rnnsuite.datamodules.settings import TextLoader

APP = App(
    name="lm",
    summary="continue or score a text (LSTM language model)",
    config=LmConfig,
    loader=TextLoader,
    options=LmOptions,
    datamodule="rnnsuite.datamodules.lm:LmDataModule",
    module="rnnsuite.apps.lm.module:LmModule",
    predictor="rnnsuite.apps.lm.predictor:LmPredictor",
    scorer="rnnsuite.apps.lm.scorer:LmScorer",
    inputs="rnnsuite.apps.lm.inputs:DocumentInputs",
    example_settings={"model": {"embedding_size": 64, "hidden_size": 128}},
    packages=("sentencepiece",),
    controls=(Slider("temperature", "Temperature", 0, 2, 0.05), Slider("length", "Most tokens", 10, 1000, 10), SEED),
    examples={
        "poems": (Example("春風"), Example("明月照")),
        OWN_EXAMPLE: (Example("After the rain,"),),
    },
)
__getattr__ = APP.export
