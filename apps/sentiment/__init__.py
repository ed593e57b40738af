"""Sentiment, and any other labelling of whole texts."""

from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.controls import OWN_EXAMPLE, Example, Switch
from rnnsuite.apps.sentiment.config import SentimentConfig, SentimentOptions
from rnnsuite.datamodules.settings import WordLoader

APP = App(
    name="sentiment",
    summary="label a text with one class or several (GRU)",
    config=SentimentConfig,
    loader=WordLoader,
    options=SentimentOptions,
    datamodule="rnnsuite.datamodules.sentiment:SentimentDataModule",
    module="rnnsuite.apps.sentiment.module:SentimentModule",
    predictor="rnnsuite.apps.sentiment.predictor:SentimentPredictor",
    scorer="rnnsuite.apps.sentiment.scorer:SentimentScorer",
    labelling="rnnsuite.apps.sentiment.labelling:SentimentLabelling",
    inputs="rnnsuite.apps.sentiment.inputs:SentimentInputs",
    formats={
        "label-studio": "rnnsuite.apps.sentiment.formats:label_studio",
        "doccano": "rnnsuite.apps.sentiment.formats:doccano",
    },
    controls=(Switch("explain", "Highlight the words that decide it"),),
    examples={
        "sentiment": (
            Example("A warm, funny and moving film."),
            Example("The soup was cold, and nobody seemed to care."),
        ),
        "sentiment-3": (
            Example("The package arrived on Monday."),
            Example("Still waiting for someone to answer my e-mail 😡"),
            Example("They fixed it the same day, and I couldn't be happier."),
        ),
        OWN_EXAMPLE: (Example("The film was lovely."), Example("A dull book.")),
    },
)
__getattr__ = APP.export
