"""Carrying weights into a network with other labels or a larger vocabulary. Rows belong to names."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from rnnsuite.errors import UsageError

# For a weight, the list of names that each leading axis runs over; None for an axis that has no names.
Axes = Mapping[str, Sequence[str | None]]
NameLists = Mapping[str, Sequence[str]]


def grow(
    fresh: Mapping[str, Tensor],
    base: Mapping[str, Tensor],
    axes: Axes,
    names: NameLists,
    base_names: NameLists,
) -> dict[str, Tensor]:
    """`fresh` weights, overwritten with the base's wherever the base knew the same names."""
    shared = {}
    for kind in {kind for kinds in axes.values() for kind in kinds if kind}:
        base_rows = {name: row for row, name in enumerate(base_names[kind])}
        pairs = [(row, base_rows[name]) for row, name in enumerate(names[kind]) if name in base_rows]
        shared[kind] = torch.tensor(pairs, dtype=torch.long).reshape(-1, 2).unbind(dim=1)

    grown = {key: weight.clone() for key, weight in fresh.items()}
    for key in fresh.keys() & base.keys():
        weight, old = grown[key], base[key]
        kinds = [*axes.get(key, ()), *[None] * weight.dim()][: weight.dim()]
        fixed = [axis for axis, kind in enumerate(kinds) if kind is None]
        if old.dim() != weight.dim() or any(old.shape[axis] != weight.shape[axis] for axis in fixed):
            raise UsageError(
                f"These --model settings change the shape of {key} from {tuple(old.shape)} to "
                f"{tuple(weight.shape)}. Fine-tuning keeps the network's sizes: leave them out, or use `train`."
            )
        if len(fixed) == weight.dim():
            weight.copy_(old)
            continue
        rows = [shared[kind] if kind else (torch.arange(n),) * 2 for kind, n in zip(kinds, weight.shape, strict=True)]
        new_rows, old_rows = (torch.meshgrid(*each, indexing="ij") for each in zip(*rows, strict=True))
        weight[new_rows] = old[old_rows]
    return grown
