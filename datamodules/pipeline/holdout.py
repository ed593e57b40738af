"""Choosing dev examples from the training data, when the user gave none."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

MOST_HELD_OUT = 2000
FEWEST_GROUPS = 10
# Of more examples, only these many are chosen from, so that memory stays flat.
_CANDIDATES = 100_000


def fingerprint(key: str, seed: int = 0) -> int:
    """A number below 2**63 that is the same on every machine and in every process."""
    digest = hashlib.blake2b(f"{seed} {key}".encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest) >> 1


def fingerprints(keys: Iterable[str], seed: int = 0) -> np.ndarray:
    return np.fromiter((fingerprint(key, seed) for key in keys), np.int64)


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
