"""Choosing among examples: dev where the user gave none, a sample, and a few to know the training data by."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np

T = TypeVar("T")
MOST_HELD_OUT = 2000
FEWEST_GROUPS = 10
# Of more examples, only these many are chosen from, so that memory stays flat.
_CANDIDATES = 100_000
# Enough to count the pairs of words, or to fit a tokeniser, whose tables would otherwise grow with the data.
_SAMPLE = 200_000
# Real corpora repeat a few short inputs across their splits, which is no reason to warn.
_SEEN_SHARE_TO_WARN = 0.2


def fingerprint(key: str, seed: int = 0) -> int:
    """A number below 2**63 that is the same on every machine and in every process."""
    digest = hashlib.blake2b(f"{seed} {key}".encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest) >> 1


def fingerprints(keys: Iterable[str], seed: int = 0) -> np.ndarray:
    return np.fromiter((fingerprint(key, seed) for key in keys), np.int64)


def distinct(keys: np.ndarray) -> np.ndarray:
    """Fingerprints in order, each once. By sorting, which for so many values is far quicker than `np.unique`."""
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) != 0]


def sample_of(records: Sequence[T], most: int | None = None) -> Sequence[T]:
    """All the records, or of very many an even spread."""
    return records[:: max(1, math.ceil(len(records) / (most or _SAMPLE)))]


def hold_out(groups: np.ndarray, labelled: Iterable[Sequence[str]], fraction: float) -> set[int]:
    """The indices to hold out: whole groups, but not one that is far too large or has a label's last examples.

    `groups` are seeded fingerprints, whose order is the order of chance.
    """
    limit = np.partition(groups, _CANDIDATES)[_CANDIDATES] if len(groups) > _CANDIDATES else math.inf
    members, labels = defaultdict(list), {}
    total: Counter[str] = Counter()
    for index, (group, own) in enumerate(zip(groups, labelled, strict=True)):
        total.update(set(own))
        if group < limit:
            members[group].append(index)
            labels[index] = own
    wanted = max(1, min(MOST_HELD_OUT, round(fraction * len(groups))))
    left = total.copy()
    held: set[int] = set()

    def take(indices: list[int]) -> None:
        leaving = Counter(label for index in indices for label in set(labels[index]))
        fits = len(held) + len(indices) <= min(MOST_HELD_OUT, 2.5 * wanted, len(groups) - 1)
        if fits and all(left[name] > n for name, n in leaving.items()):
            held.update(indices)
            left.subtract(leaving)

    shuffled = [members[group] for group in sorted(members)]
    # Rare labels go first: by chance alone they would often be missing from dev.
    for indices in shuffled:
        names = {label for index in indices for label in labels[index]}
        if len(held) < wanted and any(left[name] == total[name] >= 5 for name in names):
            take(indices)
    for indices in shuffled:
        if len(held) < wanted and indices[0] not in held:
            take(indices)
    return held


def assign_folds(groups: np.ndarray, labelled: Iterable[Sequence[str]], folds: int) -> np.ndarray:
    """Each example's fold. A group stays together, and each label is dealt out evenly. `groups` are fingerprints."""
    first_labels = np.array([min(labels, default="") for labels in labelled], object)
    _, first, numbers = np.unique(groups, return_index=True, return_inverse=True)
    dealt = np.empty(len(first), np.int64)
    dealt[np.argsort(first_labels[first], kind="stable")] = np.arange(len(first)) % folds
    return dealt[numbers]


@dataclass(frozen=True)
class TrainingSet:
    """What a model remembers of its training data: its size, its hash, and the smallest of its fingerprints."""

    examples: int
    data_hash: str
    fingerprints: Sequence[int]

    @classmethod
    def of(cls, origin: Sequence[Mapping[str, Any]], fingerprints: Sequence[int]) -> Self:
        """From the two fields of a checkpoint's header."""
        return cls(origin[-1]["examples"], origin[-1].get("data_hash", ""), fingerprints)

    def is_within(self, keys: np.ndarray) -> bool:
        """Whether the examples with these fingerprints include all of it."""
        return (
            len(keys) >= self.examples and len(self.fingerprints) > 0 and bool(np.isin(self.fingerprints, keys).all())
        )

    def overlap_notes(self, keys: np.ndarray) -> list[str]:
        """A note where many of the examples with these fingerprints are in it."""
        if len(self.fingerprints) < self.examples:
            # Only the smallest were kept, so only those below them can be looked up.
            keys = keys[keys <= max(self.fingerprints, default=-1)]
        share = np.isin(keys, self.fingerprints).sum() / max(1, len(keys))
        if share < _SEEN_SHARE_TO_WARN:
            return []
        return [f"The model was trained on about {share:.0%} of these inputs, so the score may flatter it."]
