"""How an error fades or grows on its way back through an untrained network."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.func import jacrev, vmap

from rnnsuite.models.recurrent.cells import CELL_BY_NAME

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Small inputs keep the units off their flat ends, so that U alone decides.
_INPUT_SIZE = 0.1


class GradientNorms(NamedTuple):
    """log_norms: (length + 1,) of the error at each distance, from 0. `gamma` is the norm of one step's Jacobian."""

    log_norms: np.ndarray
    gamma: float

    @property
    def norms(self) -> np.ndarray:
        return np.exp(self.log_norms)

    @property
    def rate(self) -> float:
        return float(np.exp(self.log_norms[-1] / (len(self.log_norms) - 1)))


def gradient_norms(name: str, scale: float, length: int, size: int, seed: int) -> GradientNorms:
    """Along the cell's memory, which is c in an LSTM and h otherwise. U's blocks are orthogonal, times `scale`."""
    cell, random = CELL_BY_NAME[name], torch.Generator().manual_seed(seed)

    def normal(*shape: int) -> Tensor:
        return torch.randn(shape, generator=random, dtype=torch.float64)

    u = scale * torch.linalg.qr(normal(cell.recurrent, size, size)).Q.flatten(0, 1)
    wx, v = _INPUT_SIZE * normal(length, cell.gates, size), normal(cell.vectors * size) * _INPUT_SIZE
    if cell.forget_gate is not None:
        wx[:, cell.forget_gate] += 1

    def step(state: Tensor, wx_t: Tensor) -> Tensor:
        return cell.update(wx_t.view(1, -1), state[None], u, v)[0]

    states = [wx.new_zeros(cell.carried * size)]
    for wx_t in wx[:-1]:
        states.append(step(states[-1], wx_t))
    jacobians = vmap(jacrev(step))(torch.stack(states), wx)  # (length, state, state): diag(f') U in a simple network
    error = torch.nn.functional.pad(normal(size), (len(states[0]) - size, 0))
    # The error itself would leave the range of floats within some hundred steps, so its size is kept apart.
    log_size, logs = error.new_zeros(()), [error[-size:].norm().log()]
    for jacobian in jacobians.flip(0):
        error = error @ jacobian
        if largest := error.abs().max():
            error, log_size = error / largest, log_size + largest.log()
        logs.append(log_size + error[-size:].norm().log())
    log_norms = torch.stack(logs)
    gammas = torch.linalg.matrix_norm(jacobians[:, -size:, -size:], ord=2)
    return GradientNorms((log_norms - log_norms[0]).numpy(), gammas.log().mean().exp().item())


def plot_gradient_norms(
    axes: "Axes", cell: str, scales: Sequence[float], length: int, size: int, seed: int
) -> list[dict[str, Any]]:
    """A line for each scale, with the predicted one dashed. Returns the table's rows."""
    rows, distances = [], np.arange(length + 1)
    for number, scale in enumerate(scales):
        found = gradient_norms(cell, scale, length, size, seed)
        axes.plot(distances, found.log_norms / np.log(10), f"C{number % 10}", label=f"‖U‖ = {scale:g}")
        axes.plot(distances, distances * np.log10(found.gamma), f"C{number % 10}", linestyle="--", linewidth=1)
        rows.append({"cell": cell, "scale": scale, "gamma": found.gamma, "measured": found.rate})
    axes.set(title=cell, ylim=(-16, 12), xlim=(0, length), yticks=range(-15, 11, 5))
    axes.yaxis.set_major_formatter(lambda power, _: f"$10^{{{power}}}$")
    axes.grid(alpha=0.3)
    return rows
