"""Training the part-of-speech tagger."""

from rnnsuite.apps.common.tagger.module import TaggerModule
from rnnsuite.apps.pos import APP
from rnnsuite.apps.pos.predictor import PosPredictor
from rnnsuite.datamodules.codecs.text.tags import TokenTags


class PosModule(TaggerModule[TokenTags, PosPredictor]):
    app = APP
