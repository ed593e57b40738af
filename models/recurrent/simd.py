"""Vectors of floats whose arithmetic writes LLVM instructions, for use inside numba's intrinsics.

numba's own loops call the C library's exp and tanh for one number at a time. These work on whole registers.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from llvmlite import ir
from numba.core.cgutils import get_or_insert_function

LANES = 16  # one AVX-512 register, two of AVX2 or four of NEON
FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)


@dataclass(frozen=True)
class Vector:
    builder: ir.IRBuilder
    value: ir.Value

    @classmethod
    def load(cls, builder: ir.IRBuilder, address: ir.Value) -> "Vector":
        return cls(builder, builder.load(builder.bitcast(address, FLOATS.as_pointer()), align=4))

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

    def _arithmetic(self, name: str, left: "Operand", right: "Operand") -> "Vector":
        instruction = getattr(self.builder, name)(_value(left), _value(right), flags=["contract"])
        return Vector(self.builder, instruction)


Operand = Vector | float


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
