"""Sources whose records do not come from an app's reader."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.pipeline.task import R
from rnnsuite.generics import Generic


@dataclass(frozen=True)
class Prepared(Generic[R]):
    """Records that were read and renamed before, such as a fold of other data."""

    records: Sequence[R]


class Taught(ABC, Generic[R]):
    """Unlabelled data with a teacher's labels. Only training learns from it, unless there is no other data for dev."""

    @property
    @abstractmethod
    def key(self) -> str:
        """What tells the teacher from others."""

    @abstractmethod
    def read(self, problems: Problems) -> Iterator[R]: ...
