"""The datamodules' settings, apart from the datamodules so that `--help` can list them without Lightning."""

import re
from dataclasses import dataclass
from typing import Any

from rnnsuite.errors import UsageError
from rnnsuite.settings import Settings, option

_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}


class Sources(list[Any]):
    """Several sources, which a plain list of lists could not tell from the rows of one."""


def as_sources(data: Any) -> Sources:
    """One source or several as a list. A list of records is one source."""
    if isinstance(data, Sources):
        return data
    if data is None:
        return Sources()
    several = isinstance(data, list | tuple) and not any(isinstance(each, dict | list | tuple) for each in data[:1])
    return Sources(data if several else [data])


@dataclass(frozen=True, kw_only=True)
class Reading(Settings):
    """How to read a user's files."""

    source: tuple[str, ...] = option((), "the input: a column's name or number from 1, or a language", one_a_flag=True)
    target: str | None = option(
        None, "the output: a column's name or number from 1, a language, or columns of labels as A,B"
    )
    rename: tuple[str, ...] = option((), "rename a label, as OLD=NEW")
    label_separator: str | None = option(None, "the character between labels, in a cell that has several")
    encoding: str | None = option(None, "the text files' encoding (default: UTF-8)")
    delimiter: str | None = option(None, "the character between a table's cells, or tab (default: by the file)")
    header: str | None = option(None, "the line of a table's header, from 1, or none (default: by the file)")
    sheet: str | None = option(None, "a workbook's sheet, by name or number from 1")
    media: str | None = option(None, "the folder that audio and image paths start from")
    date_order: str | None = option(None, "how dates such as 01/02/2024 are meant", choices=("dmy", "mdy", "ymd"))
    decimal: str | None = option(None, "the mark before a number's decimals (default: by the file)", choices=(".", ","))
    series: tuple[str, ...] = option(
        (), "a column that says which series a row is of; may be repeated (default: by the file)", one_a_flag=True
    )
    tier: tuple[str, ...] = option((), "the ELAN or Praat tier to read; may be repeated, or hold a *", one_a_flag=True)
    verbatim: bool = option(False, "keep the capitals and punctuation of speech's transcripts")
    corrections: tuple[str, ...] = option(
        (), "a file of examples that replace those with the same input", one_a_flag=True
    )
    skip_bad: bool = option(False, "go on without the bad rows")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.delimiter is not None:
            object.__setattr__(self, "delimiter", _DELIMITERS.get(self.delimiter.lower(), self.delimiter))
            if len(self.delimiter) != 1 or self.delimiter in '"\r\n':
                raise UsageError(f"delimiter must be one character other than a quote, or tab, not {self.delimiter!r}.")
        if self.header is not None:
            object.__setattr__(self, "header", self.header.lower())
            if not re.fullmatch(r"none|[1-9]\d{0,8}", self.header):
                raise UsageError(f"header must be the number of a line, from 1, or none, not {self.header!r}.")

    @property
    def names_a_layout(self) -> bool:
        """Whether the user has said that the file is a table, whatever it looks like."""
        return bool(self.delimiter or self.header)


FOR_PREDICTION = ("source", "encoding", "delimiter", "header", "sheet", "media", "date_order", "decimal", "series")


@dataclass(frozen=True, kw_only=True)
class Loader(Settings):
    """What every datamodule takes as `--loader.*`."""

    dev_fraction: float = option(0.1, "the part of train held out when there is no dev data", above=0, below=1)
    batch_steps: int = option(40_000, "a batch's greatest size in padded steps, which bounds memory", least=1)


@dataclass(frozen=True, kw_only=True)
class WordLoader(Loader):
    vocabulary_size: int = option(50_000, "the most words that one run adds to the vocabulary", least=1)
    word_dropout: float = option(
        1.0, "training hides a word that was seen n times with probability X / (X + n)", least=0
    )


@dataclass(frozen=True, kw_only=True)
class EntityLoader(WordLoader):
    swap_entities: float = option(0.0, "the share of entities replaced by others of their type", least=0, most=1)


@dataclass(frozen=True, kw_only=True)
class PieceLoader(Loader):
    vocabulary_size: int | None = option(None, "subword pieces in a language (default: by the data)", least=1)


@dataclass(frozen=True, kw_only=True)
class PairLoader(PieceLoader):
    vocabulary_size: int | None = option(
        None, "subword pieces, which a model that copies shares between its languages (default: by the data)", least=1
    )
    swap_names: float = option(
        0.25, "the share of pairs whose common names and numbers are replaced by made-up ones", least=0, most=1
    )


@dataclass(frozen=True, kw_only=True)
class TextLoader(Loader):
    vocabulary_size: int | None = option(None, "the most tokens (default: 20,000 words; else by the data)", least=1)
    steps: int = option(50, "in running text, gradients flow back through this many tokens", least=1, most=20_000)
    batch_steps: int = option(3000, "a batch's greatest size in padded steps, which bounds memory", least=1)


@dataclass(frozen=True, kw_only=True)
class SpeechLoader(Loader):
    bands: int = option(40, "mel bands; fine-tuning keeps the model's own", least=8, most=80)
    speed_change: float = option(0.12, "how far tempo and pitch vary in training", least=0, most=0.5)
    vary_microphone: bool = option(True, "vary loudness, tone, hiss and bandwidth in training")
    spec_augment: bool = option(True, "mask runs of bands and frames in training")
    noisy_copies: int = option(
        1, "on an encoder, learn each clip also this many times with noise, echo or a narrow band", least=0, most=20
    )
    clean_share: float = option(1.0, "the share of those clips that is learned as recorded too", least=0, most=1)


@dataclass(frozen=True, kw_only=True)
class GraphLoader(Loader):
    directed: bool = option(False, "pass messages only from an edge's source to its target")


@dataclass(frozen=True, kw_only=True)
class InkLoader(Loader):
    variation: float = option(1.0, "how much size, width and slant vary in training", least=0, most=5)
