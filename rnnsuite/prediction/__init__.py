"""Predicting from files, folders and pipes into files, in constant memory."""

from collections.abc import Iterator
from itertools import tee
from typing import Any

from rnnsuite.apps.common.inputs import Inputs, Item
from rnnsuite.apps.common.predictor import Predictor, Result
from rnnsuite.errors import DataError

Answer = tuple[Item, Result | DataError]


def answers(model: Predictor, inputs: Inputs, options: Any) -> Iterator[Answer]:
    """Each input with its result, or with why it has none."""
    items, ahead = tee(inputs.items)
    for result, item in zip(model.results((item.value for item in ahead), options), items, strict=True):
        if isinstance(result, DataError):
            yield item, DataError(f"{item.place}: {result}") if item.place else result
        else:
            yield from ((item, part) for part in result.split())
