"""The dialogue model's settings, and those of its replies."""

from dataclasses import dataclass

from rnnsuite.apps.common.config import Decoding, rate_option
from rnnsuite.apps.common.seq2seq.config import Seq2SeqConfig
from rnnsuite.settings import option


@dataclass(frozen=True, kw_only=True)
class DialogueConfig(Seq2SeqConfig):
    turns: int = option(3, "how many of the last turns the model reads", least=1, most=100)
    label_smoothing: float = rate_option(0.0, "the share of each target that is spread over all tokens")


@dataclass(frozen=True, kw_only=True)
class DialogueOptions(Decoding):
    # The likeliest reply to almost anything is the same dull one.
    beam: int | None = option(
        None, "search for the likeliest reply with this many hypotheses", least=1, most=256, most_served=32
    )
    temperature: float | None = option(
        None, "sample at this temperature (default: 0.6, unless --beam)", least=0, most=100
    )

    def __post_init__(self) -> None:
        if self.beam is None and self.temperature is None:
            object.__setattr__(self, "temperature", 0.6)
        super().__post_init__()
