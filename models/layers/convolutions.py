"""A convolution, its batch norm with stored statistics, a shortcut and a ReLU, in as few passes as can be."""

from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.models.checks import is_exporting
from rnnsuite.models.precision import cpu_has_avx2

# Not on the layers, since oneDNN's tensors can be neither copied nor pickled.
_packed_weights: WeakKeyDictionary[nn.Conv2d, dict[bool, tuple[Tensor, Tensor]]] = WeakKeyDictionary()


def folded(
    conv: nn.Conv2d, norm: nn.BatchNorm2d, x: Tensor, shortcut: Tensor | None = None, rectify: bool = True
) -> Tensor:
    """relu(norm(conv(x)) + shortcut). x: (batch, channels, height, width)."""
    x = F.conv2d(x, *_with_norm(conv, norm), conv.stride, conv.padding)
    x = x if shortcut is None else x.add_(shortcut)
    return x.relu_() if rectify else x


def can_pack(x: Tensor) -> bool:
    is_plain = not (is_exporting() or x.requires_grad or torch.is_autocast_enabled("cpu"))
    return is_plain and x.is_cpu and cpu_has_avx2()


def packed(
    conv: nn.Conv2d, norm: nn.BatchNorm2d, x: Tensor, shortcut: Tensor | None = None, rectify: bool = True
) -> Tensor:
    """The same as one call of oneDNN, which overwrites `shortcut`. The weights are kept, and must not change."""
    geometry, ops = (conv.padding, conv.stride, conv.dilation, conv.groups), torch.ops.mkldnn
    # oneDNN wants them in another order for a single picture, and would rearrange them at each call.
    known, is_single = _packed_weights.setdefault(conv, {}), len(x) == 1
    if is_single not in known:
        weight, bias = _with_norm(conv, norm)
        known[is_single] = ops._reorder_convolution_weight(weight, *geometry, x.shape), bias
    given, last = (x, *known[is_single], *geometry), "relu" if rectify else "none"
    if shortcut is None:
        return ops._convolution_pointwise(*given, last, [], None)
    return ops._convolution_pointwise_.binary(shortcut, *given, "add", 1.0, last, [], None)


def _with_norm(conv: nn.Conv2d, norm: nn.BatchNorm2d) -> tuple[Tensor, Tensor]:
    """The weight and bias of one convolution that does the work of both."""
    assert norm.running_mean is not None and norm.running_var is not None
    scale = norm.weight * (norm.running_var + norm.eps).rsqrt()
    return conv.weight * scale.view(-1, 1, 1, 1), norm.bias - norm.running_mean * scale
