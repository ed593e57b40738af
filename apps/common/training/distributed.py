"""What differs among the processes of a run, saved for all of them and given back to each."""

from collections.abc import Sequence
from typing import Any, TypeVar

from torch import distributed

T = TypeVar("T")


def all_gather(value: T) -> list[T]:
    """Each process's value, by rank. Every process must call this."""
    if not distributed.is_available() or not distributed.is_initialized():
        return [value]
    values: list[Any] = [None] * distributed.get_world_size()
    distributed.all_gather_object(values, value)
    return values


def for_rank(values: Sequence[T], rank: int) -> T:
    """A run may be resumed with more processes than it had."""
    return values[rank % len(values)]
