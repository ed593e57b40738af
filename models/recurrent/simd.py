"""Vectors of floats whose arithmetic writes LLVM instructions, for use inside numba's intrinsics.

numba's own loops call the C library's exp and tanh for one number at a time. These work on whole registers.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function, unpack_tuple
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from rnnsuite.models.recurrent.sizes import LANES

FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
# The first halves of two vectors, lane by lane in turn, and their second halves.
_INTERLEAVED = [[first + lane // 2 + LANES * (lane % 2) for lane in range(LANES)] for first in (0, LANES // 2)]
# Of the CPU that numba compiles for, which a user may have set to another than this one.
FEATURES = {name[1:] for name in cpu_target.target_context.codegen().magic_tuple()[2].split(",") if name[:1] == "+"}


def instructions(write: Callable[..., None]) -> Any:
    """Let compiled code call `write(builder, *values)`, with the values as one tuple. Addresses go as integers."""

    def define(typing: Any, values: Any) -> Any:
        return types.void(values), lambda _, builder, __, given: write(builder, *unpack_tuple(builder, given[0]))

    define.__name__ = write.__name__
    return intrinsic(define)


def floats_at(builder: ir.IRBuilder, address: ir.Value) -> ir.Value:
    return builder.inttoptr(address, ir.FloatType().as_pointer())


@dataclass(frozen=True)
class Vector:
    builder: ir.IRBuilder
    value: ir.Value

    @classmethod
    def load(cls, builder: ir.IRBuilder, address: ir.Value) -> "Vector":
        return cls(builder, builder.load(builder.bitcast(address, FLOATS.as_pointer()), align=4))

    @classmethod
    def load_first(cls, builder: ir.IRBuilder, address: ir.Value, count: ir.Value) -> "Vector":
        """Zeros in the lanes from `count` on, whose memory is not touched."""
        int32 = ir.IntType(32)
        limit = builder.insert_element(_INTEGERS(ir.Undefined), builder.trunc(count, int32), int32(0))
        mask = builder.icmp_signed(
            "<", _INTEGERS(list(range(LANES))), builder.shuffle_vector(limit, limit, _INTEGERS(None))
        )
        signature = ir.FunctionType(FLOATS, [address.type, int32, mask.type, FLOATS])
        load = get_or_insert_function(builder.module, signature, f"llvm.masked.load.v{LANES}f32.p0")
        return cls(builder, builder.call(load, [address, int32(4), mask, FLOATS(None)]))

    @classmethod
    def broadcast(cls, builder: ir.IRBuilder, address: ir.Value) -> "Vector":
        """The float at `address`, in every lane."""
        first = builder.insert_element(FLOATS(ir.Undefined), builder.load(address), ir.IntType(32)(0))
        return cls(builder, builder.shuffle_vector(first, first, _INTEGERS(None)))

    def store(self, address: ir.Value) -> None:
        self.builder.store(self.value, self.builder.bitcast(address, FLOATS.as_pointer()), align=4)

    def __add__(self, other: "Operand") -> "Vector":
        return self._arithmetic("fadd", self, other)

    def __sub__(self, other: "Operand") -> "Vector":
        return self._arithmetic("fsub", self, other)

    def __rsub__(self, other: float) -> "Vector":
        return self._arithmetic("fsub", other, self)

    def __mul__(self, other: "Operand") -> "Vector":
        return self._arithmetic("fmul", self, other)

    def __truediv__(self, other: "Operand") -> "Vector":
        return self._arithmetic("fdiv", self, other)

    def __rtruediv__(self, other: float) -> "Vector":
        return self._arithmetic("fdiv", other, self)

    def __abs__(self) -> "Vector":
        signature = ir.FunctionType(FLOATS, [FLOATS])
        fabs = get_or_insert_function(self.builder.module, signature, f"llvm.fabs.v{LANES}f32")
        return Vector(self.builder, self.builder.call(fabs, [self.value]))

    def choose(self, relation: str, bound: float, then: "Operand", otherwise: "Operand") -> "Vector":
        """`then` in the lanes that stand in `relation` to `bound`. A NaN stands in none."""
        holds = self.builder.fcmp_ordered(relation, self.value, _value(bound))
        return Vector(self.builder, self.builder.select(holds, _value(then), _value(otherwise)))

    def mixed(self, other: "Vector", lanes: Sequence[int]) -> "Vector":
        """The `lanes` of both, of which the other's are numbered from LANES on."""
        return Vector(self.builder, self.builder.shuffle_vector(self.value, other.value, _INTEGERS(list(lanes))))

    def paired(self, other: "Vector") -> "Vector":
        """Both rounded to bf16, with a number of each in every lane."""
        builder = self.builder
        low, high = (builder.add(builder.bitcast(v.value, _INTEGERS), _INTEGERS(0x8000)) for v in (self, other))
        pairs = builder.or_(builder.lshr(low, _INTEGERS(16)), builder.and_(high, _INTEGERS(-0x10000)))
        return Vector(builder, builder.bitcast(pairs, FLOATS))

    def plus_pairs(self, left: "Vector", right: "Vector") -> "Vector":
        """Add both products in each lane of two `paired` vectors. Needs the feature avx512bf16."""
        builder, signature = self.builder, ir.FunctionType(FLOATS, [FLOATS, _PAIRS, _PAIRS])
        dot = get_or_insert_function(builder.module, signature, "llvm.x86.avx512bf16.dpbf16ps.512")
        factors = (builder.bitcast(each.value, _PAIRS) for each in (left, right))
        return Vector(builder, builder.call(dot, [self.value, *factors]))

    def _arithmetic(self, name: str, left: "Operand", right: "Operand") -> "Vector":
        instruction = getattr(self.builder, name)(_value(left), _value(right), flags=["contract"])
        return Vector(self.builder, instruction)


