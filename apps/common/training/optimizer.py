"""AdamW that touches only the embedding rows that a batch used."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn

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
            parameter.grad = parameter.grad.coalesce()
            values.append(parameter.grad.values())
        elif parameter.grad is not None:
            values.append(parameter.grad)
    norm = nn.utils.get_total_norm(values)
    if norm > most:
        torch._foreach_mul_(values, most / norm)
    return norm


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
        visits = state["row_visits"][rows] + 1
        squares = state["row_squares"][rows].lerp(values.square().mean(dim=1), 1 - beta)
        state["row_visits"][rows], state["row_squares"][rows] = visits, squares
        scale = (squares / (1 - beta**visits)).sqrt() + group["eps"]
        table.index_add_(0, rows, values / scale.unsqueeze(1), alpha=-_LAZY_STRIDE * group["lr"])
