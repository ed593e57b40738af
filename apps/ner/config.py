"""The entity tagger's settings."""

from dataclasses import dataclass

from rnnsuite.apps.common.config import MinScore
from rnnsuite.apps.common.tagger.config import WordTaggerConfig
from rnnsuite.settings import file_option, option


@dataclass(frozen=True, kw_only=True)
class NerConfig(WordTaggerConfig):
    pass


@dataclass(frozen=True, kw_only=True)
class NerOptions(MinScore):
    patterns: tuple[str, ...] = file_option(
        "also find these: email, url, phone, or a file of words and regular expressions; may be repeated",
        (),
        one_a_flag=True,
    )
    redact: bool = option(False, "replace each entity by its type")
