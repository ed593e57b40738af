"""What is wrong with the data, gathered so that one run reports all of it."""

import re
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, Literal

from rnnsuite.datamodules.formats.records import Place
from rnnsuite.errors import DataError


@dataclass(frozen=True)
class Problem:
    place: Place
    level: Literal["error", "warning"]
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "file": self.place.file,
            "line": self.place.line,
            "level": self.level,
            "message": self.message,
        }


class SourceError(DataError):
    """A fault of a whole file or folder, which `--skip_bad` cannot pass over."""

    def __init__(self, place: Place, message: str) -> None:
        super().__init__(place, message)
        self.problem = Problem(place, "error", message)

    def __str__(self) -> str:
        return str(self.problem)

    @property
    def cause(self) -> str:
        """The message's first sentence, for a caller that has a remedy of its own."""
        return re.split(r"(?<=\.) (?=[A-Z])", self.problem.message)[0]


class NoRowsError(SourceError):
    """A table that is a header alone."""


@dataclass
class Problems:
    """A message gives the cause and the remedy in whole sentences; the place is put before it."""

    bad_rows: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    def bad_row(self, place: Place, message: str) -> None:
        self.bad_rows.append(Problem(place, "error", message))

    def warn(self, place: Place, message: str) -> None:
        self.warnings.append(Problem(place, "warning", message))

    def row(self, place: Place) -> AbstractContextManager[None]:
        """Note a `DataError` in the block as a bad row, and go on after the block."""
        return _Row(self, place)


@dataclass(slots=True)
class _Row:
    """A class, since `contextmanager` would take longer than most rows' checks."""

    problems: Problems
    place: Place

    def __enter__(self) -> None: ...

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if is_bad := isinstance(error, DataError) and not isinstance(error, SourceError):
            self.problems.bad_row(self.place, str(error))
        return is_bad
