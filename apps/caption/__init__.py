"""Image captions."""

from rnnsuite.apps.caption.config import CaptionConfig
from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.config import Decoding
from rnnsuite.apps.common.controls import BEAM, OWN_EXAMPLE, Example
from rnnsuite.datamodules.settings import PieceLoader

APP = App(
    name="caption",
    summary="describe a picture in a sentence (CNN and LSTM with attention)",
    config=CaptionConfig,
    loader=PieceLoader,
    options=Decoding,
    datamodule="rnnsuite.datamodules.caption:CaptionDataModule",
    module="rnnsuite.apps.caption.module:CaptionModule",
    predictor="rnnsuite.apps.caption.predictor:CaptionPredictor",
    scorer="rnnsuite.apps.caption.scorer:CaptionScorer",
    inputs="rnnsuite.apps.caption.inputs:CaptionInputs",
    example_settings={"model": {"encoder": "small", "hidden_size": 96}},
    packages=("pi-heif", "Pillow", "sentencepiece"),
    controls=(BEAM,),
    examples={
        "caption": (
            Example(file="sklearn:datasets/images/flower.jpg"),
            Example(file="matplotlib:mpl-data/sample_data/grace_hopper.jpg"),
        ),
        OWN_EXAMPLE: (Example(file="images/test-000.png"),),
    },
)
__getattr__ = APP.export
