"""The translator's settings."""

from dataclasses import dataclass

from rnnsuite.apps.common.seq2seq.config import Seq2SeqConfig


@dataclass(frozen=True, kw_only=True)
class TranslateConfig(Seq2SeqConfig):
    pass
