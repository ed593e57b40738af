"""All that a datamodule is told by the model that it serves."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from rnnsuite.datamodules.codecs import C
from rnnsuite.datamodules.pipeline.holdout import TrainingSet
from rnnsuite.datamodules.pipeline.memo import Memo, Outputs
from rnnsuite.datamodules.pipeline.task import R
from rnnsuite.generics import Generic, TypeVar
from rnnsuite.settings import Settings

T = TypeVar("T")


class Teacher(Protocol[R]):
    """The stage between reading and encoding. Scores are still taken against the data's own labels."""

    def label(self, records: Sequence[R]) -> Sequence[R]:
        """The same records in the same order, with the teacher's labels added."""


@dataclass(frozen=True)
class FrozenEncoder:
    """A batch of inputs to their features, which are cached. `key` tells it from other encoders."""

    function: Callable[[Any], Iterable[np.ndarray]] = field(compare=False)
    key: str

    def features(
        self, inputs: Iterable[T], at_once: int, size: Callable[[T], int], prepare: Callable[[list[T]], object] = list
    ) -> Outputs:
        """Each input's `features`. `prepare` makes the function's batch of those that are not cached yet."""

        def compute(batch: list[T]) -> Iterable[dict[str, np.ndarray]]:
            return ({"features": np.ascontiguousarray(each)} for each in self.function(prepare(batch)))

        return Memo(self.key, compute, at_once, size).outputs(inputs)


@dataclass(frozen=True, kw_only=True)
class Binding(Generic[R, C]):
    """A model binds twice when it meets new training data: without `codecs` to fit them, and then with them."""

    # The network's settings, of which some decide how codecs are fitted.
    config: Settings | None = None
    teacher: Teacher[R] | None = None
    codecs: C | None = None
    encoder: FrozenEncoder | None = None
    # What the model has learned from, where that may be other data than this.
    trained_on: TrainingSet | None = None
    # Whether this is the data that the model is fitted to.
    fitted: bool = False
