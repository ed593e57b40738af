"""Handwriting synthesis."""

from rnnsuite.apps.common.app import DRAWING, App
from rnnsuite.apps.common.controls import (
    OWN_EXAMPLE,
    SEED,
    Choice,
    Example,
    Group,
    NumberField,
    PenPad,
    Slider,
    Switch,
    TextField,
)
from rnnsuite.apps.handwriting.config import HandwritingConfig, HandwritingOptions
from rnnsuite.apps.handwriting.paper import PAPERS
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
        Choice("style", "Style", unset="by the seed"),
        Slider("bias", "Neatness", 0, 5, 0.1),
        SEED,
        Group(
            "The page",
            (
                Choice("paper", "Paper", tuple(PAPERS), "none"),
                Switch("landscape", "Landscape"),
                NumberField("margin", "Margin in mm", "a tenth of the shorter side"),
                NumberField("letter_height", "Letter height in mm", "2.2"),
                NumberField("line_spacing", "Line spacing in mm", "4.2 letter heights"),
                Choice("align", "Alignment", ("left", "center", "right")),
                TextField("ink", "Ink", "such as black or #8b0000"),
                Switch("animate", "Animate the SVG"),
            ),
        ),
        Group("Your own hand", (PenPad("style", "Write a few words on the pad, and type them below it."),)),
    ),
    examples={
        "handwriting": (
            Example("Happy birthday, Zoë!"),
            Example("Thank you for 25 wonderful years."),
        ),
        OWN_EXAMPLE: (Example("hello there"),),
    },
)
__getattr__ = APP.export
