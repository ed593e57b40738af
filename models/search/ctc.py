"""Reading symbols off CTC outputs (Graves et al. 2006), in numpy. `log_probs` is always (steps, symbols)."""

import heapq
import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

BLANK = 0

Symbols = tuple[int, ...]


class Hypothesis(NamedTuple):
    symbols: Symbols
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


class Fusion(NamedTuple):
    """Shallow fusion: a sequence gains `weight` times its log-probability in a `language`, and a `bonus` a symbol.

    `language(prefix, symbol)` is the log-probability that `symbol` comes next, where BLANK stands for the end.
    """

    language: Callable[[Symbols, int], float]
    weight: float
    bonus: float

    def gain(self, prefix: Symbols, symbol: int) -> float:
        return self.weight * self.language(prefix, symbol) + self.bonus * (symbol != BLANK)


class PrefixSearch:
    """Prefix beam search (Hannun et al. 2014), fed any number of steps at a time.

    At each step, a prefix grows only by the `beam` likeliest symbols that are allowed. There is always a
    result: with a lexicon, prefixes of whole words have a beam of their own besides.

    A symbol whose log-probability is under minus `margin` starts no prefix, which at most steps leaves none to
    try. A prefix that is twice as far behind the best is dropped.
    """

    def __init__(
        self, beam: int, lexicon: Lexicon | None = None, fusion: Fusion | None = None, margin: float = math.inf
    ) -> None:
        self.beam, self.lexicon, self.fusion, self.margin = beam, lexicon, fusion, margin
        # A prefix's log-probability, by paths that end in a blank and by those that end in its last symbol.
        self._prefixes: dict[Symbols, list[float]] = {(): [0.0, -math.inf]}
        self._states: dict[Symbols, frozenset[int]] = {(): Lexicon.start}

    def advance(self, log_probs: np.ndarray) -> None:
        for row in log_probs:
            self._keep_best(self._grown(row))

    def best(self) -> Symbols:
        """The likeliest prefix so far, which may end within a word."""
        return next(iter(self._prefixes))

    def settle(self, prefix: Symbols, kept: int) -> int:
        """Give up all that does not begin with `prefix`, and forget all but `kept` of it. Returns its new length."""
        gone = max(0, len(prefix) - kept)
        staying = [each for each in self._prefixes if each[: len(prefix)] == prefix]
        self._prefixes = {each[gone:]: self._prefixes[each] for each in staying}
        self._states = {each[gone:]: self._states[each] for each in staying if self.lexicon}
        return len(prefix) - gone

    def hypotheses(self) -> list[Hypothesis]:
        """Likely sequences, best first, each summed over its paths."""
        found = [
            Hypothesis(prefix, _add(*ends) + (self.fusion.gain(prefix, BLANK) if self.fusion else 0))
            for prefix, ends in self._prefixes.items()
            if not self.lexicon or self.lexicon.is_complete(self._states[prefix])
        ]
        found.sort(key=lambda each: -each.log_prob)
        return [each for each in found if each.log_prob > -math.inf] or found[:1]

    def _grown(self, row: np.ndarray) -> dict[Symbols, list[float]]:
        scores = row.tolist()
        likeliest = [
            each for each in np.argsort(-row)[: self.beam + 1].tolist() if each != BLANK and scores[each] > -self.margin
        ]
        grown = {
            prefix: [_add(blank, last) + scores[BLANK], last + scores[prefix[-1]] if prefix else -math.inf]
            for prefix, (blank, last) in self._prefixes.items()
        }
        for prefix, (blank, last) in self._prefixes.items() if likeliest or self.lexicon else ():
            moves = self.lexicon.moves(self._states[prefix]) if self.lexicon else None
            either = _add(blank, last)
            for symbol in likeliest if moves is None else heapq.nlargest(self.beam, moves, scores.__getitem__):
                longer = (*prefix, symbol)
                gain = scores[symbol] + (self.fusion.gain(prefix, symbol) if self.fusion else 0)
                ends = grown.setdefault(longer, [-math.inf, -math.inf])
                ends[1] = _add(ends[1], (blank if prefix[-1:] == (symbol,) else either) + gain)
                if moves is not None:
                    self._states[longer] = moves[symbol]
        return grown

    def _keep_best(self, grown: dict[Symbols, list[float]]) -> None:
        totals = {prefix: _add(*ends) for prefix, ends in grown.items()}
        kept = heapq.nlargest(self.beam, totals, key=totals.__getitem__)
        kept = [prefix for prefix in kept if totals[prefix] >= totals[kept[0]] - 2 * self.margin]
        if self.lexicon:
            whole = (prefix for prefix in totals if self.lexicon.is_complete(self._states[prefix]))
            kept += heapq.nlargest(self.beam, whole, key=totals.__getitem__)
            self._states = {prefix: self._states[prefix] for prefix in kept}
        self._prefixes = {prefix: grown[prefix] for prefix in kept}


def beam_search(
    log_probs: np.ndarray,
    beam: int,
    lexicon: Lexicon | None = None,
    fusion: Fusion | None = None,
    margin: float = math.inf,
) -> list[Hypothesis]:
    search = PrefixSearch(beam, lexicon, fusion, margin)
    search.advance(log_probs)
    return search.hypotheses()


def align(log_probs: np.ndarray, symbols: Sequence[int]) -> np.ndarray:
    """(symbols, 2): where each starts and ends on the likeliest path that spells them. The end is exclusive."""
    states, may_skip = _states_of(symbols)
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


def log_likelihood(log_probs: np.ndarray, symbols: np.ndarray) -> float:
    """Of `symbols`, summed over all the paths that spell them."""
    states, may_skip = _states_of(symbols)
    totals = np.where(np.arange(len(states)) == 0, 0, -np.inf)
    for row in log_probs[:, states]:
        skipping = totals[:-2] + may_skip
        totals[1:] = np.logaddexp(totals[1:], totals[:-1])
        totals[2:] = np.logaddexp(totals[2:], skipping)
        totals += row
    return float(np.logaddexp.reduce(totals[-2:]))


def _states_of(symbols: Sequence[int] | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The symbols between blanks, and for each state from the third, 0 where a path may skip to it or else -inf."""
    states = np.full(2 * len(symbols) + 1, BLANK)
    states[1::2] = symbols
    return states, np.where(states[2:] != states[:-2], 0, -np.inf)


def _add(a: float, b: float) -> float:
    """The sum of two probabilities, all as logarithms."""
    high, low = (a, b) if a > b else (b, a)
    return high if low == -math.inf else high + math.log1p(math.exp(low - high))
