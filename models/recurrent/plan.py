"""How one batch goes through the fused kernel: its rows, its precision and its threads."""

import math
from functools import partial

import numpy as np
import torch
from torch import Tensor

from rnnsuite.models.precision import cpu_has_bf16
from rnnsuite.models.recurrent import loop
from rnnsuite.models.recurrent.cells import Cell
from rnnsuite.models.recurrent.simd import LANES
from rnnsuite.models.recurrent.threads import run_all

Tape = tuple[Tensor, Tensor]  # the `gates` and `saved` of `loop.sweep`, with a leading axis for the direction

_WORK_FOR_THREADS = 2_000_000  # multiplications; with fewer, waking a thread takes longer than it saves
_ITEMS_FOR_A_THREAD = 4


def empty(*shape: int) -> Tensor:
    """A buffer from numpy, which asks for huge pages: a large one is filled several times faster at first."""
    size = math.prod(shape)
    spacious = np.empty(size + LANES, np.float32)
    first = -spacious.ctypes.data // 4 % LANES  # so that no vector straddles two cache lines
    return torch.from_numpy(spacious[first : first + size].reshape(shape))


def zeros(*shape: int) -> Tensor:
    return torch.from_numpy(np.zeros(shape, np.float32))


class Plan:
    """The real steps of a batch are rows, one item after another, with the padding cut out."""

    def __init__(self, cell: Cell, lengths: np.ndarray, time: int, from_zero: bool) -> None:
        self.cell, self.lengths, self.time, self.from_zero = cell, lengths.copy(), time, from_zero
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
            padded = zeros(len(self.is_real), rows.shape[1])
            padded.numpy()[self.is_real] = rows.numpy()
            rows = padded
        return rows.unflatten(0, (len(self.lengths), self.time))

    def multiply(self, left: Tensor, right: Tensor, result: Tensor, add: bool = False) -> None:
        """A product over all rows at once. Only these ever run in bf16."""
        if self.dtype == torch.float32:
            result.addmm_(left, right, beta=int(add))
        else:
            (result.add_ if add else result.copy_)(left.to(self.dtype) @ right.to(self.dtype))

    def sweep(
        self, tape: Tape, u: Tensor, b: Tensor, v: Tensor, states: Tensor, outputs: Tensor, backward: bool
    ) -> tuple[Tensor, Tensor]:
        """Run `loop.sweep` on the whole batch. Returns what a backward pass adds to the gradients of b and v."""
        tensors = (*tape, u, b, v, states, outputs.unflatten(2, (len(u), -1)))
        gates, saved, us, bs, vs, *shared = (each.contiguous().numpy(force=True) for each in tensors)
        threads = torch.get_num_threads() if gates.size * u.shape[2] > _WORK_FOR_THREADS else 1
        # Directions are independent, and so are items. Dealing those out in turn evens out their lengths.
        shares = max(1, min(threads // len(u), len(self.lengths) // _ITEMS_FOR_A_THREAD))
        d_b, d_v = np.zeros((shares, *b.shape), np.float32), np.zeros((shares, *v.shape), np.float32)
        sweep = partial(loop.sweep, loop.STAGE_TABLES[self.cell.name], backward, self.from_zero)
        tasks = []
        for share, d in np.ndindex(shares, len(u)):
            items = d, self.longest_first[share::shares].copy(), self.lengths, self.first_rows
            weights = us[d], d_b[share, d] if backward else bs[d], vs[d], d_v[share, d]
            tasks.append(partial(sweep, *items, gates[d], saved[d], *weights, *shared))
        run_all(tasks, threads)
        return torch.from_numpy(d_b.sum(axis=0)), torch.from_numpy(d_v.sum(axis=0))
