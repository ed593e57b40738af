"""What `--min_score` trades: how many answers are left, and how many of those are right."""

from collections.abc import Sequence

_MIN_SCORES = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)


def coverage(answers: Sequence[tuple[float, bool]]) -> list[dict[str, float]]:
    """A row for each threshold that leaves any. `share` and `precision` are in percent."""
    kept = {least: [right for score, right in answers if score >= least] for least in _MIN_SCORES}
    return [
        {
            "min_score": least,
            "answered": len(rights),
            "share": 100 * len(rights) / len(answers),
            "precision": 100 * sum(rights) / len(rights),
        }
        for least, rights in kept.items()
        if rights
    ]
