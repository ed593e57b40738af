"""Which steps of a batch are padding."""

import torch
from torch import Tensor


def is_padding(lengths: Tensor, time: int) -> Tensor:
    """(batch, time), true past each item's length."""
    return torch.arange(time, device=lengths.device) >= lengths.unsqueeze(1)
