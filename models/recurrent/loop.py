"""The compiled time loop, which serves every cell in both passes. Importing this module loads numba."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit
from numba.core import cgutils

from rnnsuite.models.compiled import kernel
from rnnsuite.models.recurrent.cells import CELL_BY_NAME, Cell
from rnnsuite.models.recurrent.gates import STAGES, Step
from rnnsuite.models.recurrent.plan import Plan, Stretch
from rnnsuite.models.recurrent.products import Dotted, empty, whole_vectors
from rnnsuite.models.recurrent.simd import LANES, Blocks, floats_at, flushed, instructions
from rnnsuite.models.recurrent.tiles import address, dot, multiply, pair

_NUMBERED = [(name, index) for name, stages in STAGES.items() for index in range(len(stages))]


def _table(name: str) -> np.ndarray:
    gates = [stage.gates or range(CELL_BY_NAME[name].recurrent) for stage in STAGES[name]]
    return np.array([(_NUMBERED.index((name, k)), each.start, each.stop) for k, each in enumerate(gates)], np.int64)


# A row for each stage of a cell: its number, its first gate and its past-last one.
_STAGE_TABLES = {name: _table(name) for name in STAGES}


def _forward(cell: Cell, index: int, step: Step, bias: Blocks, output: Blocks) -> None:
    stages = STAGES[cell.name]
    if index == 0:
        step.gates.add(list(bias))
        if cell.saved:
            step.saved[0] = step.state[0]
    stages[index].forward(step)
    if index == len(stages) - 1:
        step.state.write(*map(flushed, step.state))
        output[0] = step.state[0]


def _backward(cell: Cell, index: int, step: Step, d_bias: Blocks, d_output: Blocks) -> None:
    stages = STAGES[cell.name]
    if index == len(stages) - 1:
        d_h, *others = step.state
        step.state.write(*map(flushed, [d_h + d_output[0], *others]))
    stages[index].backward(step)
    if index == 0:
        d_bias.add(list(step.gates))


@instructions
def _elementwise(
    builder: ir.IRBuilder, number: ir.Value, backward: ir.Value, hidden: ir.Value, *rows: ir.Value
) -> None:
    """Run one stage for one item.

    `rows` are the addresses of a `Step`'s arrays, the bias, the output, and the next item's gates, saved and output.
    The CPU would not fetch those ahead unless told to.
    """
    starts = [floats_at(builder, row) for row in rows]

    def write(run: Any, cell: Cell, index: int) -> None:
        counts = [cell.gates, cell.saved, cell.recurrent, cell.carried, cell.vectors, cell.vectors]
        counts += [cell.gates, 1, cell.gates, cell.saved, 1]
        with cgutils.for_range_slice(builder, hidden.type(0), hidden, hidden.type(LANES)) as (unit, _):
            *step, bias, output, next_gates, next_saved, next_output = (
                Blocks(builder, builder.gep(start, [unit]), hidden, count)
                for start, count in zip(starts, counts, strict=True)
            )
            for blocks in (next_gates, next_saved, next_output):
                blocks.prefetch()
            run(cell, index, Step(*step), bias, output)

    for case, (name, index) in enumerate(_NUMBERED):
        is_case = builder.icmp_signed("==", number, number.type(case))
        with builder.if_then(is_case), builder.if_else(backward) as branches:
            for branch, run in zip(branches, (_backward, _forward), strict=True):
                with branch:
                    write(run, CELL_BY_NAME[name], index)


@njit(inline="always")
def _product(result: np.ndarray, left: np.ndarray, panels: np.ndarray, pairs: np.ndarray, add: bool) -> None:
    """In bf16, if there is room for it in `pairs`."""
    if len(pairs):
        pair(pairs, left)
    factor = pairs[: len(left), : panels.shape[1]] if len(pairs) else left
    multiply(result, factor[None], panels, len(pairs) > 0, add)


@kernel(
    "void(i8[:, ::1], b1, b1, b1, i8[::1], i8[::1], f4[:, ::1], f4[:, ::1], f4[:, :],"
    " f4[:, :, :], f4[::1], f4[::1], f4[::1], f4[:, ::1], f4[:, ::1], f4[:, ::1])"
)
def _sweep(
    stages: np.ndarray,
    backward: bool,
    dotted: bool,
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
            if multiplies and dotted:
                dot(uh, h, panels[first // LANES : stop // LANES])
            elif multiplies and not backward:
                _product(uh, h, panels[first // LANES : stop // LANES], pairs, False)
            for slot in range(active):
                row = first_row + slot
                ahead = min(row + 1, len(places) - 1)
                tape = address(gates, row, 0), address(saved, row * moves, 0)
                own = address(product, slot, 0), address(state, slot, 0), *shared, address(outputs, places[row], 0)
                later = address(gates, ahead, 0), address(saved, ahead * moves, 0), address(outputs, places[ahead], 0)
                _elementwise((stages[stage, 0], backward, n, *tape, *own, *later))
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
        stages, self._from_zero = _STAGE_TABLES[plan.cell.name], plan.from_zero
        self._how = stages, backward, isinstance(plan.inside, Dotted)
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
