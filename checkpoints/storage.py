"""Weights stored in half precision or in 8 bits."""

from typing import Any, Literal

import torch

_SCALES = "int8_scales"
# Smaller tensors are mostly biases and norms: they take no room, and rounding them costs the most.
_SMALLEST_PACKED = 4096


def pack(checkpoint: dict[str, Any], storage: Literal["float16", "int8"]) -> None:
    """Shrink a checkpoint's large weights in place. In 8 bits, each row has a scale of its own."""
    weights = checkpoint["state_dict"]
    for name, weight in weights.items():
        if not weight.is_floating_point() or weight.dim() < 2 or weight.numel() < _SMALLEST_PACKED:
            continue
        if storage == "float16":
            weights[name] = weight.half()
        else:
            peak = weight.abs().amax(dim=-1, keepdim=True)
            scale = checkpoint.setdefault(_SCALES, {})[name] = (peak / 127).clamp(min=1e-12)
            weights[name] = (weight / scale).round().to(torch.int8)


def pack_without_loss(weights: dict[str, torch.Tensor]) -> None:
    """Store in half precision, in place, the large weights that it holds exactly."""
    for name, weight in weights.items():
        if weight.is_floating_point() and weight.numel() >= _SMALLEST_PACKED and (weight.half() == weight).all():
            weights[name] = weight.half()


def unpack(checkpoint: dict[str, Any]) -> None:
    """Make a checkpoint's weights float32 again, in place, however they were stored."""
    weights, scales = checkpoint["state_dict"], checkpoint.pop(_SCALES, {})
    for name, weight in weights.items():
        if name in scales:
            weights[name] = weight.float() * scales[name]
        elif weight.is_floating_point():
            weights[name] = weight.float()
