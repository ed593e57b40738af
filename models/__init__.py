"""Tensors in, tensors out: no Lightning, no files, no text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rnnsuite.models.layers.crf import CRF
    from rnnsuite.models.layers.recursive import Recursive
    from rnnsuite.models.recurrent import Recurrent

__all__ = ["CRF", "Recurrent", "Recursive"]
_MODULES = {"CRF": "layers.crf", "Recurrent": "recurrent", "Recursive": "layers.recursive"}


def __getattr__(name: str) -> Any:
    # On demand, because the searches in this package run on numpy and must import without torch.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
