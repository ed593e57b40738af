"""Training the translator."""

from rnnsuite.apps.common.seq2seq.module import Seq2SeqModule
from rnnsuite.apps.translate import APP
from rnnsuite.apps.translate.predictor import TranslatePredictor
from rnnsuite.datamodules.codecs.text.pieces import Seq2SeqCodecs
from rnnsuite.datamodules.formats.records import SentencePair


class TranslateModule(Seq2SeqModule[SentencePair, Seq2SeqCodecs, TranslatePredictor]):
    app = APP
