"""Settings that the apps share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from rnnsuite.datamodules.codecs import Codecs
from rnnsuite.models.cell_names import CELLS
from rnnsuite.settings import Settings, option

if TYPE_CHECKING:
    from torch import nn


@dataclass(frozen=True, kw_only=True)
class Config(Settings, ABC):
    """A network's settings, given as `--model.*`."""

    # For each weight whose leading axes run over a codec's names, those codecs. Fine-tuning grows them by name.
    named_axes: ClassVar[dict[str, tuple[str | None, ...]]] = {}

    @abstractmethod
    def build(self, codecs: Codecs) -> "nn.Module":
        """A new network. Its children are the parts that `--freeze` names."""


def cell_option(default: str, stateless: bool = True) -> Any:
    """`stateless` admits the TDNN, which can encode but not generate."""
    return option(
        default, "the recurrent cell", choices=[cell for cell in CELLS if stateless or cell != "tdnn"]
    )


def size_option(default: int, help: str) -> Any:
    return option(default, help, least=1, most=8192)


def layers_option(default: int, help: str = "recurrent layers, one above the other") -> Any:
    return option(default, help, least=1, most=64)


def rate_option(default: float, help: str) -> Any:
    return option(default, help, least=0, below=1)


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
    batch_size: int | None = option(None, "examples in a batch (default: by the data)", least=1)
    seed: int = option(0, "seeds the weights, the batches and the held-out rows", least=0, below=2**32)
