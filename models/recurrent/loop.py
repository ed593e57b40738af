"""The compiled time loop, which serves every cell in both passes. Importing this module loads numba."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from rnnsuite.models.compiled import kernel
from rnnsuite.models.recurrent.cells import CELL_BY_NAME, Cell
from rnnsuite.models.recurrent.gates import STAGES, Step
from rnnsuite.models.recurrent.products import multiply, panels_of
from rnnsuite.models.recurrent.simd import LANES, Blocks, flushed

_NUMBERED = [(name, index) for name, stages in STAGES.items() for index in range(len(stages))]


def _table(name: str) -> np.ndarray:
    gates = [stage.gates or range(CELL_BY_NAME[name].recurrent) for stage in STAGES[name]]
    return np.array([(_NUMBERED.index((name, k)), each.start, each.stop) for k, each in enumerate(gates)], np.int64)


# A row for each stage of a cell: its number, its first gate and its past-last one.
STAGE_TABLES = {name: _table(name) for name in STAGES}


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


@intrinsic
def _elementwise(typing: Any, number: Any, backward: Any, hidden: Any, rows: Any) -> Any:
    """Run one stage for one item.

    `rows` are the arrays of a `Step`, the bias, the output, and the next item's gates, saved and output.
    Those lie far apart, so the CPU would not fetch them ahead unless told to.
    """

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        number, backward, hidden, rows = arguments
        starts = [
            context.make_array(kind)(context, builder, row).data
            for kind, row in zip(signature.args[3], cgutils.unpack_tuple(builder, rows), strict=True)
        ]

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

    return types.void(types.int64, types.boolean, types.int64, rows), generate


@kernel(
    "void(i8[:, ::1], b1, b1, i8, i8[::1], i8[::1], i8[::1], f4[:, ::1], f4[:, ::1],"
    " f4[:, ::1], f4[::1], f4[::1], f4[::1], f4[:, :, ::1], f4[:, :, :, ::1])"
)
def sweep(
    stages: np.ndarray,
    backward: bool,
    from_zero: bool,
    direction: int,
    items: np.ndarray,
    lengths: np.ndarray,
    first_rows: np.ndarray,
    gates: np.ndarray,
    saved: np.ndarray,
    u: np.ndarray,
    bias: np.ndarray,
    vector: np.ndarray,
    d_vector: np.ndarray,
    states: np.ndarray,
    outputs: np.ndarray,
) -> None:
    """Take `items`, which come longest first, through all their steps in one direction.

    Step t of an item is row `first_rows[item] + t` of `gates`, and of `saved` unless that has no rows.
    `states` (batch, directions, state) goes from the start to the final state, and `outputs`
    (batch, time, directions, hidden) is filled. In the backward pass those two and `bias` are gradients:
    `outputs` is read, `states` goes from the final state's to the start's, and `bias` is added to.
    """
    n, width = outputs.shape[3], states.shape[2]
    # The spare vector keeps rows from lying a power of two apart, where they would share a cache set.
    state = np.zeros((len(items), max(width, len(stages) * n) + LANES), np.float32)
    product = np.zeros((len(items), len(u) + LANES), np.float32)
    unsaved = np.empty(saved.shape[1], np.float32)
    panels = panels_of(u, transposed=not backward)
    for slot in range(len(items)):
        for unit in range(width):
            state[slot, unit] = states[items[slot], direction, unit]

    steps = lengths[items[0]]
    for tick in range(steps):
        step = steps - 1 - tick if backward else tick
        active = 0
        while active < len(items) and lengths[items[active]] > step:
            active += 1
        multiplies = step > 0 or not from_zero
        for turn in range(len(stages)):
            stage = len(stages) - 1 - turn if backward else turn
            first, stop = stages[stage, 1] * n, stages[stage, 2] * n
            h, uh = state[:active, stage * n : (stage + 1) * n], product[:active, first:stop]
            if multiplies and not backward:
                multiply(uh, h, panels[first // LANES : stop // LANES, :], backward)
            for slot in range(active):
                item, next_item = items[slot], items[min(slot + 1, active - 1)]
                t = lengths[item] - 1 - step if direction else step
                next_t = lengths[next_item] - 1 - step if direction else step
                row, next_row = first_rows[item] + t, first_rows[next_item] + next_t
                kept, next_kept = (saved[row], saved[next_row]) if len(saved) else (unsaved, unsaved)
                current = (gates[row], kept, product[slot], state[slot], vector, d_vector)
                ahead = (gates[next_row], next_kept, outputs[next_item, next_t, direction])
                rows = (*current, bias, outputs[item, t, direction], *ahead)
                _elementwise(stages[stage, 0], backward, n, rows)  # type: ignore[call-arg]
            if multiplies and backward:
                multiply(h, uh, panels[:, first:stop], backward)

    for slot in range(len(items)):
        for unit in range(width):
            states[items[slot], direction, unit] = state[slot, unit]
