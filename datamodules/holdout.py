"""Choosing dev examples from the training data, when the user gave none."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence

MOST_HELD_OUT = 2000
FEWEST_GROUPS = 10


def fingerprint(key: str, seed: int = 0) -> int:
    """A number below 2**63 that is the same on every machine and in every process."""
    digest = hashlib.blake2b(f"{seed} {key}".encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest) >> 1


def hold_out(groups: Sequence[str], labels: Sequence[Sequence[str]], fraction: float, seed: int) -> set[int]:
    """The indices to hold out: whole groups, but not one that is far too large or has a label's last examples."""
    members = defaultdict(list)
    for index, group in enumerate(groups):
        members[group].append(index)
    wanted = max(1, min(MOST_HELD_OUT, round(fraction * len(groups))))
    total = Counter(label for each in labels for label in set(each))
    left = total.copy()
    held: set[int] = set()

    def take(indices: list[int]) -> None:
        leaving = Counter(label for index in indices for label in set(labels[index]))
        fits = len(held) + len(indices) <= min(MOST_HELD_OUT, 2.5 * wanted, len(groups) - 1)
        if fits and all(left[name] > n for name, n in leaving.items()):
            held.update(indices)
            left.subtract(leaving)

    shuffled = [members[group] for group in sorted(members, key=lambda group: fingerprint(group, seed))]
    # Rare labels go first: by chance alone they would often be missing from dev.
    for indices in shuffled:
        names = {label for index in indices for label in labels[index]}
        if len(held) < wanted and any(left[name] == total[name] >= 5 for name in names):
            take(indices)
    for indices in shuffled:
        if len(held) < wanted and indices[0] not in held:
            take(indices)
    return held
