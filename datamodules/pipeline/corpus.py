"""All of a user's sources as checked splits of records."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import chain
from operator import add
from typing import Any, Generic

import numpy as np

from rnnsuite.datamodules.formats.problems import Problem, Problems, SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.sources import is_in_memory
from rnnsuite.datamodules.formats.tables import read_table
from rnnsuite.datamodules.pipeline.audit import check_relabelled, check_spellings, check_unseen_labels
from rnnsuite.datamodules.pipeline.corrections import Corrections
from rnnsuite.datamodules.pipeline.holdout import FEWEST_GROUPS, MOST_HELD_OUT, distinct, fingerprints, hold_out
from rnnsuite.datamodules.pipeline.prepared import Prepared, Taught
from rnnsuite.datamodules.pipeline.store import Records, Store
from rnnsuite.datamodules.pipeline.task import R, Task
from rnnsuite.datamodules.settings import Reading, as_sources
from rnnsuite.datamodules.unicode import normalised
from rnnsuite.errors import DataError, Error, UsageError, choices_hint
from rnnsuite.terminal import count, track

log = logging.getLogger(__name__)
_PROBLEMS_SHOWN = 5


class Corpus(Generic[R]):
    """Reads a split when it is first asked for. A source with no named splits is `all`."""

    def __init__(self, task: Task[R], data: list[Any], dev: list[Any], reading: Reading) -> None:
        self.task, self.data, self.dev, self.reading = task, data, dev, reading
        self.problems = Problems()
        self._store: Store[R] = Store(spills=not task.records_share_data)
        self._read: dict[str, Records[R]] = {}
        self._fingerprints = np.zeros(0, np.int64)
        self._labels_seen: set[str] = set()
        self.renames = _renames(reading.rename)

    def __getstate__(self) -> tuple[Any, ...]:
        """Open files cannot go to a spawned process, which reads what it still needs anew."""
        return self.task, self.data, self.dev, self.reading

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        Corpus.__init__(self, *state)

    @cached_property
    def _streams(self) -> dict[str, list[Iterator[R]]]:
        if not self.data:
            raise UsageError("There is no data. Name a file or folder with --data.")
        streams = defaultdict(list)
        for source in self.data:
            for split, records in self._splits_of(source).items():
                streams[split].append(records)
        if self.dev:
            streams["dev"] = []
        for source in self.dev:
            found = self._splits_of(source)
            streams["dev"].append(next(found[name] for name in ("dev", "all", "test", "train") if name in found))
        return dict(streams)

    @cached_property
    def _corrections(self) -> Corrections[R]:
        return Corrections(self.task, self.reading, self.problems)

    def _splits_of(self, source: object) -> Mapping[str, Iterator[R]]:
        if isinstance(source, Prepared):
            return {"all": iter(source.records)}
        if isinstance(source, Taught):
            return {"taught": source.read(self.problems)}
        return self.task.read(source, self.reading, self.problems)

    @property
    def taught(self) -> str:
        """The key of the teacher whose labels are among the data, if there is one."""
        return "".join(source.key for source in self.data if isinstance(source, Taught))

    @property
    def _is_prepared(self) -> bool:
        return any(isinstance(source, Prepared) for source in self.data)

    def inherit(self, remembered: Mapping[str, Any]) -> None:
        """Take over the reading options that a model was trained with, where none are given and they fit."""
        if self._is_prepared:
            return
        wanted = {name: value for name, value in remembered.items() if not getattr(self.reading, name)}
        columns = {name: wanted.pop(name) for name in sorted(wanted.keys() & {"source", "target"})}
        if columns and not self.reading.source and not self.reading.target and self._fit(columns):
            wanted = columns | wanted
        if wanted:
            self.reading = replace(self.reading, **wanted)
            self.renames = _renames(self.reading.rename)
            flags = (
                f"--{name}" + f" {each}" * (each is not True) for name in wanted for each in as_sources(wanted[name])
            )
            log.info(f"Reading with {' '.join(flags)}, as the model was trained.")

    def _fit(self, columns: Mapping[str, Any]) -> bool:
        reading = replace(self.reading, **columns)
        numbered = any(name.isdigit() for name in [*reading.source, reading.target or ""])
        try:
            for source in self.data:
                first = next(next(iter(self.task.read(source, reading, Problems()).values())))
                # Where a file names its columns, another file's numbers say nothing about them.
                if numbered and (is_in_memory(source) or read_table(first.place.file, self.reading, Problems()).headed):
                    return False
        except (Error, StopIteration):
            return False
        return True

    @property
    def names(self) -> list[str]:
        return [name for name in ("train", "all", "dev", "test") if name in self._streams]

    @property
    def place(self) -> Place:
        return Place(", ".join("the data" if is_in_memory(source) else str(source) for source in self.data))

    def records(self, split: str) -> Records[R]:
        """A split's readable records. What is wrong with the others goes to `problems`."""
        if split not in self._read:
            first = len(self._store.sizes)
            self._read[split] = Records(self._store, np.arange(0))  # what is left of it if the file has a fault
            for record in track(chain(*self._streams.get(split, [])), "Labelling" if split == "taught" else "Reading"):
                record = self._corrections.applied_to(record)
                if self.renames and (split == "taught" or not self._is_prepared):
                    self._labels_seen.update(self.task.labels(record))
                    record = self.task.renamed(record, self.renames)
                with self.problems.row(record.place):
                    self._store.add(record, self.task.size(record))
            self._read[split] = Records(self._store, np.arange(first, len(self._store.sizes)))
        return self._read[split]

    def sizes_of(self, records: Sequence[R]) -> np.ndarray:
        return records.sizes if isinstance(records, Records) else np.array([self.task.size(each) for each in records])

    def fingerprints_of(self, records: Sequence[R], seed: int = 0) -> np.ndarray:
        """Of the records' keys. Those of the corpus's own records are worked out once."""
        if seed or not isinstance(records, Records) or records.store is not self._store:
            return fingerprints(map(self.task.key, records), seed)
        unread = len(self._store.sizes) - len(self._fingerprints)
        known = self._fingerprints = np.pad(self._fingerprints, (0, unread), constant_values=-1)
        new = records[known[records.numbers] < 0]
        known[new.numbers] = fingerprints(map(self.task.key, new))
        return known[records.numbers]

    def trainable(self) -> Records[R]:
        """The records to learn from."""
        return self._usable(self.records("train") + self.records("all"))

    def joined(self, train: Sequence[R], dev: Sequence[R]) -> Sequence[R]:
        """The two splits of `for_training` as one, without the dev records that can only be scored."""
        assert isinstance(train, Records) and isinstance(dev, Records)
        usable = self._usable(dev[~np.isin(dev.numbers, train.numbers)])
        self.problems.bad_rows.clear()
        return train + usable

    def _usable(self, records: Records[R]) -> Records[R]:
        usable = np.zeros(len(records), bool)
        for index, (record, size) in enumerate(zip(records, map(int, records.sizes), strict=True)):
            with self.problems.row(record.place):
                self.task.check_trainable(record, size)
                usable[index] = True
        return records[usable]

    def bad_rows(self) -> list[Problem]:
        return sorted(self.problems.bad_rows, key=lambda problem: (problem.place.file, problem.place.line or 0))

    def check_whole(self, train: Sequence[R]) -> None:
        if not self._streams.keys() & {"train", "all", "taught"}:
            found = " and ".join(self.names)
            raise SourceError(self.place, f"It has {found} data but no train. Add that, or name a file itself.")
        if not train:
            raise SourceError(self.place, "There are no examples to train on. Add some.")
        labelled = ((record.place, self.task.labels(record)) for record in chain(train, self.records("dev")))
        for old in sorted(self.renames.keys() - self._labels_seen):
            known = ", ".join(repr(label[:40]) for label in sorted(self._labels_seen)[:20])
            self.problems.warn(self.place, f"--rename: no example has the label {old!r}. The labels are {known}.")
        self._corrections.warn_of_unused()
        try:
            self.task.check_whole(train, self.problems)
        except SourceError as error:
            if self.names:
                raise
            raise DataError(f"The teacher's labels are too alike. {error.cause} Add more varied texts.") from error
        check_spellings(labelled, self.problems)
        if len(self._streams.get("train", []) + self._streams.get("all", [])) > 1:
            check_relabelled(self.task, train, self.problems)
        check_unseen_labels(self.task, train, "dev", self.records("dev"), self.problems)

    def for_training(self, dev_fraction: float, seed: int) -> dict[str, Sequence[R]]:
        train, dev = self.trainable(), self.records("dev")
        self.stop_at_bad_rows()
        if "taught" in self._streams:
            if train and not dev:
                train, dev = self._hold_out(train, dev_fraction, seed)
            train += self._taught_beside(train + dev)
        self.check_whole(train)
        self._say_warnings()
        if not dev:
            train, dev = self._hold_out(train, dev_fraction, seed)
        return {"train": train, "dev": dev}

    def for_scoring(self, split: str | None) -> tuple[str, Records[R]]:
        """The named split; by default a file whole, or a folder's test, dev or train, whichever comes first."""
        if split is None:
            wanted = [name for name in reversed(self.names) if name != "all"][:1]
            wanted += ["all"] if "all" in self.names else []
        elif split in self.names or self.names == ["all"]:
            wanted = [split if split in self.names else "all"]
        else:
            raise UsageError(f"{self.place} has no {split} split. {choices_hint(split, self.names)}")
        records = reduce(add, map(self.records, wanted))
        self.stop_at_bad_rows()
        self._say_warnings()
        if not records:
            raise SourceError(self.place, "There are no examples to score. Add some.")
        return wanted[0], records

    def _taught_beside(self, labelled: Records[R]) -> Records[R]:
        """The teacher's records, each input once, and none that has a true label."""
        taught = self._usable(self.records("taught"))
        self.stop_at_bad_rows()
        keys, first = np.unique(self.fingerprints_of(taught), return_index=True)
        return taught[np.sort(first[~np.isin(keys, self.fingerprints_of(labelled))])]

    def _hold_out(self, records: Records[R], fraction: float, seed: int) -> tuple[Records[R], Records[R]]:
        task = self.task
        if task.runs_on(records) and len(records) > 1:
            last = max(1, min(MOST_HELD_OUT, round(fraction * len(records)), len(records) - 1))
            held_out, total = task.count(records[-last:]), task.count(records)
            log.info(f"No dev data: holding out the last {held_out:,} of {total:,} examples.")
            return records[:-last], records[-last:]
        if type(task).group is not Task.group and any(map(task.group, records)):
            groups = fingerprints((task.group(record) or task.key(record) for record in records), seed)
            by = f"by {task.group_name or task.key_name}"
        else:
            groups, by = self.fingerprints_of(records, seed), f"by {task.key_name}"
        number = len(distinct(groups))
        held = hold_out(groups, map(task.labels, records), fraction) if number >= FEWEST_GROUPS else set()
        if not held:
            by = f"as single rows, since they fall into only {count(number, 'group')} {by}"
            held = hold_out(fingerprints(map(str, range(len(records))), seed), map(task.labels, records), fraction)
        if not held:
            log.warning("There are too few examples to hold any out, so the dev score is on the training data.")
            return records, records
        log.info(f"No dev data: holding out {len(held):,} of {len(records):,} examples, {by}.")
        is_held = np.isin(np.arange(len(records)), list(held))
        return records[~is_held], records[is_held]

    def stop_at_bad_rows(self) -> None:
        bad = self.bad_rows()
        self.problems.bad_rows.clear()
        if bad and not self.reading.skip_bad:
            raise DataError(
                f"{_listed(bad)}\n{count(len(bad), 'bad row')} in all. "
                f"Mend {'it' if len(bad) == 1 else 'them'}, or pass --skip_bad to go on without."
            )
        if bad:
            log.warning(f"Skipped {count(len(bad), 'bad row')}:\n{_listed(bad)}")

    def _say_warnings(self) -> None:
        for warning in self.problems.warnings[:_PROBLEMS_SHOWN]:
            log.warning(warning)
        if len(self.problems.warnings) > _PROBLEMS_SHOWN:
            log.warning(f"{len(self.problems.warnings):,} warnings in all. `rnnsuite check` lists them.")
        self.problems.warnings.clear()


def _listed(problems: Sequence[Problem]) -> str:
    return "\n".join(map(str, problems[:_PROBLEMS_SHOWN]))


def _renames(pairs: Sequence[str]) -> dict[str, str]:
    names = {}
    for pair in pairs:
        old, _, new = (part.strip() for part in normalised("NFC", pair).rpartition("="))
        if not old or not new:
            raise UsageError(f"--rename takes OLD=NEW, such as 1=positive, not {pair!r}.")
        names[old] = new
    return names
