"""The recurrent layer, its cells, and the kernels that run them."""

from rnnsuite.models.recurrent.layer import Recurrent

__all__ = ["Recurrent"]
