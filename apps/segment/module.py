"""Training the segmenter."""

from rnnsuite.apps.common.tagger.module import TaggerModule
from rnnsuite.apps.segment import APP
from rnnsuite.datamodules.codecs.text.features import SEGMENTER


class SegmentModule(TaggerModule):
    app = APP
    features = SEGMENTER
