"""Training the translator."""

from rnnsuite.apps.common.seq2seq.module import Seq2SeqModule
from rnnsuite.apps.translate import APP


class TranslateModule(Seq2SeqModule):
    app = APP
