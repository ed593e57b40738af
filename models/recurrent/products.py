"""Who multiplies matrices, and in what precision. All arrays are float32, with contiguous rows."""

import math
from ctypes import addressof, c_char
from functools import partial
from itertools import pairwise

import numpy as np
import torch

from rnnsuite.models.precision import cpu_has_bf16
from rnnsuite.models.recurrent import tiles
from rnnsuite.models.recurrent.factors import factor
from rnnsuite.models.recurrent.simd import FEATURES
from rnnsuite.models.recurrent.sizes import FEW_ROWS, LANES
from rnnsuite.models.recurrent.threads import run_all, threads_for

# glibc hands freed memory back to the system, so that each batch would wait for fresh pages. It keeps twice as much
# as the largest block that was ever freed, if that was below 32 MB.
np.empty(31 << 20, np.uint8)


def empty(*shape: int) -> np.ndarray:
    """numpy asks for huge pages, so a large buffer is filled several times faster at first than torch's."""
    size = math.prod(shape)
    spacious = np.empty(size + LANES, np.float32)
    first = -addressof(c_char.from_buffer(spacious.data)) // 4 % LANES  # so that no vector straddles two cache lines
    return spacious[first : first + size].reshape(shape)


def choose_products() -> tuple[bool, torch.dtype | None]:
    """Whether our own products are in bf16, and the precision of torch's if it makes those around the time loop.

    Ours need no setting up for each new shape, and are as quick on AMD's CPUs as on Intel's. Torch's libraries can
    use a CPU's matrix unit, such as Apple's or Intel's AMX.
    """
    autocast = torch.is_autocast_enabled("cpu") and torch.get_autocast_dtype("cpu") == torch.bfloat16
    bf16 = autocast and cpu_has_bf16()
    has_matrix_unit = "avx2" not in FEATURES or (bf16 and "amx-bf16" in FEATURES)
    return bf16 and tiles.HAS_PAIRS, (torch.bfloat16 if bf16 else torch.float32) if has_matrix_unit else None


def by_torch(dtype: torch.dtype, result: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
    """The first columns of `result` = left @ right."""
    target = torch.from_numpy(result[:, : right.shape[1]])
    factors = (torch.from_numpy(each).to(dtype) for each in (left, right))
    if dtype == torch.float32:
        target.addmm_(*factors, beta=0)
    else:
        target.copy_(torch.mm(*factors))


def by_transpose(left: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """left @ matrix.T, for a `matrix` of at least `LANES` rows. The threads share those out."""
    result, whole = empty(len(left), len(matrix)), len(matrix) // LANES

    def work(columns: slice) -> None:
        if len(left) <= FEW_ROWS:
            tiles.dot(result[:, columns], left, matrix[columns], False)
        elif dtype := choose_products()[1]:
            by_torch(dtype, result[:, columns], left, matrix[columns].T)
        else:
            tiles.multiply(result[:, columns], left[None], factor(matrix[columns], True, False), False, False)

    if (threads := min(whole, threads_for(len(left) * matrix.size))) == 1:
        work(slice(whole * LANES))
    else:
        cuts = [whole * share // threads * LANES for share in range(threads + 1)]
        run_all([partial(work, slice(*each)) for each in pairwise(cuts)], threads)
    if len(matrix) % LANES:
        work(slice(-LANES, None))  # which overlaps the last whole vector
    return result
