"""Type parameters with defaults, so that `Predictor[str, Rating]` may leave out the parameters that follow.

Python has them only from 3.13. `typing_extensions` has them too, but the small install for an export lacks it.
"""

import typing
from types import GenericAlias

__all__ = ["Generic", "TypeVar"]

if typing.TYPE_CHECKING:
    from typing import Generic

    from typing_extensions import TypeVar
else:

    def TypeVar(name: str, *, default: object = None, **options: object) -> object:  # noqa: N802
        return typing.TypeVar(name, **options)

    class Generic:
        """Takes any number of parameters, since only a type checker looks at them."""

        __class_getitem__ = classmethod(GenericAlias)
