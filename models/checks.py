"""What the public layers check on entry. The compiled kernels trust these, and check no index."""

from numbers import Integral

import torch
from torch import Tensor

from rnnsuite.errors import UsageError, choices_hint
from rnnsuite.models.cell_names import CELLS


def is_exporting() -> bool:
    """Whether torch is recording a graph, which can hold no compiled kernel and no check of a value."""
    return torch.jit.is_tracing() or torch.compiler.is_compiling()


def check_cell(cell: str) -> None:
    if cell not in CELLS:
        raise UsageError(f"There is no cell {cell!r}. {choices_hint(str(cell), CELLS)}")


def check_sizes(**sizes: object) -> None:
    for name, size in sizes.items():
        if not isinstance(size, Integral) or int(size) < 1:
            raise UsageError(f"{name} must be a whole number of at least 1, not {size!r}.")


def check_shape(name: str, tensor: Tensor, **axes: int | None) -> None:
    """`axes` names each axis in order, with its size, or None where any will do."""
    is_tensor = isinstance(tensor, Tensor)
    if (
        is_tensor
        and tensor.dim() == len(axes)
        and all(size is None or size == found for size, found in zip(axes.values(), tensor.shape, strict=True))
    ):
        return
    wanted = ", ".join(axis if size is None else f"{axis}={size}" for axis, size in axes.items())
    given = tuple(tensor.shape) if is_tensor else f"a {type(tensor).__name__}"
    raise UsageError(f"{name} must be a tensor of shape ({wanted}), not {given}.")


def checked_lengths(lengths: Tensor, batch: int, time: int) -> Tensor:
    """`lengths` as int64 on the CPU."""
    lengths = torch.as_tensor(lengths, device="cpu")
    check_shape("lengths", lengths, batch=batch)
    if batch and (lengths.is_floating_point() or lengths.dtype == torch.bool):
        raise UsageError(f"lengths must be integers, not {lengths.dtype}.")
    values = [] if is_exporting() else lengths.tolist()
    for length in (min(values), max(values)) if values else ():
        if not 0 <= length <= time:
            raise UsageError(f"Each length must be from 0 to the {time} steps given, not {length}.")
    return lengths.long()
