"""What the processes of a run exchange: their sparse gradients, and what differs among them when it is saved."""

from collections.abc import Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed, nn
from torch.distributed.algorithms.ddp_comm_hooks.default_hooks import allreduce_hook
from torch.nn import functional as F
from torch.nn.parallel import DistributedDataParallel

T = TypeVar("T")


def all_gather(value: T) -> list[T]:
    """Each process's value, by rank. Every process must call this."""
    if not distributed.is_available() or not distributed.is_initialized():
        return [value]
    values: list[Any] = [None] * distributed.get_world_size()
    distributed.all_gather_object(values, value)
    return values


def for_rank(values: Sequence[T], rank: int) -> T:
    """A run may be resumed with more processes than it had."""
    return values[rank % len(values)]


def share_sparse_gradients(model: nn.Module | None) -> None:
    """Have DDP average sparse gradients through dense messages. gloo's own sparse all-reduce corrupts the heap."""
    if isinstance(model, DistributedDataParallel) and any(getattr(part, "sparse", False) for part in model.modules()):
        model.register_comm_hook(model.process_group, _averaged)


def _averaged(group: distributed.ProcessGroup, bucket: distributed.GradBucket) -> torch.futures.Future[Tensor]:
    if not bucket.buffer().is_sparse:
        return allreduce_hook(group, bucket)
    gradient = bucket.buffer().coalesce()
    counts = [int(each) for each in _gathered(torch.tensor([len(gradient.values())]), group)]
    spare = max(1, *counts) - len(gradient.values())
    rows, values = (
        torch.cat([each[:count] for each, count in zip(_gathered(own, group), counts, strict=True)])
        for own in (F.pad(gradient.indices()[0], (0, spare)), F.pad(gradient.values(), (0, 0, 0, spare)))
    )
    mean: torch.futures.Future[Tensor] = torch.futures.Future()
    mean.set_result(
        torch.sparse_coo_tensor(rows[None], values / len(counts), gradient.shape, check_invariants=False).coalesce()
    )
    return mean


def _gathered(own: Tensor, group: distributed.ProcessGroup) -> list[Tensor]:
    parts = [torch.empty_like(own) for _ in range(group.size())]
    distributed.all_gather(parts, own, group)
    return parts
