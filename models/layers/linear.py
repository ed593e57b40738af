"""Large linear layers that need no gradient, by the recurrent layers' own products.

For the few rows of a search, a BLAS spends longer arranging the weights than on them. For many rows, torch's
own is far from the speed that AMD's CPUs with AVX-512 can reach.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.models.checks import is_exporting
from rnnsuite.models.compiled import worth_loading

_LANES = 16
# Roughly, for each weight: once a call, and for each row.
_SECONDS_SAVED, _SECONDS_SAVED_A_ROW = 2e-10, 4e-12


def linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """The same as `F.linear`."""
    if not _suits(x, weight):
        return F.linear(x, weight, bias)
    from rnnsuite.models.recurrent.products import by_transpose

    left, matrix = (each.contiguous().numpy(force=True) for each in (x.reshape(-1, x.shape[-1]), weight))
    found = torch.from_numpy(by_transpose(left, matrix))
    return (found if bias is None else found.add_(bias)).view(*x.shape[:-1], len(weight))


def use_own_products(frozen: nn.Module) -> None:
    """Have the linear layers below `frozen` run by `linear`."""
    for layer in frozen.modules():
        if type(layer) is nn.Linear:
            layer.__class__ = _Linear


class _Linear(nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias)


def _suits(x: Tensor, weight: Tensor) -> bool:
    if torch.is_grad_enabled() or is_exporting() or not x.is_cpu or torch.is_autocast_enabled("cpu"):
        return False
    (outputs, inputs), is_fp32 = weight.shape, x.dtype == weight.dtype == torch.float32
    fits = is_fp32 and x.shape[-1] == inputs and inputs % _LANES == 0 and outputs >= _LANES and x.numel() > 0
    return fits and worth_loading(outputs * (inputs * _SECONDS_SAVED + x.numel() * _SECONDS_SAVED_A_ROW))
