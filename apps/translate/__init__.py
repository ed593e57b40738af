"""Translation."""

from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.config import Decoding
from rnnsuite.apps.common.controls import BEAM, OWN_EXAMPLE, Example
from rnnsuite.apps.translate.config import TranslateConfig
from rnnsuite.datamodules.settings import PairLoader

APP = App(
    name="translate",
    summary="translate text (encoder-decoder with attention)",
    config=TranslateConfig,
    loader=PairLoader,
    options=Decoding,
    datamodule="rnnsuite.datamodules.translate:TranslateDataModule",
    module="rnnsuite.apps.translate.module:TranslateModule",
    predictor="rnnsuite.apps.translate.predictor:TranslatePredictor",
    scorer="rnnsuite.apps.translate.scorer:TranslateScorer",
    inputs="rnnsuite.apps.translate.inputs:TranslateInputs",
    example_settings={"model": {"hidden_size": 96}},
    packages=("sentencepiece",),
    controls=(BEAM,),
    examples={
        "translate": (
            Example("Ich habe meine Karte verloren."),
            Example("Frau Okonkwo wohnt seit 2019 in Leipzig."),
        ),
        OWN_EXAMPLE: (Example("Heute sieht der kleine Hund eine Katze im Garten."),),
    },
)
__getattr__ = APP.export
