"""What makes weights a whole model, in a checkpoint or beside an export. Importing it imports no torch."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from rnnsuite.errors import CheckpointError

FORMAT = 1
KEY = "rnnsuite"


@dataclass
class Header:
    app: str
    config: dict[str, Any]
    codecs: dict[str, dict[str, Any]]
    scores: dict[str, float] = field(default_factory=dict)
    # One entry for each run that shaped these weights, oldest first.
    origin: list[dict[str, Any]] = field(default_factory=list)
    # The smallest fingerprints of the training inputs: a sample by which `evaluate` knows them again.
    fingerprints: list[int] = field(default_factory=list)
    # What a shipped model says of itself: its data and their terms, its score, and its limits.
    card: dict[str, Any] = field(default_factory=dict)
    format: int = FORMAT

    @property
    def refitted(self) -> bool:
        """Whether these weights have learned from their run's dev data too."""
        return bool(self.origin and self.origin[-1].get("refit"))

    def store_in(self, checkpoint: dict[str, Any]) -> None:
        checkpoint[KEY] = asdict(self)

    @classmethod
    def of(cls, checkpoint: dict[str, Any]) -> "Header":
        return cls(**checkpoint[KEY])


def check_header(checkpoint: Any, path: Path) -> None:
    header = checkpoint.get(KEY) if isinstance(checkpoint, dict) else None
    if not isinstance(header, dict) or not isinstance(header.get("format"), int):
        raise foreign(path)
    if header["format"] > FORMAT:
        raise CheckpointError(
            f"{path} was saved by a newer rnnsuite: it has format {header['format']}, "
            f"and this version reads up to {FORMAT}. Upgrade rnnsuite."
        )
    try:
        Header.of(checkpoint)
    except TypeError as error:
        raise damaged(path) from error


def damaged(path: Path) -> CheckpointError:
    return CheckpointError(f"{path} is cut off or damaged. Copy or download it again.")


def foreign(path: Path) -> CheckpointError:
    return CheckpointError(f"{path} is not an rnnsuite checkpoint. Name a run folder, or the model.ckpt in one.")
