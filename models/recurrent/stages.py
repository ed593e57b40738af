"""The stages of all cells as one compiled function, which the time loops call between their products."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit
from numba.core import cgutils

from rnnsuite.models.recurrent.cells import CELL_BY_NAME, Cell
from rnnsuite.models.recurrent.factors import taken
from rnnsuite.models.recurrent.gates import STAGES, Step
from rnnsuite.models.recurrent.simd import Blocks, floats_at, flushed, instructions
from rnnsuite.models.recurrent.sizes import LANES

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


@instructions
def elementwise(builder: ir.IRBuilder, number: ir.Value, backward: ir.Value, hidden: ir.Value, *rows: ir.Value) -> None:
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
def begin(states: np.ndarray, items: np.ndarray, stages: np.ndarray, u: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `state` and `product` of a `Step`, with a row for each item."""
    state = taken(states, items, max(states.shape[1], len(stages) * u.shape[1]))
    return state, taken(states[:, :0], items, len(u))
