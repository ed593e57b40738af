"""Handwriting synthesis."""

from rnnsuite.apps.common.app import DRAWING, App
from rnnsuite.apps.common.controls import SEED, Choice, PenPad, Slider
from rnnsuite.apps.handwriting.config import HandwritingConfig, HandwritingOptions
from rnnsuite.datamodules.settings import InkLoader

APP = App(
    name="handwriting",
    summary="write text by hand, as pen strokes, SVG, PNG or PDF (LSTM with a window and a mixture density)",
    config=HandwritingConfig,
    loader=InkLoader,
    options=HandwritingOptions,
    datamodule="rnnsuite.datamodules.handwriting:HandwritingDataModule",
    module="rnnsuite.apps.handwriting.module:HandwritingModule",
    predictor="rnnsuite.apps.handwriting.predictor:HandwritingPredictor",
    scorer="rnnsuite.apps.handwriting.scorer:HandwritingScorer",
    inputs="rnnsuite.apps.handwriting.inputs:HandwritingInputs",
    example_settings={"model": {"hidden_size": 96, "layers": 1}},
    packages=("Pillow",),
    writers={".svg": DRAWING, ".png": DRAWING, ".pdf": DRAWING},
    controls=(
        Choice("style", "Style"),
        Slider("bias", "Neatness", 0, 5, 0.1),
        SEED,
        PenPad("style", "To have your own hand imitated, write a few words on the pad, and type them below it."),
    ),
)
__getattr__ = APP.export
