"""Where the words of a known text lie in CTC outputs, when some of the speech is not in it and some of it is not said.

It is Viterbi's search over the text's letters. Between words the path may also pass over speech, or jump over words.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple, Self

import numpy as np

from rnnsuite.models.search.ctc import BLANK

# Stands for letters that the model cannot spell, and matches any speech.
WILD = -1
_KEPT = 8
# Costs, in nats below a step's likeliest symbol. The first is the most that a wrong symbol costs.
_WRONG, _WILD_STEP = 8.0, 0.05
_EXTRA_BETWEEN_LINES, _EXTRA_WITHIN_LINE = 1.0, 4.0
_JUMP, _JUMPED_LETTER = 4.0, 5.0
# A long search is cut where this many letters in a row are heard as they are written.
_GRAM, _SURE_RUN = 5, 12
# Steps times states.
_CELLS, _MOST_CELLS = 4_000_000, 100_000_000


class Outputs(NamedTuple):
    """Each step's likeliest `symbols` and their `log_probs`, both (steps, kept) and best first. It stays small."""

    symbols: np.ndarray
    log_probs: np.ndarray

    @classmethod
    def of(cls, log_probs: np.ndarray, space: int) -> Self:
        """A space counts as a blank, since texts are not sure where theirs go."""
        merged = log_probs.copy()
        merged[:, BLANK], merged[:, space] = np.logaddexp(log_probs[:, BLANK], log_probs[:, space]), -np.inf
        symbols = np.argsort(-merged, axis=1)[:, :_KEPT]
        return cls(symbols.astype(np.int32), np.take_along_axis(merged, symbols, axis=1))

    def part(self, start: int, end: int) -> "Outputs":
        return Outputs(self.symbols[start:end], self.log_probs[start:end])

    def onsets(self) -> np.ndarray:
        """The steps at which a letter of the likeliest path begins."""
        path = self.symbols[:, 0]
        return np.flatnonzero((path != BLANK) & (np.diff(path, prepend=BLANK) != 0))


class Placed(NamedTuple):
    """A word's steps, and the probability of each letter but the wild ones. The end is exclusive."""

    start: int
    end: int
    probabilities: list[float]


def place_words(outputs: Outputs, words: Sequence[Sequence[int]], breaks: Sequence[bool]) -> list[Placed | None]:
    """None for a word that is not said. `breaks` tells for each word, and for the end, whether a line ends before."""
    placed: list[Placed | None] = []
    for (start, first), (end, last) in pairwise(_cuts(outputs, words)):
        found = _search(outputs.part(start, end), words[first:last], breaks[first : last + 1])
        placed += [each and each._replace(start=start + each.start, end=start + each.end) for each in found]
    return placed


def _cuts(outputs: Outputs, words: Sequence[Sequence[int]]) -> list[tuple[int, int]]:
    """The (step, word) at which each search begins, and the last ends."""
    starts = np.cumsum([0, *map(len, words)])

    def cells(a: tuple[int, int], b: tuple[int, int]) -> int:
        return (b[0] - a[0]) * 2 * int(starts[b[1]] - starts[a[1]])

    def halved(a: tuple[int, int], b: tuple[int, int]) -> list[tuple[int, int]]:
        """So long a stretch with no anchor does not match anyway."""
        middle = (a[0] + b[0]) // 2, (a[1] + b[1]) // 2
        return [b] if cells(a, b) <= _MOST_CELLS else halved(a, middle) + halved(middle, b)

    cuts, end = [(0, 0)], (len(outputs.symbols), len(words))
    anchors = _anchors(outputs, list(chain(*words)), starts) if cells(cuts[0], end) > _CELLS else ()
    for anchor, following in pairwise([*anchors, end]):
        if cells(cuts[-1], following) > _CELLS:
            cuts += halved(cuts[-1], anchor)
    return cuts + halved(cuts[-1], end)


