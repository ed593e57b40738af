"""A record to numpy arrays, and back. Codecs are dataclasses of plain values, so a checkpoint holds them."""

from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

from rnnsuite.generics import TypeVar

# An app's codecs by name, where it does not declare them. One that does gives a TypedDict as its bases' `C`.
Codecs = dict[str, Any]
C = TypeVar("C", bound=Mapping[str, object], default=Any)


@runtime_checkable
class HasNames(Protocol):
    """A codec that can name the rows of a weight."""

    @property
    def names(self) -> list[str]: ...


@runtime_checkable
class HasLabels(Protocol):
    """A codec that holds what a user would call the model's labels."""

    @property
    def labels(self) -> list[str]: ...


def names_of(codecs: Mapping[str, object]) -> dict[str, list[str]]:
    return {kind: codec.names for kind, codec in codecs.items() if isinstance(codec, HasNames)}


def labels_of(codecs: Mapping[str, object]) -> dict[str, list[str]]:
    return {kind: codec.labels for kind, codec in codecs.items() if isinstance(codec, HasLabels)}
