"""The speech app's settings."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from rnnsuite.apps.common.config import Config, cell_option, layers_option, rate_option, size_option
from rnnsuite.settings import Settings, file_option, option

if TYPE_CHECKING:
    from rnnsuite.datamodules.codecs.speech.mels import SpeechCodecs
    from rnnsuite.models.networks.acoustic import AcousticModel


@dataclass(frozen=True, kw_only=True)
class SpeechConfig(Config["SpeechCodecs"]):
    cell: str = cell_option("lstm")
    hidden_size: int = size_option(128, "the state's size in each direction")
    layers: int = layers_option(2)
    bidirectional: bool = option(True, "also read backward; without it, the model can stream")
    dropout: float = rate_option(0.1, "dropout after each recurrent layer")
    ngram: int = option(
        0, "guide the search by the transcripts' runs of this many characters; 0 for none", least=0, most=16
    )

    named_axes: ClassVar[dict[str, tuple[str | None, ...]]] = {
        "output.weight": ("characters",),
        "output.bias": ("characters",),
    }

    def build(self, codecs: "SpeechCodecs") -> "AcousticModel":
        from rnnsuite.datamodules.codecs.speech.mels import FRAMES_A_STEP
        from rnnsuite.models.networks.acoustic import AcousticModel

        sizes = codecs["mels"].bands, len(codecs["characters"])
        settings = {name: value for name, value in self.to_dict().items() if name != "ngram"}
        return AcousticModel(*sizes, stride=FRAMES_A_STEP, **settings)


@dataclass(frozen=True, kw_only=True)
class SpeechOptions(Settings):
    beam: int | None = option(
        None,
        "prefixes that the search keeps (default: greedy, or 8 with a language model, --words or --nbest)",
        least=1,
        most=256,
    )
    nbest: int | None = option(None, "give this many transcripts as `alternatives`", least=1, most=256)
    words: tuple[str, ...] = file_option("allow only these words: a text file of them, or a list such as yes,no", ())
    rate: int | None = option(
        None, "sound that has no header is 16-bit mono samples at this rate", least=1000, most=768_000
    )
    lm: str | None = file_option("guide the search by this language model, in place of the model's own n-gram")
    lm_weight: float = option(0.4, "how much the language model counts; 0 leaves it out", least=0, most=10)
    lm_bonus: float = option(
        0.7, "a bonus for each character, which offsets a language model's bias to short texts", most=10
    )
