"""Who multiplies matrices around the time loop, and in what precision. All arrays are float32, with contiguous rows."""

import math
from ctypes import addressof, c_char
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from rnnsuite.models.precision import cpu_has_bf16
from rnnsuite.models.recurrent import tiles
from rnnsuite.models.recurrent.simd import FEATURES
from rnnsuite.models.recurrent.sizes import FEW_ROWS, LANES
from rnnsuite.models.recurrent.threads import run_all, threads_for


def empty(*shape: int) -> np.ndarray:
    """numpy asks for huge pages, so a large buffer is filled several times faster at first than torch's."""
    size = math.prod(shape)
    spacious = np.empty(size + LANES, np.float32)
    first = -addressof(c_char.from_buffer(spacious.data)) // 4 % LANES  # so that no vector straddles two cache lines
    return spacious[first : first + size].reshape(shape)


def whole_vectors(size: int) -> int:
    return size + -size % LANES


class Products(Protocol):
    """A result's rows have room for whole vectors."""

    def factor(self, matrix: np.ndarray, transposing: bool = False) -> Any:
        """A matrix, or its transpose, made ready for the other methods."""

    def multiply(self, result: np.ndarray, left: np.ndarray, right: Any) -> None:
        """result = left @ right, where `right` is a factor."""

    def outer(self, result: np.ndarray, left: Any, right: Any, add: bool) -> None:
        """result = left.T @ right, or += with `add`, where both are factors."""


@dataclass(frozen=True)
class Tiled:
    """By our own kernel, which needs no setting up for each new shape, and is as quick on AMD's CPUs as on Intel's."""

    paired: bool

    def factor(self, matrix: np.ndarray, transposing: bool = False) -> np.ndarray:
        depth, columns = matrix.shape[::-1] if transposing else matrix.shape
        depth = -(-depth // (1 + self.paired))
        panels = empty(-(-columns // LANES), whole_vectors(depth), LANES)
        tiles.cut(panels, matrix, transposing, self.paired)
        return panels[:, :depth]

    def multiply(self, result: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
        if self.paired:
            # With a spare vector: rows a power of two apart share a cache set.
            tiles.pair(pairs := empty(len(left), whole_vectors(right.shape[1]) + LANES), left)
            left = pairs[:, : right.shape[1]]
        tiles.multiply(result, left[None], right, self.paired, False)

    def outer(self, result: np.ndarray, left: np.ndarray, right: np.ndarray, add: bool) -> None:
        tiles.multiply(result, left.transpose(0, 2, 1), right, self.paired, add)


@dataclass(frozen=True)
class ByTorch:
    """By torch's libraries, which can use a CPU's matrix unit, such as Apple's or Intel's AMX."""

    dtype: torch.dtype

    def factor(self, matrix: np.ndarray, transposing: bool = False) -> Tensor:
        return torch.from_numpy(matrix.T if transposing else matrix).to(self.dtype)

    def multiply(self, result: np.ndarray, left: np.ndarray, right: Tensor) -> None:
        self._product(result, self.factor(left), right, False)

    def outer(self, result: np.ndarray, left: Tensor, right: Tensor, add: bool) -> None:
        self._product(result, left.T, right, add)

    def _product(self, result: np.ndarray, left: Tensor, right: Tensor, add: bool) -> None:
        target = torch.from_numpy(result[:, : right.shape[1]])
        if self.dtype == torch.float32:
            target.addmm_(left, right, beta=int(add))
        else:
            (target.add_ if add else target.copy_)(left @ right)


def choose_products() -> tuple[Tiled, Products]:
    """Those inside the time loop, and those around it."""
    autocast = torch.is_autocast_enabled("cpu") and torch.get_autocast_dtype("cpu") == torch.bfloat16
    bf16 = autocast and cpu_has_bf16()
    inside = Tiled(bf16 and tiles.HAS_PAIRS)
    has_matrix_unit = "avx2" not in FEATURES or (bf16 and "amx-bf16" in FEATURES)
    return inside, ByTorch(torch.bfloat16 if bf16 else torch.float32) if has_matrix_unit else inside


def by_transpose(left: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """left @ matrix.T, for a `matrix` of at least `LANES` rows. The threads share those out."""
    result, whole = empty(len(left), len(matrix)), len(matrix) // LANES

    def work(columns: slice) -> None:
        if len(left) <= FEW_ROWS:
            tiles.dot(result[:, columns], left, matrix[columns], False)
        else:
            _, products = choose_products()
            products.multiply(result[:, columns], left, products.factor(matrix[columns], True))

    if (threads := min(whole, threads_for(len(left) * matrix.size))) == 1:
        work(slice(whole * LANES))
    else:
        cuts = [whole * share // threads * LANES for share in range(threads + 1)]
        run_all([partial(work, slice(*each)) for each in pairwise(cuts)], threads)
    if len(matrix) % LANES:
        work(slice(-LANES, None))  # which overlaps the last whole vector
    return result
