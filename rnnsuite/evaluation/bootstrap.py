"""How far a score could move with another sample of the same size."""

from collections.abc import Callable

import numpy as np

_RESAMPLES = 1000


def interval(tallies: np.ndarray, score: Callable[[np.ndarray], float]) -> list[float]:
    """The 95% percentile interval of `score` over resampled rows of `tallies`: (examples, counts)."""
    rng = np.random.default_rng(0)
    # Equal rows are drawn together, which makes a million right-or-wrong answers as quick as two.
    rows, counts = np.unique(tallies, axis=0, return_counts=True)
    scores = [score(rng.multinomial(len(tallies), counts / len(tallies)) @ rows) for _ in range(_RESAMPLES)]
    return np.percentile(scores, [2.5, 97.5]).tolist()


def paired_interval(ours: np.ndarray, theirs: np.ndarray, score: Callable[[np.ndarray], float]) -> list[float]:
    """The same for the difference between two models' scores, where both meet the same resampled examples."""
    counts = ours.shape[1]
    return interval(np.hstack([ours, theirs]), lambda total: score(total[:counts]) - score(total[counts:]))
