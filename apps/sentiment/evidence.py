"""`--explain`: each word is weighed by how far the label's log-odds fall without it (Li et al. 2016)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from rnnsuite.apps.common.predictor import Result
from rnnsuite.datamodules.codecs.text.words import word_offsets

# In words. The work grows with the square of a passage, so a long text is cut up, and its strongest passages weighed.
_WEIGHED_WHOLE, _PASSAGE, _MOST_PASSAGES = 100, 40, 8
_MOST_WORDS = 20
# As shares of the largest weight.
_LEAST_KEPT, _LEAST_SHOWN = 0.05, 0.3


@dataclass(frozen=True)
class Evidence(Result):
    """`text` is `[start:end]` of the input. A word with a negative `weight` speaks against the label."""

    text: str
    start: int
    end: int
    weight: float


def evidence_in(text: str, log_odds: Callable[[list[str]], np.ndarray]) -> list[Evidence]:
    """The words that matter most, those for the label first. `log_odds` gives the label's for each of some texts."""
    words = word_offsets(text)
    size = _WEIGHED_WHOLE if len(words) <= _WEIGHED_WHOLE else _PASSAGE
    passages = [words[start : start + size] for start in range(0, len(words), size)]
    whole = log_odds([text[passage[0][0] : passage[-1][1]] for passage in passages])
    found = []
    for number in np.argsort(-whole, kind="stable")[:_MOST_PASSAGES]:
        passage = passages[number]
        first, last = passage[0][0], passage[-1][1]
        weights = whole[number] - log_odds([text[first:start] + text[end:last] for start, end in passage])
        found += [Evidence(text[a:b], a, b, weight) for (a, b), weight in zip(passage, weights.tolist(), strict=True)]
    strongest = sorted(found, key=lambda each: -abs(each.weight))[:_MOST_WORDS]
    kept = (each for each in strongest if abs(each.weight) >= _LEAST_KEPT * abs(strongest[0].weight))
    return sorted(kept, key=lambda each: -each.weight)


def marked(text: str, evidence: list[Evidence]) -> Iterator[tuple[str, str | None]]:
    """The text in parts, of which the strongest words have their weight as a label."""
    least, position = _LEAST_SHOWN * max((abs(each.weight) for each in evidence), default=0), 0
    for each in sorted(evidence, key=lambda each: each.start):
        if abs(each.weight) >= least:
            yield text[position : each.start], None
            yield each.text, f"{each.weight:+.1f}"
            position = each.end
    yield text[position:], None
