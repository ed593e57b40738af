"""What reading, checking and splitting need to know about one kind of record."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.records import Record
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError, UsageError
from rnnsuite.generics import Generic, TypeVar

R = TypeVar("R", bound=Record, default=Any)
MOST_STEPS = 20_000


class Task(ABC, Generic[R]):
    steps_name: ClassVar[str] = "tokens"
    key_name: ClassVar[str] = "text"
    group_name: ClassVar[str] = ""
    # Whether records point into something large that they share, and so cannot wait on disk one by one.
    records_share_data: ClassVar[bool] = False

    @abstractmethod
    def read(self, source: object, reading: Reading, problems: Problems) -> Mapping[str, Iterator[R]]:
        """A reader from `formats`."""

    @abstractmethod
    def size(self, record: R) -> int:
        """A record's length in steps. Raises DataError where its recording or picture cannot be decoded."""

    @abstractmethod
    def key(self, record: R) -> str:
        """What two records share if they have the same input."""

    def group(self, record: R) -> str | None:
        """Who made a record, where known. One speaker's or writer's records are held out together."""
        return None

    def runs_on(self, records: Sequence[R]) -> bool:
        """Whether the records follow one another, as running text does. Their end is then what is held out."""
        return False

    def count(self, records: Sequence[R]) -> int:
        """How many examples the records are worth."""
        return len(records)

    def labels(self, record: R) -> Sequence[str]:
        return ()

    def renamed(self, record: R, names: Mapping[str, str]) -> R:
        raise UsageError("--rename renames labels, and this app has none. Leave it out.")

    def check_trainable(self, record: R, size: int) -> None:
        """Raise DataError for a record that can be scored but not learned from."""
        if size > MOST_STEPS:
            raise DataError(
                f"This example has {size:,} {self.steps_name}, and the limit for training is {MOST_STEPS:,}. "
                "Split it into shorter ones."
            )

    def summary(self, records: Sequence[R]) -> dict[str, Any]:
        """What `check` says of a split, beside what it says for every app."""
        return {}

    def check_whole(self, records: Sequence[R], problems: Problems) -> None:
        """Look for faults that show only over all the training records. Raises SourceError, or warns."""
