"""Large linear layers that need no gradient, by the recurrent layers' own products.

For the few rows of a search, a BLAS spends longer arranging the weights than on them. For many rows, torch's
own is far from the speed that AMD's CPUs with AVX-512 can reach.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.models.checks import is_exporting
from rnnsuite.models.compiled import loaded, worth_loading
from rnnsuite.models.recurrent.sizes import LANES

# Roughly, for each weight: once a call, and for each row.
_SECONDS_SAVED, _SECONDS_SAVED_A_ROW = 2e-10, 4e-12
# In multiplications. For less, to leave torch and come back takes longer than it saves.
_LEAST_WORK = 300_000


def linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """The same as `F.linear`."""
    if not _suits(x, weight):
        return F.linear(x, weight, bias)
    left, matrix = np.ascontiguousarray(x.numpy()), np.ascontiguousarray(weight.numpy())
    found = loaded("recurrent.products").by_transpose(left.reshape(-1, left.shape[-1]), matrix)
    result = torch.from_numpy(found.reshape(*left.shape[:-1], -1))
    return result if bias is None else result.add_(bias)


def use_own_products(frozen: nn.Module) -> None:
    """Have the linear layers below `frozen` run by `linear`."""
    for layer in frozen.modules():
        if type(layer) is nn.Linear:
            layer.__class__ = Linear


class Linear(nn.Linear):
    """Runs by `linear`."""

    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias)


def _suits(x: Tensor, weight: Tensor) -> bool:
    if torch.is_grad_enabled() or is_exporting() or not x.is_cpu or torch.is_autocast_enabled("cpu"):
        return False
    (outputs, inputs), is_fp32 = weight.shape, x.dtype == weight.dtype == torch.float32
    fits = is_fp32 and x.shape[-1] == inputs and outputs >= LANES and x.numel() * outputs >= _LEAST_WORK
    return fits and worth_loading(outputs * (inputs * _SECONDS_SAVED + x.numel() * _SECONDS_SAVED_A_ROW))
