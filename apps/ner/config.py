"""The entity tagger's settings."""

from dataclasses import dataclass

from rnnsuite.apps.common.config import MinScore
from rnnsuite.apps.common.tagger.config import WordTaggerConfig
from rnnsuite.settings import file_option, option


@dataclass(frozen=True, kw_only=True)
class NerConfig(WordTaggerConfig):
    hidden_size: int | None = option(  # type: ignore[assignment]
        None, "the state's size in each direction (default: 128; 256 with an encoder)", least=1, most=8192
    )
    word_dropout: float | None = option(  # type: ignore[assignment]
        None,
        "how often each view of a token is hidden in training (default: 0; 0.05 with an encoder)",
        least=0,
        below=1,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, plain, with_encoder in ("hidden_size", 128, 256), ("word_dropout", 0.0, 0.05):
            if getattr(self, name) is None:
                object.__setattr__(self, name, with_encoder if self.encoder else plain)


@dataclass(frozen=True, kw_only=True)
class NerOptions(MinScore):
    patterns: tuple[str, ...] = file_option(
        "also find these: email, url, phone, or a file of words and regular expressions; may be repeated",
        (),
        one_a_flag=True,
    )
    redact: bool = option(False, "replace each entity by its type")
