"""One layer on the CPU: large products for all real steps at once, around the compiled time loop."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn.functional import pad

from rnnsuite.models.precision import cpu_has_bf16
from rnnsuite.models.recurrent.cells import Cell
from rnnsuite.models.recurrent.loop import STAGE_TABLES, sweep
from rnnsuite.models.recurrent.simd import LANES
from rnnsuite.models.recurrent.threads import run_all
from rnnsuite.models.recurrent.weights import Weights

_WORK_FOR_A_THREAD = 2_000_000  # multiplications; with fewer, waking it takes longer than it saves


def run(weights: Weights, x: Tensor, lengths: Tensor, start: Tensor | None) -> tuple[Tensor, Tensor]:
    """The same as `plain.run`, for float32 weights on the CPU."""
    w, u, b, v = weights.tensors()
    n, spare = weights.hidden_size, -weights.hidden_size % LANES
    if spare:  # The loop works on whole vectors. Units without weights affect no other.
        w, u, b, v = (_resized(each, 1, n, spare) for each in (w, pad(u, (0, spare)), b, v))
        start = None if start is None else _resized(start, 2, n, spare)
    plan = _Plan(weights.cell, lengths.contiguous().numpy(), x.shape[1])
    outputs, final = _Layer.apply(plan, x.float(), w, u, b, v, start)
    if spare:
        return _resized(outputs, 2, n + spare, -spare), _resized(final, 2, n + spare, -spare)
    return outputs, final


def _resized(tensor: Tensor, axis: int, block: int, change: int) -> Tensor:
    """Lengthen or shorten each of the blocks that lie along `axis`."""
    blocks = tensor.unflatten(axis, (tensor.shape[axis] // block, block))
    return pad(blocks, (0, 0) * (tensor.dim() - axis - 1) + (0, change)).flatten(axis, axis + 1)


def _empty(*shape: int) -> Tensor:
    # numpy asks for huge pages, which makes first touching a large buffer several times faster.
    return torch.from_numpy(np.empty(shape, np.float32))


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().contiguous().numpy()


class _Plan:
    """Where a batch's real steps lie once its padding is cut out, and how they are to be computed."""

    def __init__(self, cell: Cell, lengths: np.ndarray, time: int) -> None:
        self.cell, self.lengths = cell, lengths.copy()
        self.first_rows = lengths.cumsum() - lengths
        self.longest_first = np.argsort(-lengths, kind="stable")
        self.is_real = (np.arange(time) < lengths[:, None]).ravel()
        self.rows = int(lengths.sum())
        self.keeps_steps = torch.is_grad_enabled()
        autocast = torch.is_autocast_enabled("cpu") and torch.get_autocast_dtype("cpu") == torch.bfloat16
        self.dtype = torch.bfloat16 if autocast and cpu_has_bf16() else torch.float32

    def packed(self, x: Tensor) -> Tensor:
        """(batch, time, size) -> (rows, size)."""
        x = x.detach().flatten(0, 1)
        return x if self.rows == len(x) else torch.from_numpy(x.numpy().compress(self.is_real, axis=0))

    def unpacked(self, rows: Tensor) -> Tensor:
        """(rows, size) -> (batch, time, size), with zeros for padding."""
        if self.rows < len(self.is_real):
            padded = np.zeros((len(self.is_real), rows.shape[1]), np.float32)
            padded[self.is_real] = rows.numpy()
            rows = torch.from_numpy(padded)
        return rows.unflatten(0, (len(self.lengths), -1))

    def multiply(self, left: Tensor, right: Tensor, result: Tensor, add: bool = False) -> None:
        if self.dtype == torch.float32:
            result.addmm_(left, right, beta=int(add))
        else:
            (result.add_ if add else result.copy_)(left.to(self.dtype) @ right.to(self.dtype))

    def sweep(
        self,
        tape: tuple[Tensor, Tensor],
        u: Tensor,
        b: Tensor | None,
        v: Tensor,
        states: Tensor,
        outputs: Tensor,
        from_zero: bool,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Run the time loop: forward, or without `b` backward, which gives the gradients of b and v."""
        gates, saved, u_, v_ = map(_array, (*tape, u, v))
        directions, rows, width = gates.shape
        work = directions * rows * width * u.shape[2]
        threads = torch.get_num_threads() if work > _WORK_FOR_A_THREAD else 1
        # Directions are independent, and so are items. Dealing those out in turn evens out their lengths.
        shares = max(1, min(threads // directions, len(self.lengths) // 4))
        d_b = np.zeros((shares, directions, width), np.float32)
        d_v = np.zeros((shares, *v.shape), np.float32)
        outputs_ = _array(outputs).reshape(*outputs.shape[:2], directions, -1)
        tasks = [
            partial(
                sweep,
                *(STAGE_TABLES[self.cell.name], b is None, from_zero, d),
                *(self.longest_first[share::shares].copy(), self.lengths, self.first_rows),
                *(
                    gates[d],
                    saved[d],
                    u_[d],
                    d_b[share, d] if b is None else _array(b)[d],
                    v_[d],
                    d_v[share, d],
                ),
                *(_array(states), outputs_),
            )
            for d in range(directions)
            for share in range(shares)
        ]
        run_all(tasks, threads)
        return d_b.sum(0), d_v.sum(0)


def _forward(
    plan: _Plan, x: Tensor, w: Tensor, u: Tensor, b: Tensor, v: Tensor, start: Tensor | None
) -> tuple[Tensor, Tensor, tuple[Tensor, Tensor]]:
    """x: (rows, input). Returns the outputs, the final state, and the tape that the backward pass reads."""
    directions, n, batch = len(w), u.shape[2], len(plan.lengths)
    gates = _empty(directions, plan.rows, w.shape[1])
    saved = _empty(directions, plan.rows if plan.keeps_steps else 0, plan.cell.saved * n)
    for d in range(directions):
        plan.multiply(x, w[d].T, gates[d])
    outputs = torch.from_numpy(np.zeros((batch, len(plan.is_real) // batch, directions * n), np.float32))
    final = x.new_zeros(batch, directions, plan.cell.carried * n)
    if start is not None:
        final.copy_(start)
    plan.sweep((gates, saved), u, b, v, final, outputs, from_zero=start is None)
    return outputs, final, (gates, saved)


class _Layer(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, plan: _Plan, x: Tensor, *others: Any) -> tuple[Tensor, Tensor]:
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
        d_b, d_v = plan.sweep(tape, u, None, v, d_start, d_outputs, from_zero=start is None)
        _, needs_x, needs_w, needs_u, *_ = ctx.needs_input_grad
        d_x, d_w, d_u = _empty(*x.shape), w.new_empty(w.shape), u.new_empty(u.shape)
        for d, (d_gates, saved) in enumerate(zip(*tape, strict=True)):
            d_gates = d_gates.to(plan.dtype)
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
            torch.from_numpy(d_b),
            torch.from_numpy(d_v),
            None if start is None else d_start,
        )


def _gradient_of_u(plan: _Plan, d_gates: Tensor, saved: Tensor, d_u: Tensor) -> None:
    n = d_u.shape[1]
    h, other = saved[:, :n], saved[:, n:]
    if plan.cell.name not in ("gru", "gru-classic"):
        plan.multiply(d_gates.T, h, d_u)
        return
    # The reset gate comes after the candidate's product in `gru`, and before it in `gru-classic`.
    d_product, source = (other, h) if plan.cell.name == "gru" else (d_gates[:, 2 * n :], other)
    plan.multiply(d_gates[:, : 2 * n].T, h, d_u[: 2 * n])
    plan.multiply(d_product.T, source, d_u[2 * n :])
