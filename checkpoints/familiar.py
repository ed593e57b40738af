"""When a shipped model says that an input is unlike what it knows. `recipes/pretrained/familiar.py` sets this."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from rnnsuite.checkpoints.header import Header
from rnnsuite.checkpoints.places import SHIPPED

FILE = SHIPPED / "familiar.json"


class Familiar(NamedTuple):
    """An input is unfamiliar where its predictor's `signs`, by these `weights`, add up to more than the `threshold`."""

    model: str
    notice: str
    weights: list[float]
    threshold: float

    def excludes(self, signs: Sequence[float]) -> bool:
        return bool(signs) and sum(a * b for a, b in zip(self.weights, signs, strict=True)) > self.threshold


def key_of(header: Header) -> str:
    """It is the same in a copy or an export. A fine-tuned model has none, since it knows other things."""
    return str(header.origin[-1].get("data_hash", "")) if header.card and header.origin else ""


def familiar_to(header: Header) -> Familiar | None:
    found = json.loads(FILE.read_bytes()).get(key) if (key := key_of(header)) else None
    return found and Familiar(**found)
