"""Training the segmenter."""

from rnnsuite.apps.common.tagger.module import TaggerModule
from rnnsuite.apps.segment import APP
from rnnsuite.apps.segment.predictor import SegmentPredictor
from rnnsuite.datamodules.codecs.text.features import SEGMENTER
from rnnsuite.datamodules.codecs.text.tags import BoundaryTags


class SegmentModule(TaggerModule[BoundaryTags, SegmentPredictor]):
    app = APP
    features = SEGMENTER
