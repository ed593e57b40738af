import pytest
import torch
from torch.nn import functional as F

from rnnsuite.models.layers.linear import linear
from rnnsuite.models.recurrent import products


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("shape", [(1, 16), (1, 5, 64), (70, 48), (3, 200, 272)])
@pytest.mark.parametrize("outputs", [16, 37, 1000])
@torch.no_grad()
def test_our_products_equal_torch_s(shape, outputs, threads, monkeypatch):
    torch.manual_seed(0)
    monkeypatch.setattr(products, "threads_for", lambda _: threads)
    monkeypatch.setattr("rnnsuite.models.layers.linear._LEAST_WORK", 1)
    given = torch.randn(shape), torch.randn(outputs, shape[-1]), torch.randn(outputs)
    expected = F.linear(*(each.double() for each in given)).float()
    monkeypatch.delattr(F, "linear")
    torch.testing.assert_close(linear(*given), expected, rtol=0, atol=1e-4)


def test_a_gradient_still_flows():
    x, weight = torch.randn(2, 16), torch.randn(16, 16, requires_grad=True)
    linear(x, weight, None).sum().backward()
    torch.testing.assert_close(weight.grad, x.sum(dim=0).expand(16, -1))
