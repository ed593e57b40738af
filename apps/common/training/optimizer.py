"""AdamW that touches only the embedding rows that a batch used."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rnnsuite.models.compiled import loaded

# Below this many weights, a table is quicker to update whole.
_SMALLEST_SPARSE_TABLE = 200_000
# Momentum goes on moving a densely updated row for some ten steps; a lazy row must get there in one.
_LAZY_STRIDE = 4.0


def new_optimizer(network: nn.Module, rate: float, decay: float, lr_scale: Callable[[str], float]) -> "LazyAdamW":
    """Only matrices decay. `lr_scale` gives the multiple of `rate` for a weight's name."""
    kinds = defaultdict(list)
    for name, weight in network.named_parameters():
        if weight.requires_grad:
            is_matrix = weight.dim() > 1 and not name.endswith("bias")
            kinds[decay * is_matrix, lr_scale(name)].append(weight)
    groups = [
        {"params": each, "weight_decay": own_decay, "lr": rate * scale} for (own_decay, scale), each in kinds.items()
    ]
    # On a GPU, a fused optimiser would hide mixed precision's true gradients from the clipping.
    return LazyAdamW(groups, lr=rate, betas=(0.9, 0.98), fused=next(network.parameters()).is_cpu)


def use_sparse_gradients(network: nn.Module, sparse: bool) -> None:
    """In the large tables. Most optimisers cannot take them."""
    for part in network.modules():
        if isinstance(part, nn.Embedding) and part.weight.numel() >= _SMALLEST_SPARSE_TABLE:
            part.sparse = sparse


def clip_gradients(parameters: Iterable[Tensor], most: float) -> Tensor:
    """Scale the gradients, sparse ones too, to a joint norm of at most `most`. Returns their norm before."""
    values = []
    for parameter in parameters:
        if parameter.grad is not None and parameter.grad.is_sparse:
            parameter.grad = _coalesced(parameter.grad)
            values.append(parameter.grad.values())
        elif parameter.grad is not None:
            values.append(parameter.grad)
    norm = nn.utils.get_total_norm(values)
    if norm > most:
        torch._foreach_mul_(values, most / norm)
    return norm


def _is_compiled(table: Tensor) -> bool:
    """The compiled loops take the place of a dozen small operations, which a small network's step would feel."""
    return table.is_cpu and table.dtype == torch.float32 and table.dim() == 2


def _coalesced(gradient: Tensor) -> Tensor:
    if gradient.is_coalesced() or not _is_compiled(gradient) or gradient.sparse_dim() != 1:
        return gradient.coalesce()
    (rows,), values = gradient._indices().numpy(), gradient._values().numpy()
    distinct, sums = np.zeros((1, len(rows)), np.int64), np.zeros(values.shape, np.float32)
    count = loaded("row_kernels").add_up(rows, rows.argsort(kind="stable"), values, distinct[0], sums)
    parts = torch.from_numpy(distinct[:, :count]), torch.from_numpy(sums[:count])
    return torch.sparse_coo_tensor(*parts, gradient.shape, is_coalesced=True, check_invariants=False)


class LazyAdamW(torch.optim.AdamW):
    """Dense gradients get AdamW. A sparse one moves its own rows, each scaled by its own recent gradients."""

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        sparse = [
            (table, table.grad, group)
            for group in self.param_groups
            for table in group["params"]
            if table.grad is not None and table.grad.is_sparse
        ]
        for table, gradient, group in sparse:
            self._step_rows(table, gradient.coalesce(), group)
            table.grad = None
        # A run that moves between the CPU and a GPU changes from one kind of gradient to the other.
        for table in [table for table, state in self.state.items() if "row_squares" in state]:
            if table.grad is not None:
                del self.state[table]
        super().step()
        for table, gradient, _ in sparse:
            table.grad = gradient
        return loss

    @torch.no_grad()
    def _step_rows(self, table: Tensor, gradient: Tensor, group: dict[str, Any]) -> None:
        state, beta = self.state[table], group["betas"][1]
        if "row_squares" not in state:
            state.update(step=torch.zeros(()), row_squares=table.new_zeros(len(table)))
            state["row_visits"] = table.new_zeros(len(table))
        rows, values = gradient.indices()[0], gradient.values()
        if _is_compiled(table):
            arrays = (each.numpy() for each in (table, state["row_squares"], state["row_visits"], rows, values))
            loaded("row_kernels").step(*arrays, beta, group["eps"], _LAZY_STRIDE * group["lr"])
            return
        visits = state["row_visits"][rows] + 1
        squares = state["row_squares"][rows].lerp(values.square().mean(dim=1), 1 - beta)
        state["row_visits"][rows], state["row_squares"][rows] = visits, squares
        scale = (squares / (1 - beta**visits)).sqrt() + group["eps"]
        table.index_add_(0, rows, values / scale.unsqueeze(1), alpha=-_LAZY_STRIDE * group["lr"])
