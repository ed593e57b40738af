"""The speech app's settings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar, Self

from rnnsuite.apps.common.config import Config, cell_option, layers_option, rate_option, size_option
from rnnsuite.checkpoints.encoders import SPEECH_ENCODERS
from rnnsuite.errors import UsageError
from rnnsuite.settings import Settings, file_option, option

if TYPE_CHECKING:
    from rnnsuite.datamodules.codecs.speech.mels import SpeechCodecs
    from rnnsuite.models.networks.acoustic import AcousticHead, AcousticModel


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
    ngram_text: str | None = file_option("count those runs in this file too, which has a sentence on each line")
    encoder: str | None = option(
        None,
        "a frozen encoder: multilingual (if none is named), english, or a Whisper or wav2vec2 hf:NAME or folder",
        bare="multilingual",
    )
    encoder_layers: tuple[int, ...] = option((), "the encoder's layers that are read, from 1 (default: by the encoder)")

    kept_in_fine_tuning = ("ngram_text", "encoder", "encoder_layers")
    tuned_on_dev = ("grams",)

    named_axes: ClassVar[dict[str, tuple[str | None, ...]]] = {
        "output.weight": ("characters",),
        "output.bias": ("characters",),
    }

    @property
    def can_stream(self) -> bool:
        return not self.bidirectional and not self.encoder

    def with_files(self, change: Callable[[str], str]) -> Self:
        encoder, text = self.encoder, self.ngram_text
        if encoder and encoder not in SPEECH_ENCODERS and not encoder.startswith("hf:"):
            encoder = change(encoder)
        return replace(self, encoder=encoder, ngram_text=text and change(text))

    def check_sources(self) -> None:
        if self.ngram_text and not self.ngram:
            raise UsageError("--model.ngram_text needs the length of the runs to count. Add --model.ngram 6.")
        if self.encoder_layers and not self.encoder:
            raise UsageError("--model.encoder_layers needs an encoder. Add --model.encoder multilingual.")
        if self.encoder:
            from rnnsuite.apps.speech.encoder import open_encoder

            open_encoder(self.encoder, self.encoder_layers)[0].weights  # noqa: B018 (only safetensors will do)

    def build(self, codecs: "SpeechCodecs") -> "AcousticModel | AcousticHead":
        from rnnsuite.models.networks.acoustic import AcousticHead, AcousticModel

        settings = {name: getattr(self, name) for name in ("cell", "hidden_size", "layers", "bidirectional", "dropout")}
        symbols = len(codecs["characters"])
        if codec := codecs.get("encoder"):
            from rnnsuite.apps.speech.encoder import network_of

            return AcousticHead(network_of(codec, self.encoder or ""), codec.size, symbols, **settings)
        return AcousticModel(codecs["mels"].bands, symbols, stride=codecs["mels"].step, **settings)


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
    denoise: float = option(
        0.9, "the share of steady noise that is filtered out before an encoder; 0 for none", least=0, below=1
    )
    lm: str | None = file_option("guide the search by this language model, in place of the model's own n-gram")
    lm_weight: float = option(0.4, "how much the language model counts; 0 leaves it out", least=0, most=10)
    lm_bonus: float = option(
        0.7, "a bonus for each character, which offsets a language model's bias to short texts", most=10
    )
