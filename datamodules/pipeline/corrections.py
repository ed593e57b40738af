"""`--corrections`: examples that were labelled again, which take the place of the old ones."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.pipeline.task import R, Task
from rnnsuite.datamodules.settings import Reading
from rnnsuite.generics import Generic
from rnnsuite.terminal import count

log = logging.getLogger(__name__)


class Corrections(Generic[R]):
    """Of two for one input, the later counts."""

    def __init__(self, task: Task[R], reading: Reading, problems: Problems) -> None:
        self._task, self._problems = task, problems
        records = chain.from_iterable(self._read(source, reading) for source in reading.corrections)
        self._records = {self._key(record): record for record in records}
        self._unused = dict(self._records)
        if self._records:
            log.info(f"Applying {count(len(self._records), 'correction')}.")

    def applied_to(self, record: R) -> R:
        if not self._records or (key := self._key(record)) not in self._records:
            return record
        self._unused.pop(key, None)
        return self._records[key]

    def warn_of_unused(self) -> None:
        if first := next(iter(self._unused.values()), None):
            self._problems.warn(
                first.place,
                f"No example of train or dev has the {self._task.key_name} of this correction "
                f"({len(self._unused):,} such in all). To add new examples, name their file with --data.",
            )

    def _read(self, source: str, reading: Reading) -> Iterable[R]:
        """An annotation tool's export has columns of its own, and not those of the data."""
        try:
            return [*chain(*self._task.read(source, reading, self._problems).values())]
        except SourceError:
            own = replace(reading, source=(), target=None, sheet=None)
            return chain(*self._task.read(source, own, self._problems).values())

    def _key(self, record: R) -> str:
        # A corrected span may cut a token in two.
        return "".join(self._task.key(record).split())
