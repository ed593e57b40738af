"""A teacher's labels for unlabelled data. They are cached as they are made, so labelling can be interrupted."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.records import Record
from rnnsuite.datamodules.pipeline.memo import Memo
from rnnsuite.datamodules.pipeline.prepared import Taught
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError, UsageError
from rnnsuite.training.teacher import Teacher
from rnnsuite.unlabelled import unlabelled_texts

_RECORDS_AT_ONCE = 256


@dataclass(frozen=True)
class TeacherLabels(Taught):
    teacher: Teacher
    sources: Sequence[Any]
    reading: Reading
    # Whether there is labelled data too, whose columns `--source` may name.
    beside_data: bool

    @property
    def key(self) -> str:
        return self.teacher.key

    def read(self, problems: Problems) -> Iterator[Record]:
        yield from labelled_by(self.teacher, self.unlabelled(problems))

    def unlabelled(self, problems: Problems) -> Iterator[Record]:
        reading = replace(self.reading, source=()) if self.beside_data else self.reading
        for _, place, text in unlabelled_texts(
            self.teacher.model, self.sources, reading, problems, self.reading.source
        ):
            yield from self.teacher.labelling.unlabelled(place, text)


def labelled_by(teacher: Teacher, records: Iterable[Record]) -> Iterator[Record]:
    memo, records = Memo(teacher.key, teacher.labelling.outputs, _RECORDS_AT_ONCE, lambda _: 1), iter(records)
    while some := list(islice(records, _RECORDS_AT_ONCE)):
        for record, found in zip(some, memo.outputs(some), strict=True):
            yield teacher.labelling.labelled(record, found)


def check_teaching(source: TeacherLabels, data: DataModule) -> None:
    """Refuse, before the long work, what would fail after it."""
    teacher, corpus = source.teacher, data.corpus
    if not isinstance(data, teacher.model.app.datamodule_class()):
        raise UsageError(f"The teacher {teacher.title} is a {teacher.model.app.name} model, and this run's app is not.")
    next(source.unlabelled(Problems()), None)
    known = list(dict.fromkeys(corpus.renames.get(label, label) for label in teacher.model.labels))
    given = {label for record in corpus.trainable() + corpus.records("dev") for label in data.labels(record)}
    if unknown := sorted(given.difference(known)):
        raise DataError(
            f"The teacher {teacher.title} never gives {', '.join(map(repr, unknown[:10]))}, which the data has. "
            f"Its labels are {', '.join(map(repr, known[:20]))}. Match the two with --rename OLD=NEW, which applies "
            "to both, or choose a teacher for this task."
        )
