"""Compiled loops for the few rows of a table that a batch has used. Importing this module loads numba."""

import math

import numpy as np

from rnnsuite.models.compiled import kernel


@kernel("i8(i8[:], i8[::1], f4[:, :], i8[::1], f4[:, ::1])")
def add_up(rows: np.ndarray, order: np.ndarray, values: np.ndarray, distinct: np.ndarray, sums: np.ndarray) -> int:
    """Fill the start of `distinct` and of `sums`, which come as zeros. `order` sorts `rows`. Returns how many are."""
    count = 0
    for at in order:
        if not count or rows[at] != distinct[count - 1]:
            distinct[count], count = rows[at], count + 1
        for column in range(values.shape[1]):
            sums[count - 1, column] += values[at, column]
    return count


# Bounds are checked, since a saved state may be of another table.
@kernel("void(f4[:, :], f4[:], f4[:], i8[:], f4[:, :], f8, f8, f8)", boundscheck=True)
def step(
    table: np.ndarray,
    squares: np.ndarray,
    visits: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    beta: float,
    eps: float,
    rate: float,
) -> None:
    """Move each of `rows` against its `values`, scaled by the running mean of their `squares`."""
    for at, row in enumerate(rows):
        square = 0.0
        for value in values[at]:
            square += value * value
        visits[row] += 1
        squares[row] += (1 - beta) * (square / values.shape[1] - squares[row])
        stride = rate / (math.sqrt(squares[row] / (1 - beta ** visits[row])) + eps)
        for column in range(values.shape[1]):
            table[row, column] -= stride * values[at, column]
