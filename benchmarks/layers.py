"""One bidirectional layer, forward and backward, on lengths spread evenly from half to full."""

import multiprocessing
import statistics
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from benchmarks.measure import Row, best_times, timed_row
from rnnsuite.models import Recurrent
from rnnsuite.models.precision import cpu_has_bf16


class Shape(NamedTuple):
    batch: int
    time: int
    input: int
    hidden: int

    def __str__(self) -> str:
        return f"{self.batch} x {self.time}, {self.input} -> {self.hidden}"

    def lengths(self) -> Tensor:
        order = torch.randperm(self.batch, generator=torch.Generator().manual_seed(0))
        return torch.linspace(self.time / 2, self.time, self.batch).round().long()[order]


SHAPES = [Shape(32, 20, 128, 128), Shape(32, 30, 128, 256), Shape(32, 200, 256, 256)]
STOCK = {"gru": nn.GRU, "lstm": nn.LSTM}
VARIANTS = ["gru-classic", "lstm-no-forget", "lstm-coupled", "lstm-peephole"]


class Packed(nn.Module):
    """torch's layer, used in the usual way for sequences of unequal length."""

    def __init__(self, cell: str, shape: Shape) -> None:
        super().__init__()
        self.layer = STOCK[cell](shape.input, shape.hidden, bidirectional=True)

    def forward(self, x: Tensor, lengths: Tensor) -> tuple[Tensor, object]:
        outputs, state = self.layer(pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False))
        return pad_packed_sequence(outputs, batch_first=True)[0], state


def training_pass(kernel: str, cell: str, shape: Shape, device: str = "cpu") -> Callable[[], object]:
    """The outputs, then the gradients of the input and all weights. `kernel` is fast, plain or packed."""
    layer: nn.Module
    if kernel == "packed":
        layer = Packed(cell, shape)
    else:
        layer = Recurrent(shape.input, shape.hidden, cell, bidirectional=True)
        layer.fast = kernel == "fast"
    layer.to(device)
    x, lengths = torch.randn(shape.batch, shape.time, shape.input, device=device, requires_grad=True), shape.lengths()
    d_outputs = torch.randn(shape.batch, shape.time, 2 * shape.hidden, device=device)
    return lambda: torch.autograd.grad(layer(x, lengths)[0], [x, *layer.parameters()], d_outputs)


def beside_packed(seconds: float) -> Iterator[Row]:
    ratios = []
    for cell, shape in product(STOCK, SHAPES):
        ours, theirs = training_pass("fast", cell, shape), training_pass("packed", cell, shape)
        row = timed_row(f"`{cell}`, {shape}", ours, f"packed `nn.{cell.upper()}`", theirs, seconds)
        ratios.append(row.ratio)
        yield row
    yield Row("geometric mean of those six", "", "", "", statistics.geometric_mean(ratios))


def beside_onednn(seconds: float) -> Iterator[Row]:
    """On sequences of one length, where torch's LSTM is at its fastest."""
    for bf16 in (False, True)[: 1 + cpu_has_bf16()]:
        precision, ratios = "bf16" if bf16 else "fp32", []
        for training, shape in product((True, False), SHAPES):
            work = f"`lstm`, {shape}, {'training' if training else 'forward only'}, {precision}"
            ours, theirs = (full_length_pass(is_ours, shape, training, bf16) for is_ours in (True, False))
            ratios.append((row := timed_row(work, ours, "`nn.LSTM` through oneDNN", theirs, seconds)).ratio)
            yield row
        yield Row(f"geometric mean in {precision}", "", "", "", statistics.geometric_mean(ratios))


def full_length_pass(
    is_ours: bool, shape: Shape, training: bool, bf16: bool, device: str = "cpu"
) -> Callable[[], object]:
    """torch's layer gets its input with time first, and in bf16 its weights too, which spares it copying them."""
    layer: nn.Module
    if is_ours:
        layer = Recurrent(shape.input, shape.hidden, bidirectional=True)
        x, rest = torch.randn(shape.batch, shape.time, shape.input), [torch.full((shape.batch,), shape.time)]
    else:
        dtype = torch.bfloat16 if bf16 else torch.float32
        layer = nn.LSTM(shape.input, shape.hidden, bidirectional=True).to(dtype)
        x, rest = torch.randn(shape.time, shape.batch, shape.input, dtype=dtype), []
    layer, x = layer.to(device), x.to(device)
    d_outputs = torch.randn(*x.shape[:2], 2 * shape.hidden, dtype=x.dtype, device=device)

    def run() -> object:
        with torch.set_grad_enabled(training), torch.autocast(device, torch.bfloat16, enabled=bf16 and is_ours):
            outputs = layer(x.requires_grad_(training), *rest)[0]
        return torch.autograd.grad(outputs, [x, *layer.parameters()], d_outputs) if training else outputs

    return run


def memory(seconds: float) -> Iterator[Row]:
    """Each figure comes from a process of its own, since an allocator keeps what it once had. Needs Linux."""
    if not Path("/proc/self/clear_refs").exists():
        return
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        for cell, shape in product(STOCK, SHAPES):
            ours, theirs = (
                fresh.submit(_peak_megabytes, kernel, cell, shape, torch.get_num_threads()).result()
                for kernel in ("fast", "packed")
            )
            work, peer = f"`{cell}`, {shape}, peak memory", f"packed `nn.{cell.upper()}`"
            yield Row(work, f"{ours:.1f} MB", peer, f"{theirs:.1f} MB", theirs / ours)


def _peak_megabytes(kernel: str, cell: str, shape: Shape, threads: int) -> float:
    """How far one pass raises the resident memory, once a tiny pass has loaded the code."""
    torch.set_num_threads(threads)
    training_pass(kernel, cell, Shape(2, 2, 16, 16))()
    run = training_pass(kernel, cell, shape)
    Path("/proc/self/clear_refs").write_text("5")  # starts the high-water mark anew
    before = _high_water_kilobytes()
    run()
    return (_high_water_kilobytes() - before) * 1024 / 1e6


def _high_water_kilobytes() -> int:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])


def beside_matrix_product(seconds: float) -> Iterator[Row]:
    """Counts only the products with W and U on real steps: once forward, and twice backward."""
    shape, size = SHAPES[-1], 2048
    left, right, result = torch.randn(3, size, size)
    for cell, gates in [("gru", 3), ("lstm", 4)]:
        ours, theirs = best_times(
            training_pass("fast", cell, shape), lambda: torch.mm(left, right, out=result), seconds=seconds
        )
        weights = 2 * gates * shape.hidden * (shape.input + shape.hidden)
        our_rate, their_rate = 3 * 2 * weights * int(shape.lengths().sum()) / ours, 2 * size**3 / theirs
        yield Row(
            f"`{cell}`, {shape}",
            f"{our_rate / 1e9:.0f} GFLOP/s",
            f"`torch.mm`, {size} square",
            f"{their_rate / 1e9:.0f} GFLOP/s",
            our_rate / their_rate,
        )


def variants_beside_plain(seconds: float) -> Iterator[Row]:
    for cell, shape in product(VARIANTS, SHAPES):
        ours, theirs = training_pass("fast", cell, shape), training_pass("plain", cell, shape)
        yield timed_row(f"`{cell}`, {shape}", ours, "its plain torch form", theirs, seconds)
