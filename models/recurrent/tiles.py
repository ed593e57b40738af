"""Compiled matrix products, in fp32 or bf16.

A BLAS call rearranges its right factor anew each time, which for a few dozen rows costs a good part of the product
itself. Here that is cut once into panels one vector wide, and a tile of the result stays in registers.
In bf16 two neighbours along the depth share the room of one float, and the same code moves them.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from llvmlite import ir
from numba import njit
from numba.core import cgutils

from rnnsuite.models.compiled import kernel
from rnnsuite.models.recurrent.simd import (
    FEATURES,
    FLOATS,
    LANES,
    Blocks,
    Vector,
    floats_at,
    instructions,
    lane_sums,
    transposed,
)

HAS_PAIRS = "avx512bf16" in FEATURES
# A tile's rows and panels, which leave a few registers free for the operands.
_HEIGHT, _WIDTH = (12, 2) if "avx512f" in FEATURES else (6, 1)
_DOT_HEIGHT, _DOTS = 6 if "avx512f" in FEATURES else 1, 4
# So that a tile's panels stay in the first cache, and these rows of the left factor in the second.
_DEPTH, _ROWS = 256, 96


@njit(inline="always")
def address(array: np.ndarray, row: int, column: int) -> int:
    return np.int64(array.ctypes.data) + row * array.strides[0] + column * array.strides[1]  # type: ignore[return-value]


@instructions
def copy_floats(builder: ir.IRBuilder, target: ir.Value, source: ir.Value, count: ir.Value) -> None:
    cgutils.raw_memcpy(builder, floats_at(builder, target), floats_at(builder, source), count, 4)


def _along(builder: ir.IRBuilder, start: ir.Value, count: ir.Value, paired: bool) -> Vector:
    """A vector's worth of a row, of which `count` numbers are left."""
    first = Vector.load_first(builder, start, count)
    if not paired:
        return first
    lanes = count.type(LANES)
    second = Vector.load_first(builder, builder.gep(start, [lanes]), builder.sub(count, lanes))
    return first.mixed(second, range(0, 2 * LANES, 2)).paired(first.mixed(second, range(1, 2 * LANES, 2)))


@instructions
def _pair_along(builder: ir.IRBuilder, target: ir.Value, source: ir.Value, count: ir.Value) -> None:
    _along(builder, floats_at(builder, source), count, True).store(floats_at(builder, target))


@instructions
def _copy_across(builder: ir.IRBuilder, target: ir.Value, *given: ir.Value) -> None:
    """From one row, or in pairs from two, each with the `count` that is left of it."""
    paired, source, count, other, other_count = given
    row = Vector.load_first(builder, floats_at(builder, source), count)
    row.store(floats_at(builder, target))
    with builder.if_then(paired):
        row.paired(Vector.load_first(builder, floats_at(builder, other), other_count)).store(floats_at(builder, target))


@instructions
def _transpose(builder: ir.IRBuilder, target: ir.Value, *given: ir.Value) -> None:
    paired, source, stride, count = given
    rows = Blocks(builder, floats_at(builder, source), stride, LANES)
    with builder.if_else(paired) as branches:
        for branch, in_pairs in zip(branches, (True, False), strict=True):
            with branch:
                columns = transposed([_along(builder, rows.address(row), count, in_pairs) for row in range(LANES)])
                Blocks(builder, floats_at(builder, target), stride.type(LANES), LANES).write(*columns)


