"""The backward pass of `loop`, apart from it so that predicting never waits for this to compile."""

import numpy as np

from rnnsuite.models.compiled import kernel
from rnnsuite.models.recurrent.factors import copy, factor, multiply, outer, room, taken
from rnnsuite.models.recurrent.loop import BOTH_PASSES, WEIGHTS, Arrays, How, sweep
from rnnsuite.models.recurrent.sizes import LANES
from rnnsuite.models.recurrent.stages import begin
from rnnsuite.models.recurrent.tiles import cut


@kernel(f"void({BOTH_PASSES}, f4[:, :], {WEIGHTS}, UniTuple(b1, 3), b1)")
def backward(
    how: How,
    task: Arrays,
    weights: Arrays,
    tapes: Arrays,
    x: np.ndarray,
    d_outputs: np.ndarray,
    d_states: np.ndarray,
    d_x: np.ndarray,
    d_weights: Arrays,
    around: tuple[bool, bool, bool],
    scales_product: bool,
) -> None:
    """The gradients overwrite the tapes. `around` says whether to make those of x, W and U."""
    (stages, paired, _), (items, places, active, stretches), (w, u, _b, v), (gates, saved) = how, task, weights, tapes
    (d_w, d_u, d_b, d_v), (needs_x, needs_w, needs_u), n = d_weights, around, u.shape[1]
    state, product = begin(d_states, items, stages, u)
    w_ready = factor(w[: len(w) * needs_x], False, paired)
    fixed = factor(u, False, paired), d_b, v, d_v, state, product
    for step, next_step, row, next_row in stretches[::-1]:
        own, add = places[row:next_row], next_row < len(places)
        d_gates, kept = gates[row:next_row, : len(w)], saved[row:next_row]
        sweep(True, how, active[step:next_step], own, (d_gates, kept, d_outputs), fixed, step == 0)
        if needs_x:
            d_rows = room(len(own), x.shape[1])
            multiply(d_rows, d_gates, w_ready, paired, False)
            for at, place in enumerate(own):
                copy(d_x[place], d_rows[at])
        ready = factor(d_gates[: len(own) * (needs_w or needs_u)], False, paired)
        if needs_w:
            outer(d_w, ready, factor(taken(x, own, x.shape[1]), False, paired), paired, add)
        if needs_u and scales_product:
            cut(ready[-n // LANES :], kept[:, n:], False, paired)
        for stage in range(len(stages) * needs_u):
            first, stop = stages[stage, 1] * n, stages[stage, 2] * n
            h = factor(kept[:, stage * n : (stage + 1) * n], False, paired)
            outer(d_u[first:stop], ready[first // LANES : stop // LANES], h, paired, add)
    for slot, item in enumerate(items):
        copy(d_states[item], state[slot])
