"""The compiled matrix products, beside numpy's in float64."""

import numpy as np
import pytest
import torch

from rnnsuite.models.recurrent import tiles
from rnnsuite.models.recurrent.factors import factor, multiply, outer
from rnnsuite.models.recurrent.sizes import LANES

both_precisions = pytest.mark.parametrize(
    "paired", [False, True][: 1 + tiles.HAS_PAIRS], ids=lambda each: f"bf16={each}"
)
# Past a tile's height, a block of rows and a block of depth, and odd in every way.
SIZES = [(1, 1, 16), (5, 33, 48), (13, 31, 16), (101, 530, 80), (531, 16, 32)]


def whole_vectors(size):
    return size + -size % LANES


def amid_nans(rng, rows, columns):
    """Numbers that bf16 holds exactly. Reading past them would spoil a result."""
    surroundings = np.full((rows + 2, columns + 40), np.nan, np.float32)
    surroundings[1:-1, 3 : 3 + columns] = torch.from_numpy(rng.normal(size=(rows, columns))).bfloat16().float()
    return surroundings[1:-1, 3 : 3 + columns]


def assert_product(result, left, right):
    expected = left.astype(float) @ right.astype(float)
    np.testing.assert_allclose(result[:, : right.shape[1]], expected, atol=2e-4)
    assert np.isnan(result.base).sum() == result.base.size - len(result) * whole_vectors(right.shape[1])


@both_precisions
@pytest.mark.parametrize(("rows", "depth", "columns"), SIZES)
def test_a_product_with_a_matrix_or_its_transpose(paired, rows, depth, columns):
    rng = np.random.default_rng(0)
    left, right, other = amid_nans(rng, rows, depth), amid_nans(rng, depth, columns - 3), amid_nans(rng, columns, depth)
    multiply(result := amid_nans(rng, rows, columns), left, factor(right, False, paired), paired, False)
    assert_product(result, left, right)
    multiply(result, left, factor(other, True, paired), paired, False)
    assert_product(result, left, other.T)


@both_precisions
@pytest.mark.parametrize(("rows", "columns", "height"), SIZES)
def test_outer_products_add_up(paired, rows, columns, height):
    rng = np.random.default_rng(0)
    left, right = amid_nans(rng, 2 * rows, height), amid_nans(rng, 2 * rows, columns)
    result = amid_nans(rng, height, whole_vectors(columns))
    for add, part in enumerate([slice(rows), slice(rows, None)]):
        outer(result, factor(left[part], False, paired), factor(right[part], False, paired), paired, bool(add))
    assert_product(result, left.T, right)


@pytest.mark.parametrize("rows", range(1, 9))
@pytest.mark.parametrize("depth", [1, 16, 37, 48])
def test_a_few_rows_with_weights_as_they_lie(rows, depth):
    rng = np.random.default_rng(0)
    left, weights = amid_nans(rng, rows, depth), amid_nans(rng, 32, depth)
    tiles.dot(result := amid_nans(rng, rows, 32), left, weights, rows % 2 == 0)
    assert_product(result, left, weights.T)
