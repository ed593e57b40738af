"""Whether training in bf16 would be faster here."""

import torch


def cpu_has_bf16() -> bool:
    """Whether the CPU multiplies in bf16 itself. Elsewhere torch emulates it, more slowly than fp32."""
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name, False) for name in ("amx_bf16", "avx512_bf16", "bf16"))
