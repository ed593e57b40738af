"""Frozen layers in 8 bits, against the same layers in floats."""

import copy

import pytest
import torch
from torch import nn

from rnnsuite.models.precision import exact_products, multiply_in_int8


@pytest.mark.parametrize("bias", [True, False])
def test_products_in_8_bits_are_close_despite_a_large_channel_and_a_loud_step(bias):
    torch.manual_seed(0)
    exact = nn.Sequential(nn.Linear(96, 40, bias)).requires_grad_(False)
    multiply_in_int8(cheap := copy.deepcopy(exact))
    x = torch.randn(1, 300, 96)
    x[:, :, 5] += 200
    x[:, 7] += 30 * torch.randn(96)
    errors = (cheap(x) - exact(x)).norm(dim=-1) / (exact(x) - exact(x).mean(dim=1)).norm(dim=-1)
    assert errors.max() < 0.03
    with exact_products():
        assert (cheap(x) - exact(x)).norm() / exact(x).norm() < 1e-3


def test_the_largest_factors_do_not_overflow_and_a_steady_input_is_exact():
    cheap = nn.Sequential(nn.Linear(64, 16, bias=False)).requires_grad_(False)
    cheap[0].weight.fill_(1)
    multiply_in_int8(cheap)
    signs = torch.tensor([1.0, -1.0])[None, :, None]
    torch.testing.assert_close(cheap(signs.expand(1, 2, 64)), 64 * signs.expand(1, 2, 16))
    torch.testing.assert_close(cheap(torch.ones(1, 3, 64)), torch.full((1, 3, 16), 64.0))
