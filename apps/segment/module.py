"""Training the segmenter."""

from rnnsuite.apps.common.tagger.module import TaggerModule
from rnnsuite.apps.segment import APP


class SegmentModule(TaggerModule):
    app = APP
