"""Greedy search, beam search and sampling for every decoder, on numpy arrays."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np

from rnnsuite.models.compiled import loaded, worth_loading

# Roughly what numpy takes longer than the compiled loop, for each continuation that is kept.
_SECONDS_A_RANK, _SECONDS_A_SCORE = 2e-6, 5e-11


class Decoder(Protocol):
    """A state holds some items, each with the same number of beams."""

    def start(self) -> Any:
        """The state of every item, with one beam each."""

    def step(self, tokens: np.ndarray, state: Any) -> tuple[np.ndarray, Any]:
        """tokens: (items, beams), the last of each. Returns (items, beams, vocabulary) log-probabilities."""

    def reorder(self, state: Any, items: np.ndarray, beams: np.ndarray) -> Any:
        """Keep `items` (kept,), and continue each from its `beams` (kept, new beams)."""


class Hypothesis(NamedTuple):
    """`tokens` leaves out the end token; `log_probability` and `steps` count it, where it was reached."""

    tokens: list[int]
    log_probability: float
    steps: int

    @property
    def ended(self) -> bool:
        return self.steps > len(self.tokens)


def beam_search(
    decoder: Decoder,
    limits: np.ndarray,
    first: int,
    end: int,
    beam: int = 1,
    length_penalty: float = 1.0,
    banned: Callable[[list[int]], list[int]] | None = None,
) -> list[list[Hypothesis]]:
    """Up to `beam` hypotheses for each item, best first by log-probability / steps ** length_penalty.

    limits: (items,) the most steps for each. A beam of 1 is greedy search. Where a limit is reached,
    the unfinished hypotheses follow the finished ones. `banned` gives the tokens that may not follow a prefix.
    """

    def rank_of(hypothesis: Hypothesis) -> tuple[bool, float]:
        return hypothesis.ended, hypothesis.log_probability / hypothesis.steps**length_penalty

    found: list[list[Hypothesis]] = [[] for _ in limits]
    state, active = decoder.start(), np.arange(len(limits))
    prefixes = np.full((len(limits), 1, 1), first)  # (items, beams, steps)
    totals = np.zeros((len(limits), 1), np.float32)
    while len(active):
        scores, state = decoder.step(prefixes[:, :, -1], state)
        if banned:
            for row, column in np.ndindex(prefixes.shape[:2]):
                scores[row, column, banned(prefixes[row, column, 1:].tolist())] = -np.inf
        steps, each = prefixes.shape[2], np.arange(len(active))[:, None]
        # At most `beam` of twice as many can be endings, so enough others go on.
        totals, parents, tokens = _best_continuations(scores, totals, 2 * beam)
        ending = tokens == end
        for row, rank in np.argwhere((ending & np.isfinite(totals))[:, :beam]):
            prefix = prefixes[row, parents[row, rank], 1:]
            found[active[row]].append(Hypothesis(prefix.tolist(), float(totals[row, rank]), steps))
        going = np.argsort(ending, axis=1, kind="stable")[:, :beam]
        totals, parents = np.where(ending, -np.inf, totals)[each, going], parents[each, going]
        prefixes = np.concatenate([prefixes[each, parents], tokens[each, going][:, :, None]], axis=2)

        kept = []
        for row, item in enumerate(active):
            # Waiting for a better mean instead would let a loop of likely words run on to the limit.
            if len(found[item]) >= beam and max(each.log_probability for each in found[item]) >= totals[row, 0]:
                continue
            if steps < limits[item]:
                kept.append(row)
            else:
                alive = zip(prefixes[row, :, 1:].tolist(), totals[row].tolist(), strict=True)
                found[item] += [Hypothesis(prefix, total, steps) for prefix, total in alive if total > -np.inf]
        active, prefixes, totals = active[kept], prefixes[kept], totals[kept]
        state = decoder.reorder(state, np.array(kept, np.int64), parents[kept])
    return [sorted(hypotheses, key=rank_of, reverse=True)[:beam] for hypotheses in found]


class Sampling(NamedTuple):
    """Draw from the `top_k` likeliest tokens, and from the fewest that make up `top_p` (Holtzman et al. 2020)."""

    temperature: float
    top_k: int | None = None
    top_p: float = 1.0

    def choose(self, scores: np.ndarray, rng: np.random.Generator) -> int:
        """scores: (vocabulary,) log-probabilities. At a temperature of 0, the likeliest."""
        if self.temperature < 1e-6:
            return int(scores.argmax())
        narrows = self.top_k or self.top_p < 1
        tokens = np.argsort(-scores, kind="stable")[: self.top_k] if narrows else np.arange(len(scores))
        mass = np.exp((scores[tokens] - scores.max()) / self.temperature).cumsum(dtype=np.float64)
        kept = mass[mass.searchsorted(self.top_p * mass[-1])]
        return int(tokens[mass.searchsorted(rng.random() * kept, side="right")])


def sample_tokens(
    decoder: Decoder,
    limits: np.ndarray,
    first: int | np.ndarray,
    end: int,
    rngs: list[np.random.Generator],
    sampling: Sampling,
) -> Iterator[tuple[int, int, float]]:
    """Each (item, token, log-probability) as it is drawn. With a generator each, the items' batch does not matter."""
    state, active = decoder.start(), np.arange(len(limits))
    tokens = np.full(len(limits), first)
    for steps in range(1, limits.max(initial=0) + 1):
        scores, state = decoder.step(tokens[:, None], state)
        tokens = np.array([sampling.choose(row, rngs[item]) for row, item in zip(scores[:, 0], active, strict=True)])
        yield from zip(
            active.tolist(), tokens.tolist(), scores[np.arange(len(tokens)), 0, tokens].tolist(), strict=True
        )
        kept = np.flatnonzero((tokens != end) & (steps < limits[active]))
        if not len(kept):
            return
        active, tokens = active[kept], tokens[kept]
        state = decoder.reorder(state, kept, np.zeros((len(kept), 1), np.int64))


def sample(
    decoder: Decoder, limits: np.ndarray, first: int, end: int, rngs: list[np.random.Generator], sampling: Sampling
) -> list[Hypothesis]:
    """One random hypothesis for each item."""
    drawn = [Hypothesis([], 0.0, 0) for _ in limits]
    for item, token, log_probability in sample_tokens(decoder, limits, first, end, rngs, sampling):
        before, total, steps = drawn[item]
        drawn[item] = Hypothesis(before + [token] * (token != end), total + log_probability, steps + 1)
    return drawn


def _best_continuations(scores: np.ndarray, totals: np.ndarray, count: int) -> tuple[np.ndarray, ...]:
    """Each item's best extended totals in falling order, with their beams and tokens: all (items, count)."""
    each, count = np.arange(len(scores)), min(count, scores[0].size)
    best, places = np.full((len(scores), count), -np.inf, np.float32), np.zeros((len(scores), count), np.int64)
    if scores.dtype == np.float32 and worth_loading(count * (_SECONDS_A_RANK + _SECONDS_A_SCORE * scores.size)):
        loaded("search.beam_kernels").keep_best(np.ascontiguousarray(scores), totals, best, places)
    else:
        candidates = (scores + totals[:, :, None]).reshape(len(scores), -1)
        # For the usual few, repeated argmax is several times quicker than a partition.
        for rank in range(count):
            places[:, rank] = candidates.argmax(axis=1)
            best[:, rank] = candidates[each, places[:, rank]]
            candidates[each, places[:, rank]] = -np.inf
    return best, *np.divmod(places, scores.shape[2])
