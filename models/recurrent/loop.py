"""A thread's whole task, for every cell, as one compiled call. Importing this module loads numba.

With Python between the products, the threads would sleep on its lock for as long as a small layer takes.

    how      the cell's stages, whether products are in bf16, and whether the start is zero
    task     a `Task`'s items, places, active and stretches
    weights  one direction's W, U, b and v
    tapes    `gates` and `saved` of `Step`, with a row for each of the task's

Without `around`, the products around the time loop are left to the caller.
"""

import numpy as np
from numba import njit

from rnnsuite.models.compiled import kernel
from rnnsuite.models.recurrent.factors import copy, factor, multiply, taken
from rnnsuite.models.recurrent.sizes import LANES
from rnnsuite.models.recurrent.stages import begin, elementwise
from rnnsuite.models.recurrent.tiles import address

How = tuple[np.ndarray, bool, bool]
Arrays = tuple[np.ndarray, ...]
WEIGHTS = "Tuple((f4[:, ::1], f4[:, ::1], f4[::1], f4[::1]))"
BOTH_PASSES = (
    f"Tuple((i8[:, ::1], b1, b1)), Tuple((i8[:], i8[::1], i8[::1], i8[:, ::1])), {WEIGHTS},"
    " UniTuple(f4[:, ::1], 2), f4[:, :], f4[:, :], f4[:, :]"
)


@njit(inline="always")
def sweep(
    backward: bool, how: How, actives: np.ndarray, places: np.ndarray, rows: Arrays, fixed: Arrays, starts: bool
) -> None:
    """One stretch of time, which `starts` the task or not. If `saved` has only one row, all steps use that.

    In the backward pass `state`, `outputs` and `bias` are gradients. The first goes from the final state's to the
    start's, the second is read, and the third is added to, as is `d_vector`.
    """
    (stages, paired, from_zero), (gates, saved, outputs) = how, rows
    panels, bias, vector, d_vector, state, product = fixed
    n, each, moves = outputs.shape[1], 1 + paired, int(len(saved) > 1)
    shared = np.int64(vector.ctypes.data), np.int64(d_vector.ctypes.data), np.int64(bias.ctypes.data)
    done = 0
    for tick in range(len(actives)):
        step = len(actives) - 1 - tick if backward else tick
        active = actives[step]
        first_row, done = len(places) - done - active if backward else done, done + active
        for turn in range(len(stages)):
            stage = len(stages) - 1 - turn if backward else turn
            first, stop = stages[stage, 1] * n, stages[stage, 2] * n
            h, uh = state[:active, stage * n : (stage + 1) * n], product[:active, first:stop]
            multiplies = stop > first and not (from_zero and starts and step == 0)
            if multiplies and not backward:
                multiply(uh, h, panels[first // LANES : stop // LANES], paired, False)
            for slot in range(active):
                row = first_row + slot
                ahead = min(row + 1, len(places) - 1)
                tape = address(gates, row, 0), address(saved, row * moves, 0)
                own = address(product, slot, 0), address(state, slot, 0), *shared, address(outputs, places[row], 0)
                later = address(gates, ahead, 0), address(saved, ahead * moves, 0), address(outputs, places[ahead], 0)
                elementwise((stages[stage, 0], backward, n, *tape, *own, *later))
            if multiplies and backward:
                multiply(h, uh, panels[:, first // each : stop // each], paired, True)


@kernel(f"void({BOTH_PASSES}, b1)")
def forward(
    how: How,
    task: Arrays,
    weights: Arrays,
    tapes: Arrays,
    x: np.ndarray,
    outputs: np.ndarray,
    states: np.ndarray,
    around: bool,
) -> None:
    """x, outputs: (batch * time, width). `states` (batch, state) go from the start to the final ones.

    Where no backward pass will follow, `gates` may have the rows of one stretch, and `saved` one row.
    """
    (stages, paired, _), (items, places, active, stretches), (w, u, b, v), (gates, saved) = how, task, weights, tapes
    state, product = begin(states, items, stages, u)
    w_t, fixed = factor(w[: len(w) * around], True, paired), (factor(u, True, paired), b, v, v, state, product)
    for step, next_step, row, next_row in stretches:
        own = gates[row:next_row] if len(gates) == len(places) else gates[: next_row - row]
        if around:
            multiply(own, taken(x, places[row:next_row], x.shape[1]), w_t, paired, False)
        rows = own, saved[row:next_row] if len(saved) > 1 else saved, outputs
        sweep(False, how, active[step:next_step], places[row:next_row], rows, fixed, step == 0)
    for slot, item in enumerate(items):
        copy(states[item], state[slot])