def _anchors(outputs: Outputs, letters: list[int], starts: np.ndarray) -> Iterator[tuple[int, int]]:
    """The (step, word) at which a word surely begins. Runs of letters are compared: single ones match by chance."""
    from rapidfuzz.distance import Levenshtein

    onsets = outputs.onsets()
    heard, written = (
        [hash(tuple(each[at : at + _GRAM])) for at in range(len(each))]
        for each in (outputs.symbols[onsets, 0].tolist(), letters)
    )
    for run in Levenshtein.opcodes(heard, written):
        if run.tag == "equal" and run.src_end - run.src_start > _SURE_RUN - _GRAM:
            for word in range(*starts.searchsorted([run.dest_start + _GRAM, run.dest_end])):
                yield int(onsets[run.src_start + starts[word] - run.dest_start]), word


def _search(outputs: Outputs, words: Sequence[Sequence[int]], breaks: Sequence[bool]) -> list[Placed | None]:
    if not words or not len(outputs.symbols):
        return [None] * len(words)
    states = np.full(2 * sum(map(len, words)) + 1, BLANK)
    states[1::2] = list(chain(*words))
    gaps = 2 * np.cumsum([0, *map(len, words)])
    floors = np.where(states == WILD, -_WILD_STEP, -_WRONG)
    floors[gaps] = np.where(breaks, -_EXTRA_BETWEEN_LINES, -_EXTRA_WITHIN_LINE)
    path = _best_path(outputs, states, floors, gaps)
    matching = outputs.symbols == states[path][:, None]
    probabilities = (np.exp(outputs.log_probs) * matching).sum(axis=1)
    firsts = path.searchsorted(np.arange(len(states) + 1)).tolist()
    placed: list[Placed | None] = []
    for before, after in pairwise(gaps.tolist()):
        if firsts[before + 1] == firsts[after]:
            placed.append(None)
        else:
            spelled = (state for state in range(before + 1, after, 2) if states[state] != WILD)
            peaks = [float(probabilities[firsts[state] : firsts[state + 1]].max()) for state in spelled]
            placed.append(Placed(firsts[before + 1], firsts[after], peaks))
    return placed


def _best_path(outputs: Outputs, states: np.ndarray, floors: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """(steps,): the state at each. `floors` are the states' worst scores, and `gaps` the states between words."""
    steps, numbers = len(outputs.symbols), np.arange(len(gaps))
    may_skip = np.where((states[2:] != states[:-2]) & (states[2:] != BLANK), 0, -np.inf)
    tolls = gaps / 2 * _JUMPED_LETTER
    arrivals = np.full((4, len(states)), -np.inf)  # by staying, by moving on, by skipping a blank, and by a jump
    arrivals[0, 0] = 0
    moves, records = np.empty((steps, len(states)), np.int8), np.empty((steps, len(gaps)), bool)
    row = np.empty(max(states.max(), outputs.symbols.max()) + 2)  # The last place is WILD's.
    for step, (symbols, log_probs) in enumerate(zip(*outputs, strict=True)):
        scores = arrivals[0]
        leads = np.maximum.accumulate(origins := scores[gaps] + tolls)
        arrivals[1, 1:], arrivals[2, 2:] = scores[:-1], scores[:-2] + may_skip
        arrivals[3, gaps] = leads - tolls - _JUMP
        moves[step], records[step] = arrivals.argmax(axis=0), origins == leads
        row[:], row[symbols] = -np.inf, log_probs - log_probs[0]
        arrivals[0] = arrivals.max(axis=0) + np.maximum(row[states], floors)
    state = len(states) - 1 - int(arrivals[0, ::-1][:2].argmax())
    path = np.empty(steps, int)
    for step in reversed(range(steps)):
        path[step], move = state, int(moves[step, state])
        state = state - move if move < 3 else gaps[numbers[records[step] & (gaps <= state)][-1]]
    return path
