"""Word segmentation."""

from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.controls import OWN_EXAMPLE, Example
from rnnsuite.apps.segment.config import SegmentConfig
from rnnsuite.datamodules.settings import WordLoader

APP = App(
    name="segment",
    summary="split text without spaces, such as Chinese, into words (BiLSTM-CRF)",
    config=SegmentConfig,
    loader=WordLoader,
    datamodule="rnnsuite.datamodules.segment:SegmentDataModule",
    module="rnnsuite.apps.segment.module:SegmentModule",
    predictor="rnnsuite.apps.segment.predictor:SegmentPredictor",
    scorer="rnnsuite.apps.segment.scorer:SegmentScorer",
    labelling="rnnsuite.apps.common.tagger.labelling:TaggerLabelling",
    inputs="rnnsuite.apps.segment.inputs:SegmentInputs",
    formats={
        "label-studio": "rnnsuite.apps.segment.formats:label_studio",
        "doccano": "rnnsuite.apps.segment.formats:doccano",
        "conll": "rnnsuite.apps.segment.formats:conll",
    },
    examples={
        "segment": (Example("今天老师在图书馆学习中文。"),),
        OWN_EXAMPLE: (Example("今天老师在图书馆学习中文。"),),
    },
)
__getattr__ = APP.export
