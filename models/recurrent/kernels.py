"""The ways to run one layer, and when each is used. All take and give the same as `plain.run`."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from rnnsuite.models.checks import is_exporting
from rnnsuite.models.compiled import loaded, worth_loading
from rnnsuite.models.recurrent import cudnn, plain, traced
from rnnsuite.models.recurrent.sizes import FEW_MULTIPLICATIONS, FEW_ROWS, LANES
from rnnsuite.models.recurrent.weights import Weights

Run = Callable[[Weights, Tensor, Tensor, Tensor | None], tuple[Tensor, Tensor]]
# Roughly what the plain form takes longer than a compiled one.
_SECONDS_A_STEP, _SECONDS_A_UNIT = 60e-6, 20e-9


class Kernel(NamedTuple):
    """`suits` takes the weights, x and the lengths. The `module`, with its `run`, is imported only then."""

    suits: Callable[[Weights, Tensor, Tensor], bool]
    module: str


def _compiling_pays(weights: Weights, x: Tensor) -> bool:
    """Each asking counts as time lost, so a call asks once."""
    if not x.is_cpu or (w := weights.input).dtype != torch.float32:
        return False
    units = x.shape[0] * weights.cell.carried * weights.hidden_size
    steps = w.shape[0] * x.shape[1]
    return torch.is_grad_enabled() or worth_loading(steps * (_SECONDS_A_STEP + _SECONDS_A_UNIT * units))


def _is_brief(weights: Weights, x: Tensor, lengths: Tensor) -> bool:
    if torch.is_grad_enabled() or weights.hidden_size % LANES:
        return False
    rows = x.shape[0] * x.shape[1]
    return rows <= FEW_ROWS or int(lengths.sum()) * sum(map(torch.numel, weights.tensors())) <= FEW_MULTIPLICATIONS


def _suits_brief(weights: Weights, x: Tensor, lengths: Tensor) -> bool:
    return _is_brief(weights, x, lengths) and _compiling_pays(weights, x)


def _suits_fused(weights: Weights, x: Tensor, lengths: Tensor) -> bool:
    return not _is_brief(weights, x, lengths) and _compiling_pays(weights, x)


def _suits_cudnn(weights: Weights, x: Tensor, lengths: Tensor) -> bool:
    return x.is_cuda and weights.cell.name in cudnn.CELLS and bool(lengths.all())


# The first that suits is taken.
_FAST = [Kernel(_suits_brief, "brief"), Kernel(_suits_fused, "fused"), Kernel(_suits_cudnn, "cudnn")]


def kernel_for(weights: Weights, x: Tensor, lengths: Tensor, fast: bool) -> Run:
    """A graph that torch records can hold no compiled kernel."""
    if is_exporting():
        return traced.run if torch.onnx.is_in_onnx_export() else plain.run
    for kernel in _FAST if fast else ():
        if kernel.suits(weights, x, lengths):
            return loaded(f"recurrent.{kernel.module}").run
    return plain.run
