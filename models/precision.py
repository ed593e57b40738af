"""Whether bf16 is faster here, and frozen layers that multiply in it where it is."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, partial

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_exact = ContextVar("exact", default=False)


def cpu_has_bf16() -> bool:
    """Whether the CPU multiplies in bf16 itself. Elsewhere torch emulates it, more slowly than fp32."""
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name, False) for name in ("amx_bf16", "avx512_bf16", "bf16"))


def multiply_in_bf16(frozen: nn.Module) -> None:
    """Have the linear layers and convolutions below `frozen` use bf16, on an x86 CPU that has it.

    All else stays in fp32: under autocast, attention's large scores would lose most of their digits.
    """
    if not cpu_has_bf16() or torch.backends.cpu.get_cpu_capability() != "AVX512":
        return
    for parent in list(frozen.modules()):
        for name, layer in parent.named_children():
            if isinstance(layer, nn.Linear | nn.Conv1d | nn.Conv2d):
                setattr(parent, name, _InBf16(layer))


@contextmanager
def exact_products() -> Iterator[None]:
    """Undo `multiply_in_bf16` for a while."""
    token = _exact.set(True)
    try:
        yield
    finally:
        _exact.reset(token)


class _InBf16(nn.Module):
    def __init__(self, layer: nn.Linear | nn.Conv1d | nn.Conv2d) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, x: Tensor) -> Tensor:
        return self.layer(x) if _exact.get() or not x.is_cpu else self._product(x.bfloat16()).float()

    @cached_property
    def _product(self) -> Callable[[Tensor], Tensor]:
        layer = self.layer
        weights = {name: weight.bfloat16() for name, weight in layer.named_parameters()}
        if isinstance(layer, nn.Linear):
            return partial(F.linear, **weights)
        convolve = F.conv1d if isinstance(layer, nn.Conv1d) else F.conv2d
        return partial(convolve, **weights, stride=layer.stride, padding=layer.padding, groups=layer.groups)
