"""Faults that no single row shows: labels spelled two ways, duplicates, and leaks between splits."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.text import loose_key
from rnnsuite.datamodules.pipeline.holdout import fingerprints
from rnnsuite.datamodules.pipeline.task import R, Task
from rnnsuite.terminal import as_flag, count


def check_spellings(labelled: Iterable[tuple[Place, Sequence[str]]], problems: Problems | None = None) -> None:
    """Stop at labels that differ only in case, in a closing full stop, or as 1 and 1.0 do. Warn of 1 and 01."""
    counts: Counter[str] = Counter()
    first: dict[str, Place] = {}
    for place, labels in labelled:
        for label in labels:
            counts[label] += 1
            first.setdefault(label, place)
    usual: dict[str, str] = {}
    twins = {}
    for label, _ in counts.most_common():
        if (twin := usual.setdefault(loose_key(label), label)) != label:
            twins[label] = twin
    for label, twin in twins.items():
        flags = " ".join(as_flag("rename", f"{old}={new}") for old, new in twins.items())
        how = (
            "are one number, spelled in two ways"
            if label[-1].isdigit() and label.lower() != twin.lower()
            else "differ only in case or a full stop"
        )
        raise SourceError(
            first[label],
            f"The labels {label!r} and {twin!r} {how}. To make them one, add {flags}; to keep them apart, rename one.",
        )
    for label in counts:
        if problems and label.isdecimal() and label != (twin := label.lstrip("0") or "0") and twin in counts:
            flag = as_flag("rename", f"{label}={twin}")
            problems.warn(first[label], f"The labels {label!r} and {twin!r} stay apart. To make them one, add {flag}")


def check_unseen_labels(
    task: Task[R], train: Sequence[R], split: str, records: Sequence[R], problems: Problems
) -> None:
    if not records:
        return
    known = {label for record in train for label in task.labels(record)}
    first = {label: record.place for record in reversed(records) for label in task.labels(record)}
    for label in sorted(first.keys() - known) if known else ():
        problems.warn(
            first[label], f"{split} has the label {label!r}, which train lacks. Add examples, or --rename it."
        )


def check_relabelled(task: Task[R], records: Sequence[R], problems: Problems) -> None:
    """Warn where a later file gives an input other labels than an earlier one, as a corrected export does."""
    _, first, same = np.unique(fingerprints(map(task.key, records)), return_index=True, return_inverse=True)
    for index in np.flatnonzero(first[same] != np.arange(len(records))).tolist():
        old, new = records[int(first[same[index]])], records[index]
        if old.place.file != new.place.file and sorted(task.labels(old)) != sorted(task.labels(new)):
            problems.warn(
                new.place,
                f"{old.place} has the same {task.key_name} with other labels, and both are learned. "
                f"If this file corrects that one, give it as --corrections in place of --data.",
            )
            return


def check_overlaps(task: Task[R], splits: Mapping[str, Sequence[R]], problems: Problems) -> dict[str, dict[str, int]]:
    """Warn of inputs that stand twice in a split, or in two splits. Returns the counts for each split."""
    firsts: dict[str, dict[int, int]] = {}
    found = {}
    for split, records in splits.items():
        keys = fingerprints(map(task.key, records)).tolist()
        first = firsts[split] = {key: index for index, key in reversed(list(enumerate(keys)))}
        repeats = [(index, first[key]) for index, key in enumerate(keys) if first[key] != index]
        found[split] = {"duplicates": len(repeats)}
        if repeats:
            labels = fingerprints(ascii(sorted(set(task.labels(record)))) for record in records)
            clashes = sum(labels[one] != labels[other] for one, other in repeats)
            problems.warn(
                records[repeats[0][0]].place,
                f"{split} has {count(len(repeats), 'duplicate')} of an earlier {task.key_name}"
                + (f", {clashes:,} with other labels" if clashes else "")
                + f"; this one repeats {records[repeats[0][1]].place}. Remove them unless they are meant.",
            )
        for earlier in list(firsts)[:-1]:
            leaks = [(index, firsts[earlier][key]) for index, key in enumerate(keys) if key in firsts[earlier]]
            found[split][f"also_in_{earlier}"] = len(leaks)
            if leaks:
                problems.warn(
                    records[leaks[0][0]].place,
                    f"Leak: {len(leaks):,} of {len(records):,} {split} examples have a {task.key_name} that is "
                    f"also in {earlier}; this one overlaps {splits[earlier][leaks[0][1]].place}. "
                    f"The {split} score may flatter the model. Remove them from one of the two.",
                )
    return found
