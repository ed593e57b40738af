"""The CRF's compiled loops, on the arrays that `chain` describes. Importing this module loads numba."""

import numpy as np
from numpy import ndarray

from rnnsuite.models.compiled import kernel

_CHAINS = "f8[:, :, ::1], i8[::1], f8[::1], f8[:, ::1], f8[::1]"
_SMALLEST = 1e-100  # no product of three numbers this large underflows
_ANY_ORDER = {"contract", "reassoc"}  # lets a sum use vector instructions, and leaves infinities alone


@kernel(f"void({_CHAINS}, i8[:, ::1])")
def viterbi(
    emissions: ndarray, lengths: ndarray, start: ndarray, transitions: ndarray, end: ndarray, tags: ndarray
) -> None:
    """Fill `tags`. Only the best scores are kept, and the choices along the one path are found again."""
    count = len(start)
    best = np.empty((emissions.shape[1], count))
    for item, length in enumerate(lengths):
        for t in range(length):
            for to in range(count):
                best[t, to] = -np.inf if t else start[to]
            for source in range(count if t else 0):
                so_far = best[t - 1, source]
                for to in range(count):
                    score = so_far + transitions[source, to]
                    best[t, to] = best[t, to] if best[t, to] > score else score
            for to in range(count):
                best[t, to] += emissions[item, t, to]
        following = 0
        for t in range(length - 1, -1, -1):
            winner, highest = 0, -np.inf
            for tag in range(count):
                score = best[t, tag] + (end[tag] if t == length - 1 else transitions[tag, following])
                if score > highest:
                    winner, highest = tag, score
            tags[item, t] = following = winner


@kernel(f"b1({_CHAINS}, f8[::1], f8[:, :, ::1], f8[:, :, ::1], f8[:, :, ::1])", fastmath=_ANY_ORDER)
def posterior(
    emissions: ndarray,
    lengths: ndarray,
    start: ndarray,
    transitions: ndarray,
    end: ndarray,
    log_partition: ndarray,
    marginals: ndarray,
    moves: ndarray,
    filtered: ndarray,
) -> bool:
    """Fill the last four, which start at zero, by the scaled forward algorithm and a smoothing pass.

    `filtered` holds each tag's probability given the steps so far. This takes one exp an emission, where sums
    of logarithms take one a move. It returns False on scores so far apart that a weight could underflow.
    """
    count = len(start)
    highest_move = -np.inf
    for score in transitions.flat:
        highest_move = max(highest_move, score)
    weights, ratios = np.empty((count, count)), np.empty(count)
    for source in range(count):
        for to in range(count):
            weights[source, to] = np.exp(transitions[source, to] - highest_move)
            if weights[source, to] < _SMALLEST and transitions[source, to] > -np.inf:
                return False
    reach = np.empty((emissions.shape[1], count))  # the weight arriving at each tag, before its emission

    for item, length in enumerate(lengths):
        p = filtered[item]
        for t in range(length):
            highest = -np.inf
            for to in range(count):
                score = emissions[item, t, to] + (0 if t else start[to]) + (end[to] if t == length - 1 else 0)
                p[t, to], reach[t, to], highest = score, t == 0, max(highest, score)
            for source in range(count if t else 0):
                share = p[t - 1, source]
                for to in range(count):
                    reach[t, to] += share * weights[source, to]
            total = 0.0
            for to in range(count):
                is_possible = p[t, to] > -np.inf and reach[t, to] > 0
                p[t, to] = np.exp(p[t, to] - highest) * reach[t, to]
                if is_possible and p[t, to] < _SMALLEST:
                    return False
                total += p[t, to]
            if total == 0:
                return False
            for to in range(count):
                marginals[item, t, to] = p[t, to] = p[t, to] * (1 / total)
            log_partition[item] += np.log(total) + highest + (highest_move if t else 0)

        for t in range(length - 1, 0, -1):
            for to in range(count):
                ratios[to] = marginals[item, t, to] / reach[t, to] if reach[t, to] else 0
            for source in range(count):
                share, total = p[t - 1, source], 0.0
                for to in range(count):
                    move = share * weights[source, to] * ratios[to]
                    moves[item, source, to] += move
                    total += move
                marginals[item, t - 1, source] = total
    return True


@kernel(f"b1({_CHAINS}, i8[:, ::1], f8[::1], f8[:, :, ::1], f8[:, :, ::1])")
def subtract_tags(
    emissions: ndarray,
    lengths: ndarray,
    start: ndarray,
    transitions: ndarray,
    end: ndarray,
    tags: ndarray,
    totals: ndarray,
    marginals: ndarray,
    moves: ndarray,
) -> bool:
    """Take the score and the counts of `tags` off the last three. Returns False on a tag out of range."""
    for item, length in enumerate(lengths):
        for t in range(length):
            tag, previous = tags[item, t], tags[item, t - 1]
            if not 0 <= tag < len(start):
                return False
            totals[item] -= emissions[item, t, tag] + (transitions[previous, tag] if t else start[tag])
            totals[item] -= end[tag] if t == length - 1 else 0
            marginals[item, t, tag] -= 1
            if t:
                moves[item, previous, tag] -= 1
    return True
