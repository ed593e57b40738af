"""The translator's codecs: the tokens of both sides, and what its training pairs were like."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from rnnsuite.datamodules.codecs.text.characters import Characters
from rnnsuite.datamodules.codecs.text.pieces import Pieces

Tokens = Pieces | Characters


@dataclass(frozen=True)
class Pairing:
    """`copies` says that both sides have the same ids, which the network copies. A `joined` input is columns."""

    copies: bool
    joined: bool


@dataclass(frozen=True)
class OutputLimits:
    """An output may have `growth` times its source's tokens, and n tokens `repeats[n - 1]` times in a row."""

    growth: float
    repeats: list[int]


class TranslateCodecs(TypedDict):
    source: Tokens
    target: Tokens
    # Models from before copying have neither.
    pairing: NotRequired[Pairing]
    limits: NotRequired[OutputLimits]


def copies(codecs: TranslateCodecs) -> bool:
    return "pairing" in codecs and codecs["pairing"].copies


def joins_columns(codecs: TranslateCodecs) -> bool:
    return "pairing" in codecs and codecs["pairing"].joined


def reads_characters(codecs: TranslateCodecs) -> bool:
    return isinstance(codecs.get("source"), Characters)


def on_one_line(text: str) -> str:
    """Several columns are the same input whether a line break, a tab or a space parts them."""
    return " ".join(text.split())
