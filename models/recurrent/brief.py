"""One layer over a few rows, without gradients, in one compiled call. Importing this module loads numba.

For one sentence or one step of a search, planning the fused kernel's work would take longer than doing it.
"""

from functools import partial

import numpy as np
import torch
from numba import njit
from torch import Tensor

from rnnsuite.models.compiled import kernel
from rnnsuite.models.recurrent.factors import copy, room
from rnnsuite.models.recurrent.stages import STAGE_TABLES, begin, elementwise
from rnnsuite.models.recurrent.threads import run_all, threads_for
from rnnsuite.models.recurrent.tiles import address, dot
from rnnsuite.models.recurrent.weights import Weights


def run(weights: Weights, x: Tensor, lengths: Tensor, start: Tensor | None) -> tuple[Tensor, Tensor]:
    """The same as `plain.run`, for float32 weights on the CPU, whose hidden size is whole vectors."""
    w, u, b, v = (np.ascontiguousarray(each.numpy()) for each in weights.tensors())
    (batch, time, _), directions, n, cell = x.shape, len(w), weights.hidden_size, weights.cell
    outputs = np.zeros((batch, time, directions * n), np.float32)
    final = np.zeros((batch, directions, cell.carried * n), np.float32) if start is None else start.numpy().copy()
    inputs = x.float().contiguous().numpy()
    given = STAGE_TABLES[cell.name], start is None, inputs, lengths.numpy(), w, u, b, v, final, outputs
    if (threads := threads_for(batch * time * (w.size + u.size))) == 1 or directions == 1:
        _run(0, directions, *given)
    else:
        run_all([partial(_run, each, each + 1, *given) for each in range(directions)], threads)
    return torch.from_numpy(outputs), torch.from_numpy(final)


@njit(inline="always")
def _longest_first(lengths: np.ndarray) -> np.ndarray:
    items, placed = np.zeros(len(lengths), np.int64), 0
    for length in range(max(lengths), -1, -1):
        for item in range(len(lengths)):
            if lengths[item] == length:
                items[placed], placed = item, placed + 1
    return items


@kernel(
    "void(i8, i8, i8[:, ::1], b1, f4[:, :, ::1], i8[:], f4[:, :, ::1], f4[:, :, ::1], f4[:, ::1], f4[:, ::1],"
    " f4[:, :, ::1], f4[:, :, ::1])"
)
def _run(
    first_direction: int,
    stop_direction: int,
    stages: np.ndarray,
    from_zero: bool,
    x: np.ndarray,
    lengths: np.ndarray,
    w: np.ndarray,
    u: np.ndarray,
    b: np.ndarray,
    v: np.ndarray,
    final: np.ndarray,
    outputs: np.ndarray,
) -> None:
    """`final` comes as the start. A row is an item at a step: all of the first item's steps, and so on."""
    n, items, firsts, rows = u.shape[2], _longest_first(lengths), np.zeros(len(x), np.int64), 0
    for item in range(len(x)):
        firsts[item], rows = rows, rows + lengths[item]
    inputs, gates, saved = room(rows, x.shape[2]), room(rows, w.shape[1]), room(len(x), 2 * n)
    for item in range(len(x)):
        for time in range(lengths[item]):
            copy(inputs[firsts[item] + time], x[item, time])
    for d in range(first_direction, stop_direction):
        dot(gates, inputs[:, : x.shape[2]], w[d], False)
        state, product = begin(final[:, d], items, stages, u[d])
        active, shared = len(x), (address(v, d, 0), address(v, d, 0), address(b, d, 0))
        for step in range(lengths[items[0]]):
            while lengths[items[active - 1]] <= step:
                active -= 1
            for stage in range(len(stages)):
                first, stop = stages[stage, 1] * n, stages[stage, 2] * n
                if step or not from_zero:
                    h = state[:active, stage * n : (stage + 1) * n]
                    dot(product[:active, first:stop], h, u[d, first:stop], step % 2 == 1)
                for slot in range(active):
                    item = items[slot]
                    time = lengths[item] - 1 - step if d else step
                    tape = address(gates, firsts[item] + time, 0), address(saved, slot, 0)
                    own = address(product, slot, 0), address(state, slot, 0)
                    output = address(outputs[item], time, d * n)
                    elementwise((stages[stage, 0], False, n, *tape, *own, *shared, output, *tape, output))
        for slot in range(len(x)):
            copy(final[items[slot], d], state[slot])
