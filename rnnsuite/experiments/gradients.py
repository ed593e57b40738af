"""Vanishing and exploding gradients, and a task that only gates can learn."""

import math
from functools import partial
from statistics import fmean
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from rnnsuite.experiments import Tables
from rnnsuite.experiments.gradient_norms import plot_gradient_norms
from rnnsuite.experiments.learner import UNASKED, StepClassifier
from rnnsuite.experiments.settings import Gradients
from rnnsuite.models.cell_names import CELLS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SYMBOLS, _BATCH, _PANELS_A_ROW = 4, 32, 5
# Short enough for a simple network to learn, if no step throws it off.
_SHORT = 20


def run(settings: Gradients, figure: "Figure") -> Tables:
    cells = settings.cell or [cell for cell in CELLS if cell != "tdnn"]
    rows = -(-len(cells) // _PANELS_A_ROW)
    figure.set_size_inches(13, 2.7 * rows + 0.6 + 3.3 * bool(settings.steps))
    parts: Any = figure.subfigures(2, height_ratios=(2.7 * rows + 0.6, 3.3)) if settings.steps else [figure]
    parts[0].suptitle("The error's norm at each distance back in time, and dashed, the predicted $\\gamma^{t-k}$")
    panels = parts[0].subplots(rows, min(len(cells), _PANELS_A_ROW), sharey=True, squeeze=False).ravel()
    fading = []
    for axes, cell in zip(panels, cells, strict=False):
        fading += plot_gradient_norms(axes, cell, settings.scale, settings.length, settings.hidden_size, settings.seed)
    panels[0].legend(loc="lower right", fontsize="small")
    for axes in panels[len(cells) :]:
        axes.set_axis_off()
    by_cell = [
        {"cell": cell} | {f"‖U‖ = {r['scale']:g}": [r["measured"], r["gamma"]] for r in fading if r["cell"] == cell}
        for cell in dict.fromkeys(cells)
    ]
    tables = {"The factor by which the error changes a step: measured / gamma": by_cell}
    if settings.steps:
        norms, losses, memory = parts[1].subplots(1, 3)
        tables[f"srn by plain gradient descent, recalling over {_SHORT} steps"] = _explosion(settings, norms, losses)
        tables[f"Recalling the first of {settings.length} symbols (chance: 25%)"] = _memory(settings, memory)
    return tables


def recall(length: int, batch: int = _BATCH) -> tuple[Tensor, Tensor]:
    """The first symbol is asked for at the last step. Those between are drawn from as many others."""
    symbols = torch.randint(_SYMBOLS, (batch, length))
    targets = torch.full_like(symbols, UNASKED)
    targets[:, -1] = symbols[:, 0]
    symbols[:, 1:] += _SYMBOLS
    return torch.eye(2 * _SYMBOLS)[symbols], targets


def _explosion(settings: Gradients, norm_axes: "Axes", loss_axes: "Axes") -> list[dict[str, Any]]:
    rows = []
    for name, clip in {"not clipped": math.inf, f"clipped at {settings.clip:g}": settings.clip}.items():
        torch.manual_seed(settings.seed)
        learner = StepClassifier("srn", 2 * _SYMBOLS, settings.hidden_size, _SYMBOLS)
        torch.nn.init.orthogonal_(learner.weights.hidden[0], 1.2)  # type: ignore[index]
        optimizer = torch.optim.SGD(learner.parameters(), 0.2)
        losses, norms = zip(*learner.learn(partial(recall, _SHORT), settings.steps, optimizer, clip), strict=True)
        norm_axes.semilogy(norms, label=name, linewidth=1)
        loss_axes.plot(losses, label=name, linewidth=1)
        right = learner.right(*recall(_SHORT, 1000))
        rows.append({"gradient": name, "largest norm": max(norms), "last loss": fmean(losses[-20:]), "right, %": right})
    norm_axes.set(title="srn: the gradient's norm", xlabel="training step")
    loss_axes.set(title="srn: the loss", xlabel="training step", ylim=(0, 3))
    loss_axes.legend()
    return rows


def _memory(settings: Gradients, axes: "Axes") -> list[dict[str, Any]]:
    rows, draw = [], partial(recall, settings.length)
    for cell in settings.cell or ("srn", "lstm", "gru"):
        torch.manual_seed(settings.seed)
        learner = StepClassifier(cell, 2 * _SYMBOLS, settings.hidden_size, _SYMBOLS)
        _start_remembering(learner, settings.length)
        optimizer = torch.optim.Adam(learner.parameters(), 0.01)
        losses = [loss for loss, _ in learner.learn(draw, settings.steps, optimizer, settings.clip)]
        axes.plot(losses, label=cell, linewidth=1)
        rows.append({"cell": cell, "last loss": fmean(losses[-20:]), "right, %": learner.right(*draw(1000))})
    axes.set(title=f"The loss in recalling over {settings.length} steps", xlabel="training step", ylim=(0, 2))
    axes.legend()
    return rows


@torch.no_grad()
def _start_remembering(learner: StepClassifier, length: int) -> None:
    """Bias the gates to keep what they hold for up to `length` steps (Tallec and Ollivier 2018)."""
    cell, biases = learner.weights.cell, learner.weights.bias[0].split(learner.weights.hidden_size)
    spans = torch.empty_like(biases[0]).uniform_(1, length).log()
    if cell.name.startswith("lstm"):
        biases[0].copy_(-spans)
    if cell.name.startswith("gru") or cell.forget_gate:
        biases[1].copy_(spans)
