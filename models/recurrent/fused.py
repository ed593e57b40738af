"""One layer on the CPU. For each stretch of time, a thread makes the large products and runs the compiled loop."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn.functional import pad

from rnnsuite.models.recurrent.loop import Sweep
from rnnsuite.models.recurrent.plan import Plan, Task
from rnnsuite.models.recurrent.products import empty, whole_vectors
from rnnsuite.models.recurrent.sizes import LANES
from rnnsuite.models.recurrent.weights import Weights

# For each task, the `gates` and `saved` of a `Sweep`.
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
    tapes: Tapes = {}

    def work(number: int, task: Task) -> None:
        d = task.direction
        w_t, sweep = plan.around.factor(w[d], True), Sweep(plan, False, final[task.items, d], u[d], b[d], v[d], v[d])
        kept = len(task.places) * plan.keeps_steps
        # With a spare vector: rows a power of two apart share a cache set.
        gates = empty(kept or max(each.rows.stop - each.rows.start for each in task.stretches), w.shape[1] + LANES)
        tapes[number] = _, saved = gates, empty(kept or 1, cell.saved * n)
        for stretch in task.stretches:
            places = task.places[stretch.rows]
            rows = stretch.rows if kept else slice(len(places))
            plan.around.multiply(gates[rows], x.take(places, axis=0), w_t)
            sweep(stretch, places, gates[rows], saved[rows], outputs[:, d])
        final[task.items, d] = sweep.state

    plan.run(work)
    return torch.from_numpy(outputs.reshape(batch, time, -1)), torch.from_numpy(final), tapes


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
    (needs_x, needs_w, needs_u, *_), cell, around = needs, plan.cell, plan.around
    x, d_outputs, d_start = x.reshape(-1, size), d_outputs.reshape(len(x) * time, directions, n), d_final.copy()
    d_x = np.zeros((directions, len(x) * needs_x, size), np.float32)
    d_w, d_u = empty(plan.shares, directions, width, whole_vectors(size)), empty(plan.shares, *u.shape)
    d_b, d_v = (np.zeros((plan.shares, *each.shape), np.float32) for each in (b, v))

    def work(number: int, task: Task) -> None:
        d, own, (gates, saved) = task.direction, (task.share, task.direction), tapes.pop(number)
        w_ready = around.factor(w[d]) if needs_x else None
        sweep = Sweep(plan, True, d_start[task.items, d], u[d], d_b[own], v[d], d_v[own])
        for done, stretch in enumerate(reversed(task.stretches)):
            rows, places, add = stretch.rows, task.places[stretch.rows], done > 0
            sweep(stretch, places, gates[rows], saved[rows], d_outputs[:, d])
            d_gates = gates[rows, :width]
            if needs_x:
                around.multiply(d_rows := empty(len(places), whole_vectors(size)), d_gates, w_ready)
                d_x[d, places] = d_rows[:, :size]
            ready = around.factor(d_gates) if needs_w or needs_u else None
            if needs_w:
                around.outer(d_w[own], ready, around.factor(x.take(places, axis=0)), add)
            if needs_u and cell.recurrent:
                _gradient_of_u(plan, d_u[own], d_gates, ready, saved[rows], add)
        d_start[task.items, d] = sweep.state

    plan.run(work)
    totals = [each[0] if len(each) == 1 else each.sum(axis=0) for each in (d_x, d_w[..., :size], d_u, d_b, d_v)]
    return [totals[0].reshape(batch * needs_x, time, size), *totals[1:], d_start]


def _gradient_of_u(plan: Plan, d_u: np.ndarray, d_gates: np.ndarray, ready: Any, saved: np.ndarray, add: bool) -> None:
    """`ready` is `d_gates` as a factor."""
    n, factor, outer = d_u.shape[1], plan.around.factor, plan.around.outer
    h, other = factor(saved[:, :n]), saved[:, n:]
    if plan.cell.name not in ("gru", "gru-classic"):
        outer(d_u, ready, h, add)
        return
    # The reset gate comes after the candidate's product in `gru`, and before it in `gru-classic`.
    d_product, source = (other, h) if plan.cell.name == "gru" else (d_gates[:, 2 * n :], factor(other))
    outer(d_u[: 2 * n], factor(d_gates[:, : 2 * n]), h, add)
    outer(d_u[2 * n :], factor(d_product), source, add)
