"""The CRF's compiled loops, on the arrays that `chain` describes. Importing this module loads numba."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy import ndarray

from rnnsuite.models.compiled import kernel

_CHAINS = "f8[:, :, ::1], i8[::1], f8[::1], f8[:, ::1], f8[::1]"
_LANES = 8
_SMALLEST = 1e-100  # a product of three numbers between this and its inverse still fits a float64
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(13, -1, -1))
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


@intrinsic
def _multiply(typing: Any, result: Any, vector: Any, matrix: Any) -> Any:
    """result = vector @ matrix, for rows of whole `_LANES`. numba's own loop is slow on rows this short."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        arrays = [
            context.make_array(kind)(context, builder, each)
            for kind, each in zip(signature.args, arguments, strict=True)
        ]
        depth, width = (builder.extract_value(arrays[which].shape, 0) for which in (1, 0))
        lanes, zeros = ir.VectorType(ir.DoubleType(), _LANES), ir.VectorType(ir.IntType(32), _LANES)(None)

        def address(which: int, kind: ir.Type, *indices: ir.Value) -> ir.Value:
            item = cgutils.get_item_pointer(context, builder, signature.args[which], arrays[which], indices)
            return builder.bitcast(item, kind.as_pointer())

        with cgutils.for_range_slice(builder, width.type(0), width, width.type(_LANES)) as (column, _):
            total = cgutils.alloca_once_value(builder, lanes(None))
            with cgutils.for_range(builder, depth) as row:
                share = builder.load(address(1, ir.DoubleType(), row.index))
                share = builder.insert_element(lanes(None), share, width.type(0))
                weights = builder.load(address(2, lanes, row.index, column), align=8)
                term = builder.fmul(builder.shuffle_vector(share, share, zeros), weights)
                builder.store(builder.fadd(builder.load(total), term), total)
            builder.store(builder.load(total), address(0, lanes, column), align=8)

    return types.void(result, vector, matrix), generate


@njit(error_model="numpy", fastmath={"contract"})
def _exponentiate(scores: ndarray) -> bool:
    """Turn scores into weights, in place. Returns whether each is zero or within the safe range.

    exp(x) is the series for exp(x / 512), squared nine times: good to 13 digits in that range, and unlike
    the library's exp it compiles to vector instructions.
    """
    unsafe = 0
    for index in range(len(scores)):
        score = scores[index]
        unsafe += (abs(score) > -np.log(_SMALLEST)) & (abs(score) < np.inf)
        weight = 0.0
        for coefficient in _EXP_SERIES:
            weight = weight * (score / 512) + coefficient
        for _ in range(9):
            weight *= weight
        scores[index] = 0.0 if score == -np.inf else weight
    return unsafe == 0


@kernel(f"b1({_CHAINS}, f8[::1], f8[:, :, ::1], f8[:, ::1], f8[:, :, ::1])", fastmath=_ANY_ORDER)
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
    of logarithms take one a move. It returns False on scores so extreme that a weight could underflow.
    """
    count = len(start)
    width = -(-count // _LANES) * _LANES
    onward, back = np.zeros((count, width)), np.zeros((count, width))
    for source in range(count):
        for to in range(count):
            onward[source, to] = back[to, source] = transitions[source, to]
    is_exact = _exponentiate(onward.ravel()) & _exponentiate(back.ravel())
    # First the weight that reaches each tag, before its emission. Then the tag's probability over that.
    ratios = np.zeros((emissions.shape[1] + 1, width))
    ratios[0], sums = 1, ratios[-1]

    for item, length in enumerate(lengths):
        p = filtered[item, :length]
        scores, given = p.ravel(), emissions[item].ravel()
        for index in range(len(scores)):
            scores[index] = given[index]
        for tag in range(count if length else 0):
            p[0, tag] += start[tag]
            p[-1, tag] += end[tag]
        is_exact &= _exponentiate(scores)

        for t in range(length):
            if t:
                _multiply(ratios[t], p[t - 1], onward)  # type: ignore[call-arg]
            total, too_small = 0.0, 0
            for to in range(count):
                p[t, to] *= ratios[t, to]
                total += p[t, to]
            for to in range(count):
                too_small += (p[t, to] > 0) & (p[t, to] < _SMALLEST * total)
                p[t, to] *= 1 / total
            is_exact &= too_small == 0 and total != 0
            log_partition[item] += np.log(total)

        for tag in range(count if length else 0):
            marginals[item, length - 1, tag] = p[-1, tag]
        for t in range(length - 1, 0, -1):
            for to in range(count):
                ratios[t, to] = marginals[item, t, to] / (ratios[t, to] + (ratios[t, to] == 0))
            _multiply(sums, ratios[t, :count], back)  # type: ignore[call-arg]
            for source in range(count):
                marginals[item, t - 1, source] = p[t - 1, source] * sums[source]
        for source in range(count):
            _multiply(sums, p[:-1, source], ratios[1:])  # type: ignore[call-arg]
            for to in range(count):
                moves[source, to] += onward[source, to] * sums[to]
    return is_exact


@kernel(f"b1({_CHAINS}, i8[:, ::1], f8[::1], f8[:, :, ::1], f8[:, ::1])")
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
                moves[previous, tag] -= 1
    return True


@kernel("void(f8[::1], i8[::1], f8[:, :, ::1], f8[:, :, ::1], f8[::1], f8[::1])")
def weigh(
    weights: ndarray, lengths: ndarray, marginals: ndarray, emissions: ndarray, start: ndarray, end: ndarray
) -> None:
    """Add each item's counts, times its weight, to the last three: the gradients of the scores."""
    for item, length in enumerate(lengths):
        weight = weights[item]
        for t in range(length):
            for tag in range(len(start)):
                emissions[item, t, tag] += weight * marginals[item, t, tag]
        for tag in range(len(start) if length else 0):
            start[tag] += emissions[item, 0, tag]
            end[tag] += emissions[item, length - 1, tag]
