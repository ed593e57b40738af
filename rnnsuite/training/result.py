"""What a finished run gives back."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Run:
    """`metrics` are the dev scores of `checkpoint`; `before` are the base's on the same data, after fine-tuning.

    With `refit`, they are those of the model that was trained without dev. After `distill`, `comparison` holds the
    `score`, `bytes` and `inputs_per_second` of the `teacher` and of the `student`, and their `agreement`.
    """

    app: str
    folder: Path
    checkpoint: Path
    metrics: dict[str, float]
    before: dict[str, float] | None
    epochs: int
    seconds: float
    samples: list[dict[str, str]]
    remarks: list[str]
    comparison: dict[str, Any] | None = None

    def to_dict(self) -> dict[str, Any]:
        return {name: str(value) if isinstance(value, Path) else value for name, value in vars(self).items()}

    def __fspath__(self) -> str:
        """A run stands for its folder, so `rnnsuite.load(run)` works."""
        return str(self.folder)
