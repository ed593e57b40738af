"""Inference in a linear-chain CRF on numpy arrays, so that an exported tagger needs no torch.

emissions: (batch, time, tags). lengths: (batch,). start, end: (tags,). transitions: (from, to).
A score of minus infinity forbids a tag or a move. Padding has no effect. All sums are in float64.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from rnnsuite.errors import UsageError
from rnnsuite.models.compiled import worth_loading

# Roughly what numpy takes longer than the compiled loops.
_SECONDS_A_STEP, _SECONDS_A_MOVE = 30e-6, 3e-9
_MOVES_AT_ONCE = 2**22


class Chains(NamedTuple):
    """A batch, as the compiled loops take it."""

    emissions: ndarray
    lengths: ndarray
    start: ndarray
    transitions: ndarray
    end: ndarray

    @classmethod
    def of(cls, emissions: ndarray, lengths: ndarray, *potentials: ndarray) -> "Chains":
        emissions, *scores = (np.array(each, np.float64, order="C") for each in (emissions, *potentials))
        lengths = np.array(lengths, np.int64)
        batch, time, tags = emissions.shape
        shapes = [each.shape for each in (lengths, *scores)]
        if shapes != [(batch,), (tags,), (tags, tags), (tags,)]:
            raise UsageError(f"Lengths and scores of shapes {shapes} do not fit emissions of {emissions.shape}.")
        if not all(0 <= length <= time for length in lengths.tolist()):
            raise UsageError(f"Each length must be from 0 to the {time} steps given.")
        return cls(emissions, lengths, *scores)

    def steps(self) -> list[tuple[int, ndarray]]:
        """Each time step with the items that reach it. With many tags they come in groups, which bounds memory."""
        size = max(1, _MOVES_AT_ONCE // self.transitions.size)
        reaching = enumerate(np.flatnonzero(self.lengths > t) for t in range(self.lengths.max(initial=0)))
        return [(t, items[at : at + size]) for t, items in reaching for at in range(0, len(items), size)]

    def only(self, items: ndarray) -> "Chains":
        return self._replace(emissions=self.emissions[items], lengths=self.lengths[items])

    def worth_compiling(self) -> bool:
        moves = self.emissions.size * len(self.start)
        return worth_loading(_SECONDS_A_STEP * self.emissions.shape[1] + _SECONDS_A_MOVE * moves)


def viterbi(emissions: ndarray, lengths: ndarray, start: ndarray, transitions: ndarray, end: ndarray) -> ndarray:
    """The likeliest tags, (batch, time), with zeros past each length."""
    chains = Chains.of(emissions, lengths, start, transitions, end)
    tags = np.zeros(emissions.shape[:2], np.int64)
    if chains.worth_compiling():
        from rnnsuite.models.search import chain_kernels

        chain_kernels.viterbi(*chains, tags)
        return tags
    best, steps = chains.emissions, chains.steps()
    for t, items in steps:
        best[items, t] += (best[items, t - 1, :, None] + transitions).max(axis=1) if t else start
    following = np.tile(end, (len(tags), 1))
    for t, items in reversed(steps):
        tags[items, t] = (best[items, t] + following[items]).argmax(axis=1)
        following[items] = transitions.T[tags[items, t]]
    return tags


def span_probabilities(
    emissions: ndarray,
    lengths: ndarray,
    start: ndarray,
    transitions: ndarray,
    end: ndarray,
    tags: ndarray,
    spans: ndarray,
) -> ndarray:
    """For each (item, first, past-last) row of `spans`, the probability of `tags[item, first:past_last]`."""
    if not len(spans):
        return np.zeros(0)
    chains = Chains.of(emissions, lengths, start, transitions, end)
    items, first, stop = np.asarray(spans).T
    with np.errstate(all="ignore"):
        if scaled := _scaled_posterior(chains):
            marginals, before = scaled[1], np.log(scaled[3])
        else:
            before, after, log_partition = _forward_backward(chains)
            marginals = np.exp(before + after - log_partition[:, None, None])
        # The last tag's probability, times that of each earlier tag given the one after it.
        probabilities = marginals[items, stop - 1, tags[items, stop - 1]]
        for offset in range(1, (stop - first).max()):
            longer = (first + offset < stop) & (probabilities > 0)
            item, t = items[longer], stop[longer] - offset
            ways = before[item, t - 1] + chains.transitions.T[tags[item, t]]
            taken = ways[np.arange(len(ways)), tags[item, t - 1]]
            probabilities[longer] /= np.exp(ways - taken[:, None]).sum(axis=1)
    return np.minimum(np.nan_to_num(probabilities), 1)


def expectations(chains: Chains) -> tuple[ndarray, ndarray, ndarray]:
    """The log of the partition function (batch,), and its gradients for the emissions and the transitions.

    Those are each tag's probability (batch, time, tags) and each move's expected count in the whole batch (from, to).
    """
    if scaled := _scaled_posterior(chains):
        return scaled[:3]
    before, after, log_partition = _forward_backward(chains)
    moves = np.zeros(chains.transitions.shape)
    with np.errstate(invalid="ignore"):  # an item with no legal sequence has no probabilities
        after -= log_partition[:, None, None]
        for t, items in (step for step in chains.steps() if step[0]):
            ahead = chains.emissions[items, t] + after[items, t]
            moves += np.exp(before[items, t - 1, :, None] + chains.transitions + ahead[:, None]).sum(axis=0)
        return log_partition, np.exp(before + after), moves


def _scaled_posterior(chains: Chains) -> tuple[ndarray, ndarray, ndarray, ndarray] | None:
    """What `chain_kernels.posterior` fills, or None where that would not pay or not be exact."""
    if not chains.worth_compiling():
        return None
    from rnnsuite.models.search import chain_kernels

    batch, _, tags = shape = chains.emissions.shape
    results = np.zeros(batch), np.zeros(shape), np.zeros((tags, tags)), np.zeros(shape)
    return results if chain_kernels.posterior(*chains, *results) else None


@np.errstate(divide="ignore", invalid="ignore")
def _forward_backward(chains: Chains) -> tuple[ndarray, ndarray, ndarray]:
    """The log total weight of all ways up to and including each tag, of all ways on from it, and of all."""
    emissions, lengths, start, transitions, end = chains
    before, after = np.full(emissions.shape, -np.inf), np.full(emissions.shape, end)
    steps = chains.steps()
    onward, back = _LogProduct(transitions), _LogProduct(transitions.T)
    for t, items in steps:
        before[items, t] = emissions[items, t] + (onward(before[items, t - 1]) if t else start)
    for t, items in (step for step in reversed(steps) if step[0]):
        after[items, t - 1] = back(emissions[items, t] + after[items, t])
    log_partition, items = np.zeros(len(lengths)), np.flatnonzero(lengths)
    log_partition[items] = np.logaddexp.reduce(before[items, lengths[items] - 1] + end, axis=1)
    return before, after, log_partition


class _LogProduct:
    """log(exp(scores) @ exp(matrix)): an ordinary product, redone in logarithms where it underflows."""

    def __init__(self, matrix: ndarray) -> None:
        self.matrix, self.highest = matrix, matrix.max()
        self.weights = np.exp(matrix - self.highest)

    def __call__(self, scores: ndarray) -> ndarray:
        highest = scores.max(axis=1, keepdims=True)
        # Not `@`, which for a large batch would wake the BLAS library's own threads.
        sums = np.einsum("if,ft->it", np.exp(scores - highest), self.weights)
        result = np.log(sums) + (highest + self.highest)
        if not sums.min() > 1e-250:
            items, tags = np.nonzero(~(sums > 1e-250))
            result[items, tags] = np.logaddexp.reduce(scores[items] + self.matrix.T[tags], axis=1)
        return result
