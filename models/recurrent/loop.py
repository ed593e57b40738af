"""The compiled time loop, which serves every cell in both passes. Importing this module loads numba."""

import numpy as np
from numba import njit

from rnnsuite.models.compiled import kernel
from rnnsuite.models.recurrent.plan import Plan, Stretch
from rnnsuite.models.recurrent.products import empty, whole_vectors
from rnnsuite.models.recurrent.sizes import LANES
from rnnsuite.models.recurrent.stages import STAGE_TABLES, elementwise
from rnnsuite.models.recurrent.tiles import address, multiply, pair


@njit(inline="always")
def _product(result: np.ndarray, left: np.ndarray, panels: np.ndarray, pairs: np.ndarray, add: bool) -> None:
    """In bf16, if there is room for it in `pairs`."""
    if len(pairs):
        pair(pairs, left)
    factor = pairs[: len(left), : panels.shape[1]] if len(pairs) else left
    multiply(result, factor[None], panels, len(pairs) > 0, add)


@kernel(
    "void(i8[:, ::1], b1, b1, i8[::1], i8[::1], f4[:, ::1], f4[:, ::1], f4[:, :],"
    " f4[:, :, :], f4[::1], f4[::1], f4[::1], f4[:, ::1], f4[:, ::1], f4[:, ::1])"
)
def _sweep(
    stages: np.ndarray,
    backward: bool,
    from_zero: bool,
    actives: np.ndarray,
    places: np.ndarray,
    gates: np.ndarray,
    saved: np.ndarray,
    outputs: np.ndarray,
    panels: np.ndarray,
    bias: np.ndarray,
    vector: np.ndarray,
    d_vector: np.ndarray,
    state: np.ndarray,
    product: np.ndarray,
    pairs: np.ndarray,
) -> None:
    n, each, moves = outputs.shape[1], 2 if len(pairs) else 1, int(len(saved) > 1)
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
            multiplies = stop > first and (step > 0 or not from_zero)
            if multiplies and not backward:
                _product(uh, h, panels[first // LANES : stop // LANES], pairs, False)
            for slot in range(active):
                row = first_row + slot
                ahead = min(row + 1, len(places) - 1)
                tape = address(gates, row, 0), address(saved, row * moves, 0)
                own = address(product, slot, 0), address(state, slot, 0), *shared, address(outputs, places[row], 0)
                later = address(gates, ahead, 0), address(saved, ahead * moves, 0), address(outputs, places[ahead], 0)
                elementwise((stages[stage, 0], backward, n, *tape, *own, *later))
            if multiplies and backward:
                _product(h, uh, panels[:, first // each : stop // each], pairs, True)


class Sweep:
    """One task's way through time, a stretch at a call. `state` (items, state) goes from the start to the final one.

    In the backward pass `state`, `outputs` and `bias` are gradients. The first goes from the final state's to the
    start's, the second is read, and the third is added to, as is `d_vector`.
    """

    def __init__(self, plan: Plan, backward: bool, start: np.ndarray, u: np.ndarray, *vectors: np.ndarray) -> None:
        """`vectors` are the bias, v and `d_vector`."""
        (items, width), (gates, n) = start.shape, u.shape
        stages, self._from_zero = STAGE_TABLES[plan.cell.name], plan.from_zero
        self._how = stages, backward
        # The spare vector keeps rows from lying a power of two apart, where they would share a cache set.
        state, product = empty(items, max(width, len(stages) * n) + LANES), empty(items, gates + LANES)
        state[:], product[:] = 0, 0
        self.state = state[:, :width]
        self.state[:] = start
        pairs = empty(items * plan.inside.paired, whole_vectors(gates // 2) + LANES)
        self._fixed = plan.inside.factor(u, not backward), *vectors, state, product, pairs

    def __call__(self, stretch: Stretch, places: np.ndarray, *arrays: np.ndarray) -> None:
        """`arrays` are `gates` and `saved` with the stretch's rows, and `outputs` (batch * time, hidden).

        If `saved` has only one row, all steps use that.
        """
        from_zero = self._from_zero and not stretch.first
        _sweep(*self._how, from_zero, stretch.active, places, *arrays, *self._fixed)
