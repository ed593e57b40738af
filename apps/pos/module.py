"""Training the part-of-speech tagger."""

from rnnsuite.apps.common.tagger.module import TaggerModule
from rnnsuite.apps.pos import APP


class PosModule(TaggerModule):
    app = APP
