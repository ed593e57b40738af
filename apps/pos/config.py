"""The part-of-speech tagger's settings."""

from dataclasses import dataclass

from rnnsuite.apps.common.tagger.config import WordTaggerConfig


@dataclass(frozen=True, kw_only=True)
class PosConfig(WordTaggerConfig):
    pass
