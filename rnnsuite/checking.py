"""What is in the data, and what is wrong with it."""

from collections import Counter
from dataclasses import asdict, dataclass
from statistics import median
from typing import Any

from rnnsuite import apps
from rnnsuite.datamodules.settings import Reading
from rnnsuite.terminal import reporting


@dataclass(frozen=True)
class Check:
    """A problem has a file, a line, a level and a message. One of level `error` stops training."""

    app: str
    splits: dict[str, dict[str, Any]]
    problems: list[dict[str, Any]]

    @property
    def ok(self) -> bool:
        return all(problem["level"] != "error" for problem in self.problems)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@reporting()
def check(app: str, data: Any = None, *, dev: Any = None, **options: Any) -> Check:
    """Read every split as training would. Faults in the data are returned, not raised."""
    from rnnsuite.datamodules.formats.problems import SourceError
    from rnnsuite.datamodules.pipeline.audit import check_overlaps, check_unseen_labels

    record, reading = apps.get(app), Reading.of(options)
    task = record.datamodule_class()(record.example if data is None else data, dev, **reading.to_dict())
    corpus, fatal = task.corpus, []
    splits: dict[str, Any] = {}
    try:
        for name in corpus.names:
            name = "train" if name == "all" else name
            if name not in (*splits, "test"):
                splits[name] = corpus.trainable() if name == "train" else corpus.records(name)
        corpus.check_whole(splits.get("train", []))
    except SourceError as error:
        fatal.append(error.problem)
    if "test" in corpus.names:
        try:
            splits["test"] = corpus.records("test")
            check_unseen_labels(task, splits.get("train", []), "test", splits["test"], corpus.problems)
        except SourceError as error:
            # Training never reads it, and a test file often comes without its labels.
            corpus.problems.warn(error.problem.place, error.problem.message)
    overlaps = check_overlaps(task, splits, corpus.problems)
    summaries = {}
    for name, records in splits.items():
        sizes = corpus.sizes_of(records).tolist() or [0]
        summaries[name] = {
            "examples": len(records),
            "labels": dict(Counter(label for each in records for label in task.labels(each)).most_common()),
            "lengths": {"unit": task.steps_name, "min": min(sizes), "median": median(sizes), "max": max(sizes)},
            **task.summary(records),
            **overlaps[name],
        }
    bad_rows = [row.to_dict() | ({"level": "warning"} if reading.skip_bad else {}) for row in corpus.bad_rows()]
    problems = [*bad_rows, *(problem.to_dict() for problem in fatal + corpus.problems.warnings)]
    return Check(app, summaries, problems)
