"""Settings that the apps share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

from rnnsuite.datamodules.codecs import C
from rnnsuite.generics import Generic
from rnnsuite.models.cell_names import CELLS
from rnnsuite.settings import Settings, file_option, option

if TYPE_CHECKING:
    from torch import nn

    from rnnsuite.datamodules.codecs.text.features import WordCodecs
    from rnnsuite.models.layers.decoder import Decoder
    from rnnsuite.models.layers.embeddings import WordVectors


@dataclass(frozen=True, kw_only=True)
class Config(Settings, ABC, Generic[C]):
    """A network's settings, given as `--model.*`."""

    # For each weight whose leading axes run over a codec's names, those codecs. Fine-tuning grows them by name.
    named_axes: ClassVar[dict[str, tuple[str | None, ...]]] = {}
    # For the weights whose names start with a key, the multiple of the learning rate that they get.
    lr_scales: ClassVar[dict[str, float]] = {}
    # The buffers and codecs that `dev_predictions` fits. `--refit` has no dev data, and takes them over.
    tuned_on_dev: ClassVar[tuple[str, ...]] = ()
    # The settings that say what the base's weights were trained on top of.
    kept_in_fine_tuning: ClassVar[tuple[str, ...]] = ("vectors",)

    @abstractmethod
    def build(self, codecs: C) -> "nn.Module":
        """A new network. Its children are the parts that `--freeze` names."""

    def with_files(self, change: Callable[[str], str]) -> Self:
        """These settings, with `change` applied to each that names a local file."""
        return self

    def check_sources(self) -> None:
        """Raise where a pretrained model that these settings name cannot be used, before any data is read."""


def cell_option(default: str, stateless: bool = True) -> Any:
    """`stateless` admits the TDNN, which can encode but not generate."""
    return option(default, "the recurrent cell", choices=[cell for cell in CELLS if stateless or cell != "tdnn"])


def size_option(default: int, help: str) -> Any:
    return option(default, help, least=1, most=8192)


def layers_option(default: int, help: str = "recurrent layers, one above the other") -> Any:
    return option(default, help, least=1, most=64)


def rate_option(default: float, help: str) -> Any:
    return option(default, help, least=0, below=1)


@dataclass(frozen=True, kw_only=True)
class TextConfig(Config[C]):
    """What the networks with an embedding of text share."""

    vectors: str | None = option(
        None, "pretrained vectors: a GloVe or fastText file, or a BERT such as hf:google-bert/bert-base-cased"
    )

    def with_files(self, change: Callable[[str], str]) -> Self:
        local = self.vectors and not self.vectors.startswith("hf:")
        return replace(self, vectors=change(self.vectors)) if self.vectors and local else self


@dataclass(frozen=True, kw_only=True)
class WordConfig(TextConfig[C]):
    """What the networks that read whole words share."""

    vector_size: int = size_option(128, "wider vectors are reduced to this many features")
    vector_words: int = option(50_000, "how many of a file's first vectors are kept, beside the data's words", least=0)

    def word_vectors(self, codecs: "WordCodecs") -> "WordVectors | None":
        from rnnsuite.models.layers.embeddings import WordVectors

        return WordVectors(len(codecs["vectors"]), codecs["vectors"].size) if "vectors" in codecs else None


@dataclass(frozen=True, kw_only=True)
class Training(Settings):
    """How long and how fast to learn."""

    epochs: int | None = option(None, "train for this many passes over the data", least=1)
    minutes: float | None = option(None, "train for this long, and end with a finished model", above=0)
    patience: int | None = option(
        None,
        "stop after this many epochs with no gain on dev (default: by the data, if no length is set)",
        least=1,
    )
    learning_rate: float | None = option(None, "the peak learning rate (default: the app's)", above=0)
    weight_decay: float = option(0.01, "AdamW's weight decay", least=0)
    average_weights: bool | None = option(None, "score and save a running average of the weights (default: the app's)")
    batch_size: int | None = option(None, "examples in a batch (default: by the data)", least=1)
    seed: int = option(0, "seeds the weights, the batches and the held-out rows", least=0, below=2**32)


@dataclass(frozen=True, kw_only=True)
class DecoderConfig(TextConfig[C]):
    """What the apps that write text share."""

    cell: str = cell_option("lstm", stateless=False)
    hidden_size: int = size_option(256, "the width of the embeddings and states")
    layers: int = layers_option(1, "recurrent layers in each stack; the decoder has one below and one above attention")
    attention: str = option("dot", "none gives the decoder only a summary of its input", choices=("dot", "none"))
    dropout: float = rate_option(0.1, "the share of features dropped in training")
    word_dropout: float = rate_option(0.0, "the share of the tokens read that is hidden in training")
    label_smoothing: float = rate_option(0.1, "the share of each target that is spread over all tokens")

    # At the full rate, a decoder's attention saturates before it has learned where to look.
    lr_scales: ClassVar = {"decoder.attention.": 0.25}

    def decoder(self, tokens: int) -> "Decoder":
        from rnnsuite.models.layers.decoder import Decoder

        cell = "lstm" if self.cell == "tdnn" else self.cell
        attends = self.attention != "none"
        return Decoder(tokens, self.hidden_size, cell, self.layers, attends, self.dropout, self.word_dropout)


@dataclass(frozen=True, kw_only=True)
class MinScore(Settings):
    """The option of `predict` for the apps whose answers have a probability."""

    min_score: float = option(0.0, "give no answer whose score is below this", least=0, most=1)


@dataclass(frozen=True, kw_only=True)
class SamplingOptions(Settings):
    """The options of `predict` for sampling tokens, beside the temperature."""

    top_k: int | None = option(None, "draw only from this many of the likeliest tokens", least=1)
    top_p: float = option(1.0, "draw only from the likeliest tokens that make up this probability", above=0, most=1)
    seed: int = option(0, "seeds the sampling", least=0)


@dataclass(frozen=True, kw_only=True)
class Decoding(SamplingOptions):
    """The options of `predict` for the apps that write text."""

    beam: int | None = option(4, "hypotheses kept at each step; 1 is greedy search", least=1, most=256, most_served=32)
    nbest: int | None = option(None, "also give this many alternatives, best first", least=1, most=256, most_served=32)
    length_penalty: float = option(1.0, "higher favours longer output", least=0, most=10)
    temperature: float | None = option(None, "sample at this temperature instead of searching", least=0, most=100)
    plot: str | None = file_option("draw the attention into this PNG, SVG or PDF file, numbered from the second on")