Operand = Vector | float


class _Bfloat(ir.Type):
    """LLVM has this type, and llvmlite no class for it."""

    def _to_string(self) -> str:
        return "bfloat"


_PAIRS = ir.VectorType(_Bfloat(), 2 * LANES)


def transposed(rows: Sequence[Vector]) -> Sequence[Vector]:
    """Of LANES vectors. Interleaving one half with the other moves a bit of the row's number to the lane's."""
    half = LANES // 2
    for _ in range(half.bit_length()):
        rows = [rows[row].mixed(rows[row + half], lanes) for row in range(half) for lanes in _INTERLEAVED]
    return rows


def lane_sums(vectors: Sequence[Vector]) -> ir.Value:
    """The sum of each one's lanes, as a short vector. Their number is a power of two."""
    count, (first, second) = len(vectors), _INTERLEAVED
    while half := len(vectors) // 2:
        vectors = [a.mixed(b, first) + a.mixed(b, second) for a, b in zip(vectors[:half], vectors[half:], strict=True)]
    (total,), width = vectors, LANES
    while (width := width // 2) >= count:
        total += total.mixed(total, range(width, width + LANES))
    lanes = ir.VectorType(ir.IntType(32), count)(list(range(count)))
    return total.builder.shuffle_vector(total.value, total.value, lanes)


def _value(operand: Operand) -> ir.Value:
    return operand.value if isinstance(operand, Vector) else FLOATS([float(operand)] * LANES)


@dataclass(frozen=True)
class Blocks:
    """One vector from each of `count` blocks that lie `stride` floats apart, read and written as a list."""

    builder: ir.IRBuilder
    first: ir.Value
    stride: ir.Value
    count: int

    def __getitem__(self, block: int) -> Vector:
        return Vector.load(self.builder, self.address(block))

    def __setitem__(self, block: int, operand: Operand) -> None:
        Vector(self.builder, _value(operand)).store(self.address(block))

    def __iter__(self) -> Iterator[Vector]:
        return (self[block] for block in range(self.count))

    def write(self, *operands: Operand) -> None:
        """Overwrite the first blocks."""
        for block, operand in enumerate(operands):
            self[block] = operand

    def add(self, vectors: Sequence[Vector]) -> None:
        self.write(*(self[block] + vector for block, vector in enumerate(vectors)))

    def prefetch(self) -> None:
        """Ask for these blocks to be brought into the nearest cache."""
        int32 = ir.IntType(32)
        signature = ir.FunctionType(ir.VoidType(), [self.first.type, int32, int32, int32])
        prefetch = get_or_insert_function(self.builder.module, signature, "llvm.prefetch.p0")
        for block in range(self.count):
            self.builder.call(prefetch, [self.address(block), int32(0), int32(3), int32(1)])

    def address(self, block: int) -> ir.Value:
        return self.builder.gep(self.first, [self.builder.mul(self.stride, self.stride.type(block))])


def sigmoid(x: Vector) -> Vector:
    power, even, odd = _exp(x)
    above = power * (even + odd)
    return above / (above + (even - odd))


def tanh(x: Vector) -> Vector:
    power, even, odd = _exp(x + x)
    excess = (power - 1) * even + (power + 1) * odd  # in this form it keeps its precision near zero
    return excess / (excess + (even - odd) * 2)


def flushed(x: Vector) -> Vector:
    """Zero for what has all but vanished: a little smaller, and it would be denormal and slow to multiply."""
    return abs(x).choose("<", 1e-25, 0, x)


def _exp(x: Vector) -> tuple[Vector, Vector, Vector]:
    """Three parts, with e^x = power * (even + odd) / (even - odd). The callers have a division to share.

    `power` is 2^k, for the whole k that leaves r = x - k ln 2 smallest. The fraction is the [3/3] Padé
    approximant of e^r, which is off by less than float32's rounding.
    """
    x = x.choose(">", 40, 40, x)  # sigmoid and tanh are flat from here on
    x = x.choose("<", -40, -40, x)
    rounder = 1.5 * 2**23 + 127  # adding this rounds, and leaves the exponent of 2^k in the lowest bits
    rounded = x * (1 / math.log(2)) + rounder
    exponent = x.builder.shl(x.builder.bitcast(rounded.value, _INTEGERS), _INTEGERS([23] * LANES))
    r = x - (rounded - rounder) * math.log(2)
    return Vector(x.builder, x.builder.bitcast(exponent, FLOATS)), r * r * 12 + 120, r * (r * r + 60)
