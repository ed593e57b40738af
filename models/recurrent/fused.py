"""One layer on the CPU. Each thread takes a task through the compiled loop, in both passes."""

from functools import reduce
from operator import iadd
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn.functional import pad

from rnnsuite.models.compiled import loaded
from rnnsuite.models.recurrent import loop
from rnnsuite.models.recurrent.cells import Cell
from rnnsuite.models.recurrent.plan import Plan, Task
from rnnsuite.models.recurrent.products import by_torch, empty
from rnnsuite.models.recurrent.sizes import LANES
from rnnsuite.models.recurrent.stages import STAGE_TABLES
from rnnsuite.models.recurrent.weights import Weights

# For each task, the `gates` and `saved` of its rows.
Tapes = dict[int, tuple[np.ndarray, np.ndarray]]


def run(weights: Weights, x: Tensor, lengths: Tensor, start: Tensor | None) -> tuple[Tensor, Tensor]:
    """The same as `plain.run`, for float32 weights on the CPU."""
    w, u, b, v = weights.tensors()
    n, spare = weights.hidden_size, -weights.hidden_size % LANES
    if spare:  # The loop works on whole vectors. Units without weights affect no other.
        w, u, b, v = (_resized(each, 1, n, spare) for each in (w, pad(u, (0, spare)), b, v))
        start = None if start is None else _resized(start, 2, n, spare)
    plan = Plan(weights.cell, lengths.numpy(), x.shape[1], w.shape, start is None)
    given = plan, x.float(), w, u, b, v, start
    outputs, final = _Layer.apply(*given) if plan.keeps_steps else _forward(*given)[:2]
    if spare:
        return _resized(outputs, 2, n + spare, -spare), _resized(final, 2, n + spare, -spare)
    return outputs, final