@kernel("void(f4[:, :], f4[:, :])")
def pair(pairs: np.ndarray, left: np.ndarray) -> None:
    """A left factor in bf16. The rows of `pairs` have room for whole vectors."""
    for row in range(len(left)):
        for k in range(0, left.shape[1], 2 * LANES):
            _pair_along((address(pairs, row, k // 2), address(left, row, k), left.shape[1] - k))


@kernel("void(f4[:, :, :], f4[:, :], b1, b1)")
def cut(panels: np.ndarray, matrix: np.ndarray, transposing: bool, paired: bool) -> None:
    """Fill (columns / LANES, depth, LANES) `panels` from a matrix, or its transpose to a depth of whole vectors."""
    rows, columns = matrix.shape
    each = 2 if paired else 1
    if transposing:
        for panel in range(len(panels)):
            for k in range(0, panels.shape[1], LANES):
                source, left = address(matrix, panel * LANES, each * k), columns - each * k
                _transpose((address(panels, panel, k), paired, source, matrix.strides[0] // 4, left))
        return
    for first in range(0, rows, LANES):
        for panel in range(len(panels)):
            column = panel * LANES
            for row in range(first, min(first + LANES, rows), each):
                one, other, left = address(matrix, row, column), address(matrix, row + 1, column), columns - column
                _copy_across((address(panels, panel, row // each), paired, one, left, other, left * (row + 1 < rows)))


@instructions
def _multiply_tile(builder: ir.IRBuilder, height: ir.Value, paired: ir.Value, *given: ir.Value) -> None:
    for in_pairs in (False, True)[: 1 + HAS_PAIRS]:
        with builder.if_then(builder.icmp_unsigned("==", paired, paired.type(in_pairs))):
            for rows in range(1, _HEIGHT + 1):
                with builder.if_then(builder.icmp_signed("==", height, height.type(rows))):
                    _write_tile(builder, rows, in_pairs, *given)


def _write_tile(builder: ir.IRBuilder, height: int, paired: bool, *given: ir.Value) -> None:
    """Strides are in floats. An odd last panel is its own neighbour, with `more` at 0, and is worked out twice."""
    result, result_stride, left, row_stride, depth_stride, panel, panel_stride, more, depth, add = given
    result, left, panel = (floats_at(builder, each) for each in (result, left, panel))
    lanes = depth.type(LANES)
    starts = Blocks(builder, result, result_stride, height)
    tile = [Blocks(builder, starts.address(row), builder.mul(more, lanes), _WIDTH) for row in range(height)]
    sums = [[cgutils.alloca_once_value(builder, FLOATS(None)) for _ in range(_WIDTH)] for _ in range(height)]
    with builder.if_then(add):
        for row, totals in zip(tile, sums, strict=True):
            for vector, total in zip(row, totals, strict=True):
                vector.store(total)
    with cgutils.for_range(builder, depth) as loop:
        first = builder.gep(panel, [builder.mul(loop.index, lanes)])
        weights = list(Blocks(builder, first, builder.mul(more, panel_stride), _WIDTH))
        factors = Blocks(builder, builder.gep(left, [builder.mul(loop.index, depth_stride)]), row_stride, height)
        for number, totals in enumerate(sums):
            factor = Vector.broadcast(builder, factors.address(number))
            for weight, total in zip(weights, totals, strict=True):
                so_far = Vector.load(builder, total)
                (so_far.plus_pairs(factor, weight) if paired else so_far + factor * weight).store(total)
    for row, totals in zip(tile, sums, strict=True):
        row.write(*(Vector.load(builder, total) for total in totals))


@kernel("void(f4[:, :], f4[:, :, :], f4[:, :, :], b1, b1)")
def multiply(result: np.ndarray, left: np.ndarray, panels: np.ndarray, paired: bool, add: bool) -> None:
    """result = left @ panels, or += with `add`. left: (groups, rows, depth), whose groups lie one below the other."""
    groups, rows, depth = left.shape
    strides = left.strides[1] // 4, left.strides[2] // 4
    for k in range(0, depth, _DEPTH):
        for group in range(groups):
            for first in range(0, rows, _ROWS):
                count = min(_ROWS, rows - first)
                tiles = -(-count // _HEIGHT)
                height, taller = divmod(count, tiles)  # equal tiles, since one of a row or two would wait on itself
                for panel in range(0, len(panels), _WIDTH):
                    right = address(panels, panel, k), panels.strides[0] // 4, int(panel + 1 < len(panels))
                    row, rest = first, (min(_DEPTH, depth - k), add or k > 0)
                    for tile in range(tiles):
                        own = height + (tile < taller)
                        corner = address(result, group * rows + row, panel * LANES), result.strides[0] // 4
                        start = address(left, group, row) + k * left.strides[2]
                        _multiply_tile((own, paired, *corner, start, *strides, *right, *rest))
                        row += own


@instructions
def _dot_tile(builder: ir.IRBuilder, height: ir.Value, *given: ir.Value) -> None:
    for rows in range(1, _DOT_HEIGHT + 1):
        with builder.if_then(builder.icmp_signed("==", height, height.type(rows))):
            _write_dots(builder, rows, *given)


def _write_dots(builder: ir.IRBuilder, height: int, *given: ir.Value) -> None:
    result, result_stride, left, left_stride, right, right_stride, depth = given
    result, left, right = (floats_at(builder, each) for each in (result, left, right))
    sums = [[cgutils.alloca_once_value(builder, FLOATS(None)) for _ in range(_DOTS)] for _ in range(height)]

    def add_up(k: ir.Value, load: Callable[[ir.Value], Vector]) -> None:
        columns = Blocks(builder, builder.gep(right, [k]), right_stride, _DOTS)
        rows = Blocks(builder, builder.gep(left, [k]), left_stride, height)
        weights = [load(columns.address(column)) for column in range(_DOTS)]
        for row, totals in enumerate(sums):
            factor = load(rows.address(row))
            for weight, total in zip(weights, totals, strict=True):
                (Vector.load(builder, total) + factor * weight).store(total)

    whole = builder.sub(depth, rest := builder.srem(depth, depth.type(LANES)))
    with cgutils.for_range_slice(builder, depth.type(0), whole, depth.type(LANES)) as (k, _):
        add_up(k, partial(Vector.load, builder))
    with builder.if_then(builder.icmp_signed(">", rest, rest.type(0))):
        add_up(whole, partial(Vector.load_first, builder, count=rest))
    for row, totals in enumerate(sums):
        found = lane_sums([Vector.load(builder, total) for total in totals])
        start = Blocks(builder, result, result_stride, height).address(row)
        builder.store(found, builder.bitcast(start, found.type.as_pointer()), align=4)


@kernel("void(f4[:, :], f4[:, :], f4[:, :], b1)")
def dot(result: np.ndarray, left: np.ndarray, matrix: np.ndarray, from_the_end: bool) -> None:
    """result = left @ matrix.T, for so few rows that cutting panels would not pay. Its columns are whole vectors.

    Of a matrix that was just read from its start, the end is still in the cache.
    """
    for done in range(0, len(matrix), _DOTS):
        column = len(matrix) - _DOTS - done if from_the_end else done
        right = address(matrix, column, 0), matrix.strides[0] // 4, left.shape[1]
        for row in range(0, len(left), _DOT_HEIGHT):
            corner = address(result, row, column), result.strides[0] // 4
            start = address(left, row, 0), left.strides[0] // 4
            _dot_tile((min(_DOT_HEIGHT, len(left) - row), *corner, *start, *right))
