"""Reading symbols off CTC outputs (Graves et al. 2006), in numpy. `log_probs` is always (steps, symbols)."""

import heapq
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

BLANK = 0


class Hypothesis(NamedTuple):
    symbols: tuple[int, ...]
    log_prob: float


def greedy_search(log_probs: np.ndarray) -> Hypothesis:
    """The symbols of the likeliest path, and that path's log-probability."""
    path = log_probs.argmax(axis=1)
    starts = (path != BLANK) & (np.diff(path, prepend=BLANK) != 0)
    return Hypothesis(tuple(path[starts].tolist()), float(log_probs.max(axis=1).sum()))


class Lexicon:
    """Allows only sequences of the given words, with `separator` between them, or with nothing if `abut`.

    A state is the set of nodes in the words' trie that a prefix can have reached.
    """

    start = frozenset([0])

    def __init__(self, words: Iterable[Sequence[int]], separator: int | None, abut: bool = False) -> None:
        self._children: list[dict[int, int]] = [{}]
        self._ends = {0}
        for word in words:
            node = 0
            for symbol in word:
                node = self._children[node].setdefault(symbol, len(self._children))
                if node == len(self._children):
                    self._children.append({})
            self._ends.add(node)
        if separator is not None:
            for node in self._ends:
                self._children[node][separator] = 0
        self._abut = abut
        self._moves: dict[frozenset[int], dict[int, frozenset[int]]] = {}

    def is_complete(self, state: frozenset[int]) -> bool:
        return not self._ends.isdisjoint(state)

    def moves(self, state: frozenset[int]) -> dict[int, frozenset[int]]:
        """The symbols that may come next, and the state after each."""
        if state not in self._moves:
            moves = self._moves[state] = {}
            for node in state | self.start if self._abut and self.is_complete(state) else state:
                for symbol, child in self._children[node].items():
                    moves[symbol] = moves.get(symbol, frozenset()) | {child}
        return self._moves[state]


def beam_search(log_probs: np.ndarray, beam: int, lexicon: Lexicon | None = None) -> list[Hypothesis]:
    """Prefix beam search (Hannun et al. 2014): likely sequences, best first, each summed over its paths.

    At each step, a prefix grows only by the `beam` likeliest symbols that are allowed. There is always a
    result: with a lexicon, prefixes of whole words have a beam of their own besides.
    """
    # A prefix's log-probability, by paths that end in a blank and by those that end in its last symbol.
    prefixes: dict[tuple[int, ...], list[float]] = {(): [0.0, -math.inf]}
    states: dict[tuple[int, ...], frozenset[int]] = {(): Lexicon.start}
    for row in log_probs:
        scores = row.tolist()
        likeliest = [symbol for symbol in np.argsort(-row)[: beam + 1].tolist() if symbol != BLANK]
        grown = {
            prefix: [_add(blank, last) + scores[BLANK], last + scores[prefix[-1]] if prefix else -math.inf]
            for prefix, (blank, last) in prefixes.items()
        }
        for prefix, (blank, last) in prefixes.items():
            moves = lexicon.moves(states[prefix]) if lexicon else None
            either = _add(blank, last)
            for symbol in likeliest if moves is None else heapq.nlargest(beam, moves, scores.__getitem__):
                longer = (*prefix, symbol)
                ends = grown.setdefault(longer, [-math.inf, -math.inf])
                ends[1] = _add(ends[1], (blank if prefix[-1:] == (symbol,) else either) + scores[symbol])
                if moves is not None:
                    states[longer] = moves[symbol]
        totals = {prefix: _add(*ends) for prefix, ends in grown.items()}
        kept = heapq.nlargest(beam, totals, key=totals.__getitem__)
        if lexicon:
            whole = (prefix for prefix in totals if lexicon.is_complete(states[prefix]))
            kept += heapq.nlargest(beam, whole, key=totals.__getitem__)
            states = {prefix: states[prefix] for prefix in kept}
        prefixes = {prefix: grown[prefix] for prefix in kept}
    found = [
        Hypothesis(prefix, _add(*ends))
        for prefix, ends in prefixes.items()
        if not lexicon or lexicon.is_complete(states[prefix])
    ]
    return [each for each in found if each.log_prob > -math.inf] or found[:1]


def align(log_probs: np.ndarray, symbols: Sequence[int]) -> np.ndarray:
    """(symbols, 2): where each starts and ends on the likeliest path that spells them. The end is exclusive."""
    states = np.full(2 * len(symbols) + 1, BLANK)
    states[1::2] = symbols
    may_skip = np.where(states[2:] != states[:-2], 0, -np.inf)
    emitted = log_probs[:, states]
    arrivals = np.full((3, len(states)), -np.inf)  # by staying, by moving on, and by skipping a blank
    arrivals[0, 0] = 0
    moves = np.empty(emitted.shape, np.int8)
    for step, row in enumerate(emitted):
        arrivals[1, 1:], arrivals[2, 2:] = arrivals[0, :-1], arrivals[0, :-2] + may_skip
        moves[step] = arrivals.argmax(axis=0)
        arrivals[0] = arrivals.max(axis=0) + row
    state = len(states) - 1 - int(arrivals[0, ::-1][:2].argmax())
    path = np.empty(len(emitted), int)
    for step in reversed(range(len(emitted))):
        path[step] = state
        state -= int(moves[step, state])
    spoken = np.arange(1, len(states), 2)
    return np.stack([path.searchsorted(spoken), path.searchsorted(spoken, side="right")], axis=1)


def _add(a: float, b: float) -> float:
    """The sum of two probabilities, all as logarithms."""
    high, low = (a, b) if a > b else (b, a)
    return high if low == -math.inf else high + math.log1p(math.exp(low - high))
