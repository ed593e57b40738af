"""The translator's settings."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

from rnnsuite.apps.common.seq2seq.config import Seq2SeqConfig
from rnnsuite.settings import option

if TYPE_CHECKING:
    from rnnsuite.datamodules.codecs.text.pairs import TranslateCodecs
    from rnnsuite.models.networks.seq2seq import Seq2Seq

# A list of words is little data, with few kinds of token.
_DEFAULTS: dict[str, dict[str, Any]] = {
    "subwords": {"hidden_size": 256, "dropout": 0.1},
    "characters": {"hidden_size": 192, "dropout": 0.25},
}


def _by_unit(name: str, help: str, **bounds: Any) -> Any:
    usual, other = (each[name] for each in _DEFAULTS.values())
    return option(None, f"{help} (default: {usual}, or {other} for characters)", **bounds)


@dataclass(frozen=True, kw_only=True)
class TranslateConfig(Seq2SeqConfig):
    """What is left as None here is `settled` once the data has been read."""

    unit: str | None = option(None, "what a token is (default: characters for a list of words)", choices=[*_DEFAULTS])
    copy: bool = option(True, "let the decoder copy from its source, as names and numbers need")
    hidden_size: int | None = _by_unit("hidden_size", "the width of the embeddings and states", least=1, most=8192)  # type: ignore[assignment]
    dropout: float | None = _by_unit("dropout", "the share of features dropped in training", least=0, below=1)  # type: ignore[assignment]

    kept_in_fine_tuning: ClassVar = ("vectors", "unit", "copy", "attention")
    lr_scales: ClassVar = {**Seq2SeqConfig.lr_scales, "pointer.query.": 0.25}

    @property
    def copies(self) -> bool:
        return self.copy and self.attention != "none"

    def settled(self, codecs: "TranslateCodecs") -> Self:
        from rnnsuite.datamodules.codecs.text.pairs import copies, reads_characters

        unit = "characters" if reads_characters(codecs) else "subwords"
        defaults = {name: value for name, value in _DEFAULTS[unit].items() if getattr(self, name) is None}
        return replace(self, unit=unit, copy=copies(codecs) and self.copies, **defaults)

    def build(self, codecs: "TranslateCodecs") -> "Seq2Seq":  # type: ignore[override]
        from rnnsuite.models.networks.seq2seq import CopyingSeq2Seq

        config = self.settled(codecs)
        if not config.copy:
            return Seq2SeqConfig.build(config, codecs)  # type: ignore[arg-type]
        return CopyingSeq2Seq(config.encoder(), config.decoder(len(codecs["target"])), config.dropout or 0.0)
