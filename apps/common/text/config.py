"""The settings of a network that may stand on a frozen text encoder."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from rnnsuite.apps.common.config import WordConfig, layers_option
from rnnsuite.checkpoints.encoders import TEXT_ENCODERS
from rnnsuite.datamodules.codecs import C
from rnnsuite.settings import option

if TYPE_CHECKING:
    from rnnsuite.datamodules.codecs.text.features import WordCodecs
    from rnnsuite.models.layers.embeddings import PretrainedText


def encoder_layers_option(default: int) -> Any:
    return layers_option(default, "how many of the encoder's last layers are averaged")


@dataclass(frozen=True, kw_only=True)
class EncoderConfig(WordConfig[C]):
    encoder: str | None = option(
        None, f"a frozen pretrained encoder: {', '.join(TEXT_ENCODERS)}, any BERT-like hf:NAME, or a folder"
    )
    encoder_layers: int = encoder_layers_option(1)

    kept_in_fine_tuning = ("vectors", "encoder", "encoder_layers")

    def with_files(self, change: Callable[[str], str]) -> Self:
        changed = super().with_files(change)
        if not self.encoder or self.encoder in TEXT_ENCODERS or self.encoder.startswith("hf:"):
            return changed
        return replace(changed, encoder=change(self.encoder))

    def check_sources(self) -> None:
        if self.encoder:
            from rnnsuite.apps.common.text.encoder import open_encoder

            open_encoder(self.encoder).weights  # noqa: B018 (a model without safetensors is refused)

    def text_encoder(self, codecs: "WordCodecs") -> "PretrainedText | None":
        if not (codec := codecs.get("encoder")):
            return None
        from rnnsuite.apps.common.text.encoder import network_of
        from rnnsuite.models.layers.embeddings import PretrainedText

        return PretrainedText(network_of(codec, self.encoder or ""), codec.size, self.encoder_layers)