def _resized(tensor: Tensor, axis: int, block: int, change: int) -> Tensor:
    """Lengthen or shorten each of the blocks that lie along `axis`."""
    blocks = tensor.unflatten(axis, (tensor.shape[axis] // block, block))
    return pad(blocks, (0, 0) * (tensor.dim() - axis - 1) + (0, change)).flatten(axis, axis + 1)


def _arrays(*tensors: Tensor) -> list[np.ndarray]:
    return [np.ascontiguousarray(each.numpy(force=True)) for each in tensors]


def _forward(plan: Plan, *tensors: Any) -> tuple[Tensor, Tensor, Tapes]:
    """Of x, W, U, b, v and the start. Returns the outputs, the final state, and what the backward pass reads."""
    (x, w, u, b, v), start, cell = _arrays(*tensors[:5]), tensors[5], plan.cell
    (batch, time, size), directions, n = x.shape, len(w), u.shape[2]
    x, outputs = x.reshape(-1, size), empty(batch * time, directions, n)
    if plan.is_padded:
        outputs.fill(0)
    final = np.zeros((batch, directions, cell.carried * n), np.float32) if start is None else _arrays(start)[0].copy()
    tapes = {number: _tapes(plan, task, w.shape[1], n) for number, task in enumerate(plan.tasks)}

    def work(number: int, task: Task) -> None:
        d, dtype = task.direction, plan.torch_dtype
        if dtype:
            by_torch(dtype, tapes[number][0], x[task.places], w[d].T)
        weights = w[d], u[d], b[d], v[d]
        loop.forward(plan.how, task[2:], weights, tapes[number], x, outputs[:, d], final[:, d], not dtype)

    plan.run(work)
    return torch.from_numpy(outputs.reshape(batch, time, -1)), torch.from_numpy(final), tapes


def _tapes(plan: Plan, task: Task, width: int, n: int) -> tuple[np.ndarray, np.ndarray]:
    rows = len(task.places)
    at_once = rows if plan.keeps_steps or plan.torch_dtype else max(b - a for *_, a, b in task.stretches.tolist())
    # With a spare vector: rows a power of two apart share a cache set.
    return empty(at_once, width + LANES), empty(rows if plan.keeps_steps else 1, plan.cell.saved * n)


class _Layer(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, plan: Plan, *tensors: Any) -> tuple[Tensor, Tensor]:
        ctx.plan = plan
        ctx.save_for_backward(*tensors)
        outputs, final, ctx.tapes = _forward(plan, *tensors)
        return outputs, final

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_outputs: Tensor, d_final: Tensor) -> tuple[Tensor | None, ...]:
        # The gradients overwrite the tapes, so a graph that was retained has to make them again.
        tapes, ctx.tapes = ctx.tapes or _forward(ctx.plan, *ctx.saved_tensors)[2], None
        needs = ctx.needs_input_grad[1:]
        found = _backward(ctx.plan, tapes, needs, *_arrays(*ctx.saved_tensors[:5], d_outputs, d_final))
        return None, *(torch.from_numpy(each) if needed else None for each, needed in zip(found, needs, strict=True))


def _backward(plan: Plan, tapes: Tapes, needs: tuple[bool, ...], *arrays: np.ndarray) -> list[np.ndarray]:
    """The gradients of x, W, U, b, v and the start. Those that it does not need may hold anything."""
    x, w, u, b, v, d_outputs, d_final = arrays
    (batch, time, size), (directions, width, _), n = x.shape, w.shape, u.shape[2]
    x, d_outputs, d_start = x.reshape(-1, size), d_outputs.reshape(len(x) * time, directions, n), d_final.copy()
    (needs_x, needs_w, needs_u), cell, dtype = needs[:3], plan.cell, plan.torch_dtype
    around = (False,) * 3 if dtype else (needs_x, needs_w, needs_u and cell.recurrent > 0)
    backward = loaded("recurrent.loop_back").backward
    d_x = (np.zeros if plan.is_padded else np.empty)((directions, len(x) * needs_x, size), np.float32)
    d_w, d_u = empty(plan.shares, directions, width, size + -size % LANES), empty(plan.shares, *u.shape)
    d_b, d_v = (np.zeros((plan.shares, *each.shape), np.float32) for each in (b, v))

    def work(number: int, task: Task) -> None:
        d, own, (gates, saved) = task.direction, (task.share, task.direction), tapes.pop(number)
        given = plan.how, task[2:], (w[d], u[d], b[d], v[d]), (gates, saved), x, d_outputs[:, d], d_start[:, d]
        backward(*given, d_x[d], (d_w[own], d_u[own], d_b[own], d_v[own]), around, cell.scales_product)
        if dtype and needs_x:
            by_torch(dtype, d_rows := empty(len(gates), size), gates[:, :width], w[d])
            d_x[d, task.places] = d_rows
        if dtype and needs_w:
            by_torch(dtype, d_w[own], gates[:, :width].T, x[task.places])
        if dtype and needs_u and cell.recurrent:
            _gradient_of_u(dtype, cell, d_u[own], gates[:, :width], saved)

    plan.run(work)
    totals = [_total(each) for each in (d_x, d_w[..., :size], d_u, d_b, d_v)]
    return [totals[0].reshape(batch * needs_x, time, size), *totals[1:], d_start]


def _gradient_of_u(dtype: torch.dtype, cell: Cell, d_u: np.ndarray, d_gates: np.ndarray, saved: np.ndarray) -> None:
    n = d_u.shape[1]
    if cell.scales_product:
        d_gates[:, -n:] = saved[:, n:]
    for stage, (_, first, stop) in enumerate(STAGE_TABLES[cell.name] * n):
        by_torch(dtype, d_u[first:stop], d_gates[:, first:stop].T, saved[:, stage * n : (stage + 1) * n])


def _total(parts: np.ndarray) -> np.ndarray:
    """Their sum along the first axis, in the place of the first."""
    return reduce(iadd, parts) if len(parts) else parts.sum(axis=0)
