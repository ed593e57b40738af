"""The classes that a classifier of texts, trees or graphs learns."""

from collections import Counter

from rnnsuite.datamodules.codecs.vocabulary import Labels
from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.errors import DataError


def require_classes(counts: Counter[str], place: Place) -> None:
    if len(counts) < 2:
        found = f"Every example has the label {next(iter(counts))!r}" if counts else "No example has a label"
        raise SourceError(
            Place(place.file),
            f"{found}, and one class only leaves nothing to learn. "
            "Add a few examples of each other label, also of those that --keep_labels is to keep, "
            "or name the right column with --target.",
        )


def fit_classes(counts: Counter[str], kept: Labels | None, multi_label: bool = False) -> Labels:
    """`kept` are the base's labels, where fine-tuning is to keep them."""
    if kept and (lacking := [name for name in kept.names if name not in counts]):
        raise DataError(
            f"--keep_labels: the data has no example of {', '.join(map(repr, lacking))}, and a classifier "
            "forgets what it is never shown. Add a few examples of each (--data may be repeated), "
            "or leave out --keep_labels."
        )
    return Labels(sorted(counts), [counts[name] for name in sorted(counts)], multi_label)
