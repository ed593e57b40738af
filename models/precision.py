"""Cheaper products than fp32's: whether bf16 is faster here, and frozen layers that multiply in 8 bits."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import cached_property

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_exact = ContextVar("exact", default=False)
# AVX2 adds two products in 16 bits, which would overflow if both factors had all 8.
_LARGEST_WEIGHT, _LARGEST_INPUT = 63, 127


def cpu_has_bf16() -> bool:
    """Whether the CPU multiplies in bf16 itself. Elsewhere torch emulates it, more slowly than fp32."""
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name, False) for name in ("amx_bf16", "avx512_bf16", "bf16"))


def cpu_has_avx2() -> bool:
    """Whether this is an x86 CPU, on which oneDNN's own operators can be called."""
    return torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


def in_fp32(device: torch.device) -> AbstractContextManager[object]:
    """Without autocast. Making that context takes as long as a small layer, so it is made only where it is needed."""
    return torch.autocast(device.type, enabled=False) if torch.is_autocast_enabled(device.type) else nullcontext()


def multiply_in_int8(frozen: nn.Module) -> None:
    """Have the linear layers below `frozen` multiply whole numbers, on an x86 CPU. They take one sequence a call."""
    if not cpu_has_avx2():
        return
    for parent in list(frozen.modules()):
        for name, layer in parent.named_children():
            if isinstance(layer, nn.Linear):
                setattr(parent, name, _InInt8(layer))


@contextmanager
def exact_products() -> Iterator[None]:
    """Undo `multiply_in_int8` for a while."""
    token = _exact.set(True)
    try:
        yield
    finally:
        _exact.reset(token)


class _InInt8(nn.Module):
    """Each row of the weights has a scale of its own, and so has each step of the input."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        # The mean's product reads all the weights for one row, so half their size makes it twice as quick.
        self.weight, self.bias = nn.Parameter(layer.weight.half(), requires_grad=False), layer.bias

    def forward(self, x: Tensor) -> Tensor:
        """x: (1, steps, inputs). Returns (1, steps, outputs)."""
        if _exact.get() or not x.is_cpu:
            return F.linear(x, self.weight.to(x.dtype), self.bias)
        # A few of a transformer's channels are large at every step. The mean takes them, and is multiplied in floats.
        mean = x.mean(dim=-2, keepdim=True)
        x = x - mean
        scales = _scales(x, _LARGEST_INPUT)
        unsigned = x.div_(scales).add_(_LARGEST_INPUT + 1.5).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            unsigned, 1.0, 0, *self._weights, 1.0, 0, torch.float32, "none", [], ""
        )
        steady = F.linear(mean.to(self.weight.dtype), self.weight).float()
        return torch.addcmul(steady if self.bias is None else steady + self.bias, product, scales, out=product)

    @cached_property
    def _weights(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Packed, with their scales and zero points, and the bias that cancels what made the input unsigned."""
        scales = _scales(self.weight.float(), _LARGEST_WEIGHT)
        whole, scales = (self.weight / scales).round_(), scales[:, 0]
        packed = torch.ops.onednn.qlinear_prepack(whole.to(torch.int8), None)
        return packed, scales, torch.zeros_like(scales).long(), -(_LARGEST_INPUT + 1) * whole.sum(dim=1) * scales


def _scales(rows: Tensor, largest: int) -> Tensor:
    peaks = torch.maximum(rows.amax(dim=-1, keepdim=True), -rows.amin(dim=-1, keepdim=True))
    return peaks.clamp_(min=1e-20) / largest
