"""Handwriting synthesis."""

from rnnsuite.apps.common.app import App
from rnnsuite.apps.handwriting.config import HandwritingConfig, HandwritingOptions
from rnnsuite.datamodules.settings import InkLoader

APP = App(
    name="handwriting",
    summary="write text by hand, as pen strokes, SVG or PNG (LSTM with a window and a mixture density)",
    config=HandwritingConfig,
    loader=InkLoader,
    options=HandwritingOptions,
    datamodule="rnnsuite.datamodules.handwriting:HandwritingDataModule",
    module="rnnsuite.apps.handwriting.module:HandwritingModule",
    predictor="rnnsuite.apps.handwriting.predictor:HandwritingPredictor",
    scorer="rnnsuite.apps.handwriting.scorer:HandwritingScorer",
    example_settings={"model": {"hidden_size": 96, "layers": 1}},
    packages=("Pillow",),
)
__getattr__ = APP.export
