"""Examples of similar length, padded into batches. Training and prediction both use this."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

Example = dict[str, np.ndarray]
Batch = dict[str, np.ndarray]


def pad(examples: Sequence[Example]) -> Batch:
    """Stack each field, batch first and padded with zeros. Integers widen to 64 bits; bytes stay bytes.

    A field with a time axis gains `<name>_lengths`: (batch,).
    """
    batch = {}
    for name, first in examples[0].items():
        arrays = [example[name] for example in examples]
        dtype = np.int64 if first.dtype.kind == "i" else first.dtype
        if first.ndim == 0:
            batch[name] = np.array(arrays, dtype)
            continue
        batch[name], batch[f"{name}_lengths"] = padded(arrays, dtype)
    return batch


def padded(arrays: Sequence[np.ndarray], dtype: DTypeLike = np.int64) -> tuple[np.ndarray, np.ndarray]:
    """One field of `pad`, and its lengths."""
    sizes = list(zip(*(array.shape for array in arrays), strict=True))
    whole = np.zeros((len(arrays), *map(max, sizes)), dtype)
    for row, array in zip(whole, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return whole, np.array(sizes[0], np.int64)


def stack(examples: Sequence[Example]) -> Batch:
    """For examples that all have the same shapes."""
    return {name: np.stack([example[name] for example in examples]) for name in examples[0]}


def by_length(sizes: Sequence[int] | np.ndarray, batch_size: int, batch_steps: int) -> list[np.ndarray]:
    """Indices in batches, shortest first: at most `batch_size` items, and `batch_steps` steps once padded."""
    order = np.argsort(sizes, kind="stable")
    ascending = np.asarray(sizes)[order]
    batches, start = [], 0
    while start < len(order):
        candidates = ascending[start : start + batch_size]
        fitting = int(np.count_nonzero(candidates * np.arange(1, len(candidates) + 1) <= batch_steps))
        batches.append(order[start : start + max(1, fitting)])
        start += len(batches[-1])
    return batches
