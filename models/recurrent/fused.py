"""One layer on the CPU: large products for all real steps at once, around the compiled time loop."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn.functional import pad

from rnnsuite.models.recurrent.plan import Plan, Tape, empty, zeros
from rnnsuite.models.recurrent.simd import LANES
from rnnsuite.models.recurrent.weights import Weights


def run(weights: Weights, x: Tensor, lengths: Tensor, start: Tensor | None) -> tuple[Tensor, Tensor]:
    """The same as `plain.run`, for float32 weights on the CPU."""
    w, u, b, v = weights.tensors()
    n, spare = weights.hidden_size, -weights.hidden_size % LANES
    if spare:  # The loop works on whole vectors. Units without weights affect no other.
        w, u, b, v = (_resized(each, 1, n, spare) for each in (w, pad(u, (0, spare)), b, v))
        start = None if start is None else _resized(start, 2, n, spare)
    plan = Plan(weights.cell, lengths.contiguous().numpy(), x.shape[1], from_zero=start is None)
    outputs, final = _Layer.apply(plan, x.float(), w, u, b, v, start)
    if spare:
        return _resized(outputs, 2, n + spare, -spare), _resized(final, 2, n + spare, -spare)
    return outputs, final


def _resized(tensor: Tensor, axis: int, block: int, change: int) -> Tensor:
    """Lengthen or shorten each of the blocks that lie along `axis`."""
    blocks = tensor.unflatten(axis, (tensor.shape[axis] // block, block))
    return pad(blocks, (0, 0) * (tensor.dim() - axis - 1) + (0, change)).flatten(axis, axis + 1)


def _forward(
    plan: Plan, x: Tensor, w: Tensor, u: Tensor, b: Tensor, v: Tensor, start: Tensor | None
) -> tuple[Tensor, Tensor, Tape]:
    """x: (rows, input). Returns the outputs, the final state, and the tape that the backward pass reads."""
    directions, n, batch = len(w), u.shape[2], len(plan.lengths)
    # With a spare vector: rows a power of two apart share a cache set, which slows the weights' gradients.
    gates = empty(directions, plan.rows, w.shape[1] + LANES)
    saved = empty(directions, plan.rows if plan.keeps_steps else 0, plan.cell.saved * n)
    for d in range(directions):
        plan.multiply(x, w[d].T, gates[d, :, :-LANES])
    outputs = zeros(batch, plan.time, directions * n)
    final = x.new_zeros(batch, directions, plan.cell.carried * n)
    if start is not None:
        final.copy_(start)
    plan.sweep((gates, saved), u, b, v, final, outputs, backward=False)
    return outputs, final, (gates, saved)


class _Layer(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, plan: Plan, x: Tensor, *others: Any) -> tuple[Tensor, Tensor]:
        x = plan.packed(x)
        ctx.plan = plan
        ctx.save_for_backward(x, *others)
        outputs, final, ctx.tape = _forward(plan, x, *others)
        return outputs, final

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_outputs: Tensor, d_final: Tensor) -> tuple[Tensor | None, ...]:
        plan, (x, w, u, b, v, start) = ctx.plan, ctx.saved_tensors
        # The gradients overwrite the tape, so a graph that was retained has to make it again.
        tape, ctx.tape = ctx.tape or _forward(plan, x, w, u, b, v, start)[2], None
        d_start = d_final.clone(memory_format=torch.contiguous_format)
        d_b, d_v = plan.sweep(tape, u, b, v, d_start, d_outputs, backward=True)
        _, needs_x, needs_w, needs_u, *_ = ctx.needs_input_grad
        d_x, d_w, d_u = empty(*x.shape), w.new_empty(w.shape), u.new_empty(u.shape)
        for d, (d_gates, saved) in enumerate(zip(*tape, strict=True)):
            d_gates = d_gates[:, :-LANES].to(plan.dtype)
            if needs_x:
                plan.multiply(d_gates, w[d], d_x, add=d > 0)
            if needs_w:
                plan.multiply(d_gates.T, x, d_w[d])
            if needs_u and plan.cell.recurrent:
                _gradient_of_u(plan, d_gates, saved, d_u[d])
        return (
            None,
            plan.unpacked(d_x) if needs_x else None,
            d_w if needs_w else None,
            d_u if needs_u else None,
            d_b,
            d_v,
            None if start is None else d_start,
        )


def _gradient_of_u(plan: Plan, d_gates: Tensor, saved: Tensor, d_u: Tensor) -> None:
    n = d_u.shape[1]
    h, other = saved[:, :n], saved[:, n:]
    if plan.cell.name not in ("gru", "gru-classic"):
        plan.multiply(d_gates.T, h, d_u)
        return
    # The reset gate comes after the candidate's product in `gru`, and before it in `gru-classic`.
    d_product, source = (other, h) if plan.cell.name == "gru" else (d_gates[:, 2 * n :], other)
    plan.multiply(d_gates[:, : 2 * n].T, h, d_u[: 2 * n])
    plan.multiply(d_product.T, source, d_u[2 * n :])
