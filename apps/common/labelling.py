"""What `distill` and `review` need of an app: a model's probabilities for a record, and what to make of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from rnnsuite.apps.common.predictor import M
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.pipeline.batches import Example
from rnnsuite.datamodules.pipeline.task import R
from rnnsuite.generics import Generic

if TYPE_CHECKING:
    from rnnsuite.checkpoints.transformer import Transformer


class Labelling(ABC, Generic[R, M]):
    """The parameters are the app's record and its predictor. The last axis of `probs` runs over labels or tags."""

    # `review` trains a model for each fold, and for no longer than it takes to tell a wrong label.
    review_epochs: ClassVar[int]

    def __init__(self, model: M) -> None:
        self.model = model

    @classmethod
    def hub_teacher(cls, found: "Transformer") -> M | None:
        """A model from the Hub as one of this app's predictors, if it does the app's task."""
        return None

    @abstractmethod
    def unlabelled(self, place: Place, text: str) -> Iterator[R]:
        """A raw text as records without labels. An empty one gives none."""

    @abstractmethod
    def outputs(self, records: Sequence[R]) -> Sequence[Example]:
        """For each record its `probabilities`, and any other arrays that `labelled` needs."""

    @abstractmethod
    def labelled(self, record: R, outputs: Example) -> R:
        """The record with the model's probabilities, and with the model's labels in place of its own."""

    @abstractmethod
    def as_prediction(self, record: R) -> Any:
        """A record's labels, as the app's scorer takes a model's."""

    @abstractmethod
    def doubt(self, record: R, probs: np.ndarray) -> float:
        """From 0 to 1: how strongly the probabilities speak against the record's labels."""

    def uncertainty(self, probs: np.ndarray) -> float:
        """From 0 to 1: how close the closest decision is."""
        second, first = np.moveaxis(np.sort(probs)[..., -2:], -1, 0)
        return float(1 - (first - second).min())
