"""The ways to run one layer, and when each is used. All take and give the same as `plain.run`."""

from collections.abc import Callable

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


def _compiled(weights: Weights, x: Tensor, lengths: Tensor) -> Run | None:
    if not x.is_cpu or (w := weights.input).dtype != torch.float32:
        return None
    units = x.shape[0] * weights.cell.carried * weights.hidden_size
    steps = w.shape[0] * x.shape[1]
    if not (torch.is_grad_enabled() or worth_loading(steps * (_SECONDS_A_STEP + _SECONDS_A_UNIT * units))):
        return None
    return loaded("recurrent.brief" if _is_brief(weights, x, lengths) else "recurrent.fused").run


def _is_brief(weights: Weights, x: Tensor, lengths: Tensor) -> bool:
    if torch.is_grad_enabled() or weights.hidden_size % LANES:
        return False
    rows = x.shape[0] * x.shape[1]
    return rows <= FEW_ROWS or int(lengths.sum()) * sum(map(torch.numel, weights.tensors())) <= FEW_MULTIPLICATIONS


def _cudnn(weights: Weights, x: Tensor, lengths: Tensor) -> Run | None:
    return cudnn.run if x.is_cuda and weights.cell.name in cudnn.CELLS and lengths.all() else None


# Each gives its kernel for the weights, x and the lengths, or None where it has none. The first is taken.
_FAST = [_compiled, _cudnn]


def kernel_for(weights: Weights, x: Tensor, lengths: Tensor, fast: bool) -> Run:
    """A graph that torch records can hold no compiled kernel."""
    if is_exporting():
        return traced.run if torch.onnx.is_in_onnx_export() else plain.run
    for offer in _FAST if fast else ():
        if run := offer(weights, x, lengths):
            return run
    return plain.run
