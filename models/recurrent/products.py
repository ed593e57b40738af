"""The product with U inside the time loop.

A BLAS call rearranges U anew at every step, which for a few dozen rows costs a good part of the product
itself. Here U is cut once into panels one vector wide, and a tile of the result stays in registers.
"""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from rnnsuite.models.recurrent.simd import FLOATS, LANES, Blocks, Vector

# As many rows as leave a few registers free for the operands.
TILE_ROWS = 12 if binding.get_host_cpu_features().get("avx512f") else 6


@njit(error_model="numpy")
def panels_of(u: np.ndarray, transposed: bool) -> np.ndarray:
    """U or its transpose, (depth, columns), as (columns / LANES, depth, LANES)."""
    columns, depth = u.shape if transposed else u.shape[::-1]
    panels = np.empty((columns // LANES, depth, LANES), np.float32)
    for panel in range(len(panels)):
        for k in range(depth):
            if transposed:
                for lane in range(LANES):
                    panels[panel, k, lane] = u[np.uintp(panel * LANES + lane), k]
            else:
                for lane in range(LANES):
                    panels[panel, k, lane] = u[k, np.uintp(panel * LANES + lane)]
    return panels


@njit(error_model="numpy")
def multiply(result: np.ndarray, left: np.ndarray, panels: np.ndarray, add: bool) -> None:
    """result = left @ panels, or += with `add`. Each array is contiguous along its last axis."""
    rows = len(left)
    tiles = -(-rows // TILE_ROWS)
    height, taller = divmod(rows, tiles)  # equal tiles, since one of a row or two would wait on itself
    for panel in range(len(panels)):
        row = 0
        for tile in range(tiles):
            count = height + (tile < taller)
            _multiply_tile(result, left, panels, row, count, panel, add)  # type: ignore[call-arg]
            row += count


@intrinsic
def _multiply_tile(typing: Any, result: Any, left: Any, panels: Any, row: Any, count: Any, panel: Any, add: Any) -> Any:
    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        result, left, panels = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:3], arguments[:3], strict=True)
        )
        row, count, panel, add = arguments[3:]

        def stride(array: Any) -> ir.Value:
            return builder.ashr(builder.extract_value(array.strides, 0), row.type(2))

        def at(array: Any, index: ir.Value) -> ir.Value:
            return builder.gep(array.data, [builder.mul(index, stride(array))])

        corner = builder.gep(at(result, row), [builder.mul(panel, row.type(LANES))])
        depth = builder.extract_value(left.shape, 1)
        for height in range(1, TILE_ROWS + 1):
            with builder.if_then(builder.icmp_signed("==", count, count.type(height))):
                tile = Blocks(builder, corner, stride(result), height)
                _write_tile(tile, Blocks(builder, at(left, row), stride(left), height), at(panels, panel), depth, add)

    return types.void(result, left, panels, types.intp, types.intp, types.intp, types.boolean), generate


def _write_tile(tile: Blocks, left: Blocks, panel: ir.Value, depth: ir.Value, add: ir.Value) -> None:
    builder, unrolled = tile.builder, 4
    sums = [cgutils.alloca_once_value(builder, FLOATS(None)) for _ in range(tile.count)]
    rows = [left.address(row) for row in range(tile.count)]
    with cgutils.for_range_slice(builder, depth.type(0), depth, depth.type(unrolled)) as (first, _):
        for offset in range(unrolled):
            k = builder.add(first, depth.type(offset))
            weights = Vector.load(builder, builder.gep(panel, [builder.mul(k, k.type(LANES))]))
            for row, total in zip(rows, sums, strict=True):
                term = Vector.broadcast(builder, builder.gep(row, [k])) * weights
                (Vector.load(builder, total) + term).store(total)
    totals = [Vector.load(builder, total) for total in sums]
    with builder.if_else(add) as (adding, replacing):
        with adding:
            tile.add(totals)
        with replacing:
            tile.write(*totals)
