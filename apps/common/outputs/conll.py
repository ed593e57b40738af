"""CoNLL columns: a token, a tab and a tag on each line, and a blank line after each input."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from rnnsuite.apps.common.outputs.annotations import Mark, with_text
from rnnsuite.apps.common.outputs.answers import Predictions

# From a result, and the offsets of the input's own tokens if it came in tokens, to each token with its tag.
Tag = Callable[[Any, list[tuple[int, int]] | None], Iterable[tuple[str, str]]]


def columns(tag: Tag, predictions: Predictions) -> Iterator[str]:
    """An input that came in tokens keeps them, so that the lines can be compared with its own."""
    for item, result in with_text(predictions.answers, "a CoNLL file"):
        given = _offsets_of(item.tokens, str(item.value)) if item.tokens else None
        yield "".join(f"{' '.join(token.split())}\t{label}\n" for token, label in tag(result, given)) + "\n"


def _offsets_of(pieces: Iterable[str], text: str) -> list[tuple[int, int]]:
    """Where the pieces stand, one after the other, in the text that they were joined into."""
    offsets, end = [], 0
    for piece in filter(None, map(str.strip, pieces)):
        start = text.index(piece, end)
        offsets.append((start, end := start + len(piece)))
    return offsets


def covering(offsets: Iterable[tuple[int, int]], marks: Sequence[Mark]) -> Iterator[Mark | None]:
    """For each token, the mark that covers most of it, if any does."""
    first = 0
    for start, end in offsets:
        while first < len(marks) and marks[first].end <= start:
            first += 1
        best, most, index = None, 0, first
        while index < len(marks) and (mark := marks[index]).start < end:
            if (shared := min(end, mark.end) - max(start, mark.start)) > most:
                best, most = mark, shared
            index += 1
        yield best
