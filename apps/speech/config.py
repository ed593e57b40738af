"""The speech app's settings."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from rnnsuite.apps.common.config import Config, cell_option, layers_option, rate_option, size_option
from rnnsuite.datamodules.codecs import Codecs
from rnnsuite.settings import Settings, option

if TYPE_CHECKING:
    from rnnsuite.models.acoustic import AcousticModel


@dataclass(frozen=True, kw_only=True)
class SpeechConfig(Config):
    cell: str = cell_option("lstm")
    hidden_size: int = size_option(128, "the state's size in each direction")
    layers: int = layers_option(2)
    bidirectional: bool = option(True, "also read backward; without it, the model hears only 90 ms ahead")
    dropout: float = rate_option(0.1, "dropout after each recurrent layer")

    named_axes: ClassVar[dict[str, tuple[str | None, ...]]] = {
        "output.weight": ("characters",),
        "output.bias": ("characters",),
    }

    def build(self, codecs: Codecs) -> "AcousticModel":
        from rnnsuite.datamodules.codecs.mels import FRAMES_A_STEP
        from rnnsuite.models.acoustic import AcousticModel

        sizes = codecs["mels"].bands, len(codecs["characters"])
        return AcousticModel(*sizes, stride=FRAMES_A_STEP, **self.to_dict())


@dataclass(frozen=True, kw_only=True)
class SpeechOptions(Settings):
    beam: int | None = option(
        None, "prefixes that the search keeps (default: greedy, or 8 with --words or --nbest)", least=1, most=256
    )
    nbest: int | None = option(None, "give this many transcripts as `alternatives`", least=1, most=256)
    words: tuple[str, ...] = option((), "allow only these words: a text file of them, or a list such as yes,no")
