"""Whole products for compiled code: room for their factors, the cutting of those, and the multiplying.

A result's rows have room for whole vectors. `paired` asks for bf16. Importing this module loads numba.
"""

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import as_strided

from rnnsuite.models.compiled import kernel
from rnnsuite.models.recurrent import tiles
from rnnsuite.models.recurrent.sizes import LANES


@kernel("f4[:, ::1](i8, i8)")
def room(rows: int, columns: int) -> np.ndarray:
    """Unwritten rows that begin a cache line, and are made up to whole vectors."""
    width = columns + -columns % LANES
    spacious = np.empty(rows * width + LANES, np.float32)
    first = -np.int64(spacious.ctypes.data) // 4 % LANES
    return spacious[first : first + rows * width].reshape(rows, width)


@kernel("void(f4[:], f4[:])")
def copy(target: np.ndarray, source: np.ndarray) -> None:
    """As much as both have, of contiguous rows. Assigning a slice would take numba seconds longer to compile."""
    tiles.copy_floats((target.ctypes.data, source.ctypes.data, min(len(target), len(source))))


@kernel("f4[:, :](f4[:, :], i8[:], i8)")
def taken(matrix: np.ndarray, rows: np.ndarray, width: int) -> np.ndarray:
    """`matrix[rows]`, made up to `width` with zeros."""
    # The spare vector keeps rows from lying a power of two apart, where they would share a cache set.
    found = room(len(rows), width + LANES)
    for at, row in enumerate(rows):
        copy(found[at], matrix[row])
        found[at, matrix.shape[1] :] = 0
    return found[:, :width]


@kernel("f4[:, :, :](f4[:, :], b1, b1)")
def factor(matrix: np.ndarray, transposing: bool, paired: bool) -> np.ndarray:
    """A matrix, or its transpose, in panels: (columns / LANES, depth, LANES)."""
    depth, columns = matrix.shape[::-1] if transposing else matrix.shape
    depth, count = -(-depth // (1 + paired)), -(-columns // LANES)
    whole = depth + -depth % LANES
    panels = room(count * whole, LANES).reshape(count, whole, LANES)
    tiles.cut(panels, matrix, transposing, paired)
    return panels[:, :depth]


@njit(inline="always")
def multiply(result: np.ndarray, left: np.ndarray, right: np.ndarray, paired: bool, add: bool) -> None:
    """result = left @ right, or += with `add`, where `right` is a factor."""
    if paired:
        pairs = room(len(left), right.shape[1] + LANES)
        tiles.pair(pairs, left)
        tiles.multiply(result, pairs[None, :, : right.shape[1]], right, paired, add)
    else:
        tiles.multiply(result, left[None, :, :], right, paired, add)  # numba 0.62 needs every axis named


@njit(inline="always")
def outer(result: np.ndarray, left: np.ndarray, right: np.ndarray, paired: bool, add: bool) -> None:
    """result = left.T @ right, or += with `add`, where both are factors."""
    # `transpose` would take numba seconds longer to compile.
    turned = as_strided(left, (len(left), LANES, left.shape[1]), (left.strides[0], left.strides[2], left.strides[1]))
    tiles.multiply(result, turned, right, paired, add)
