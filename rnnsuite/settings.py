"""Typed settings. An option is declared once, and serves as a flag, a YAML key and a Python argument."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import Field, dataclass, field, fields
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Self, get_args, get_origin

from rnnsuite.errors import UsageError, choices_hint

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_KIND_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def option(
    default: Any,
    help: str,
    *,
    choices: Sequence[str] = (),
    least: float | None = None,
    above: float | None = None,
    most: float | None = None,
    below: float | None = None,
    one_a_flag: bool = False,
    bare: str | None = None,
    most_served: int | None = None,
) -> Any:
    """A field of a `Settings` class: a bool, int, float or str, optional or not, or a tuple of one of them.

    The flag of a tuple takes all the words that follow it. With `one_a_flag` it takes one, so that inputs may follow.
    `bare` is the value of a `--model.*` or `--loader.*` flag that is given with none.
    `most_served` is a lower limit for a request to the server, where the option multiplies the work.
    """
    bounds = {"at least": least, "above": above, "at most": most, "below": below}
    metadata = {"help": help, "choices": choices, "bounds": bounds, "one_a_flag": one_a_flag, "bare": bare}
    return field(default=default, metadata=metadata | {"most_served": most_served})


def file_option(help: str, default: Any = None, one_a_flag: bool = False) -> Any:
    """An option that may name a file, and so is never taken from anyone but the machine's own user."""
    return field(
        default=default, metadata={**option(default, help, one_a_flag=one_a_flag).metadata, "names_a_file": True}
    )


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Converts and checks its fields, whether they come as typed text or as Python values."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            object.__setattr__(self, declared.name, _checked(declared, getattr(self, declared.name)))

    @classmethod
    def names(cls) -> list[str]:
        return [declared.name for declared in fields(cls)]

    @classmethod
    def check_names(cls, given: Iterable[str], prefix: str = "") -> None:
        for name in given:
            if name not in cls.names():
                hint = choices_hint(str(name), cls.names()) if cls.names() else "There are none here."
                raise UsageError(f"There is no option {prefix}{name}. {hint}")

    @classmethod
    def of(cls, values: Mapping[str, Any], prefix: str = "") -> Self:
        """Like the constructor, with a message for an unknown name."""
        cls.check_names(values, prefix)
        return cls(**values)

    @classmethod
    def take(cls, values: dict[str, Any]) -> Self:
        """Build from those of `values` that are this class's, and remove them."""
        return cls(**{name: values.pop(name) for name in cls.names() if name in values})

    def to_dict(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in self.names()}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}


def kind_of(declared: Field[Any]) -> type:
    """The type of a field's value, or of each of its values."""
    return next(iter(get_args(declared.type)), declared.type)  # type: ignore[return-value]


def is_repeated(declared: Field[Any]) -> bool:
    return get_origin(declared.type) is tuple


def _checked(declared: Field[Any], value: Any) -> Any:
    if is_repeated(declared):
        if isinstance(value, Mapping):
            value = [f"{old}={new}" for old, new in value.items()]
        values = value if isinstance(value, list | tuple) else [] if value is None else [value]
        return tuple(_checked_one(declared, each) for each in values)
    if value is None and isinstance(declared.type, UnionType) and NoneType in get_args(declared.type):
        return None
    return _checked_one(declared, value)


def _checked_one(declared: Field[Any], given: Any) -> Any:
    name, kind = declared.name, kind_of(declared)
    value = _converted(given, kind)
    if value is None:
        raise UsageError(f"{name} must be {_KIND_NAMES[kind]}, not {given!r}.")
    if (choices := declared.metadata["choices"]) and value not in choices:
        raise UsageError(f"{name} cannot be {value!r}. {choices_hint(value, choices)}")
    for relation, bound in declared.metadata["bounds"].items():
        if bound is None:
            continue
        holds = {"at least": value >= bound, "above": value > bound, "at most": value <= bound}
        if not holds.get(relation, value < bound):
            raise UsageError(f"{name} must be {relation} {bound}, not {given}.")
    return value


def _converted(value: Any, kind: type) -> Any:
    """`value` as a `kind`, or None where it is not one."""
    if kind is bool:
        return _TRUTH.get(str(value).lower())
    if isinstance(value, bool):
        return None
    if kind is str:
        value = os.fspath(value) if isinstance(value, os.PathLike) else value
        return str(value) if isinstance(value, str | Integral) else None
    if isinstance(value, (str, Integral if kind is int else Real)):
        with suppress(ValueError, OverflowError):
            return kind(value) if math.isfinite(kind(value)) else None
    return None
