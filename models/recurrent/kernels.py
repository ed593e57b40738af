"""The ways to run one layer, and when each is used. All take and give the same as `plain.run`."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

import torch
from torch import Tensor

from rnnsuite.models.checks import is_exporting
from rnnsuite.models.compiled import worth_loading
from rnnsuite.models.recurrent import cudnn, plain, traced
from rnnsuite.models.recurrent.weights import Weights

Run = Callable[[Weights, Tensor, Tensor, Tensor | None], tuple[Tensor, Tensor]]
# Roughly what the plain form takes longer than the fused one.
_SECONDS_A_STEP, _SECONDS_A_UNIT = 60e-6, 20e-9


class Kernel(NamedTuple):
    """`suits` takes the weights, x and the lengths. `load` is called only then."""

    suits: Callable[[Weights, Tensor, Tensor], bool]
    load: Callable[[], Run]


def _suits_fused(weights: Weights, x: Tensor, lengths: Tensor | None = None) -> bool:
    if not x.is_cpu or weights.input.dtype != torch.float32:
        return False
    units = x.shape[0] * weights.cell.carried * weights.hidden_size
    steps = weights.input.shape[0] * x.shape[1]
    return torch.is_grad_enabled() or worth_loading(steps * (_SECONDS_A_STEP + _SECONDS_A_UNIT * units))


def _suits_cudnn(weights: Weights, x: Tensor, lengths: Tensor) -> bool:
    return x.is_cuda and weights.cell.name in cudnn.CELLS and bool(lengths.all())


# The first that suits is taken.
_FAST = [
    Kernel(_suits_fused, lambda: import_module("rnnsuite.models.recurrent.fused").run),
    Kernel(_suits_cudnn, lambda: cudnn.run),
]


def steps_fused(weights: Weights, x: Tensor, fast: bool) -> bool:
    """Whether a single step is best run as a sequence, x (batch, 1, input). With gradients its tapes cost too much."""
    return fast and not torch.is_grad_enabled() and not is_exporting() and _suits_fused(weights, x)


def kernel_for(weights: Weights, x: Tensor, lengths: Tensor, fast: bool) -> Run:
    """A graph that torch records can hold no compiled kernel."""
    if is_exporting():
        return traced.run if torch.onnx.is_in_onnx_export() else plain.run
    for kernel in _FAST if fast else ():
        if kernel.suits(weights, x, lengths):
            return kernel.load()
    return plain.run
