"""A trained network's gates along one input."""

import re
from typing import TYPE_CHECKING, Protocol, cast, runtime_checkable

import torch
from torch import Tensor

from rnnsuite.apps.common.loading.open import open_checkpoint
from rnnsuite.apps.common.loading.torch_runner import TorchRunner
from rnnsuite.errors import UsageError
from rnnsuite.experiments import Tables
from rnnsuite.experiments.learner import UNASKED, StepClassifier
from rnnsuite.experiments.settings import Gates
from rnnsuite.models import Recurrent
from rnnsuite.models.cell_names import GATED
from rnnsuite.models.recurrent.readings import gate_readings
from rnnsuite.models.recurrent.weights import Weights

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DIGITS, _SENTENCE = "*7 2 9 4 1 *3 8 8 5 0 6 2 *5 1 9", "The plot is dull and slow, but the acting is wonderful."
_MOST_STEPS, _MOST_UNITS = 60, 32


def run(settings: Gates, figure: "Figure") -> Tables:
    if settings.model:
        title, tables = settings.model, {}
        steps, weights, x = _of_model(settings.model, settings.text or _SENTENCE)
    else:
        steps, x = _typed(settings.text or _DIGITS)
        learner = StepClassifier(settings.cell, 11, settings.hidden_size, 10)
        for _ in learner.learn(_marked, settings.steps, torch.optim.Adam(learner.parameters(), 0.02)):
            pass
        title, weights = "Recalling the last digit that had a *", learner.weights
        tables = {title: [{"cell": settings.cell, "right at all 20 steps, %": learner.right(*_marked(1000))}]}
    readings = gate_readings(weights, x)
    _draw(figure, steps, readings)
    figure.suptitle(f"{title[:80]} ({weights.cell.name})", parse_math=False)
    means = {name: values.mean(dim=1).tolist() for name, values in readings.items() if name != "state"}
    rows = [{"input": step} | {name: each[at] for name, each in means.items()} for at, step in enumerate(steps)]
    return tables | {"Each gate's mean over the units": rows}


def _encoded(digits: Tensor, marks: Tensor) -> Tensor:
    return torch.cat([torch.eye(10)[digits], marks[..., None].float()], dim=-1)


def _marked(batch: int = 64, length: int = 20) -> tuple[Tensor, Tensor]:
    digits, marks = torch.randint(10, (batch, length)), torch.rand(batch, length) < 0.15
    last = torch.where(marks, torch.arange(length), -1).cummax(dim=1).values
    return _encoded(digits, marks), digits.gather(1, last.clamp(min=0)).masked_fill(last < 0, UNASKED)


def _typed(text: str) -> tuple[list[str], Tensor]:
    steps = re.findall(r"\*?[0-9]", text)
    if not steps or "".join(steps) != "".join(text.split()):
        raise UsageError(f"Without --model, --text is digits with * before some, as in '{_DIGITS}'.")
    _check_length(steps)
    return steps, _encoded(torch.tensor([int(s[-1]) for s in steps]), torch.tensor([len(s) > 1 for s in steps]))


@runtime_checkable
class ReadsText(Protocol):
    def read(self, text: str) -> list[str]:
        """Run the encoder over a text once, and name its steps."""


def _of_model(name: str, text: str) -> tuple[list[str], Weights, Tensor]:
    """The steps' names, the first layer of the model's encoder, and what that layer was given."""
    saved = open_checkpoint(name)
    model, cell = saved.predictor(), saved.header.config["cell"]
    if not isinstance(model, ReadsText):
        raise UsageError(f"{name} is a {model.app.name} model, which reads no sentence. Try --model sentiment.")
    if cell not in GATED:
        raise UsageError(f"The cell of {name} is {cell}, which has no gates. Train with --model.cell lstm.")
    if not text.strip():
        raise UsageError("--text is empty. Give a sentence.")
    given: list[Tensor] = []
    encoder = cast(Recurrent, cast(TorchRunner, model.run).network.encoder)
    encoder.register_forward_pre_hook(lambda _, arguments: given.append(arguments[0]))
    _check_length(steps := model.read(text[: 100 * _MOST_STEPS]))
    return steps, cast(Weights, encoder.layers[0]), given[0][0]


def _check_length(steps: list[str]) -> None:
    if len(steps) > _MOST_STEPS:
        raise UsageError(f"A picture shows {_MOST_STEPS} steps at most. Shorten --text.")


def _draw(figure: "Figure", steps: list[str], readings: dict[str, Tensor]) -> None:
    """The units whose gates move most, in the same order in every panel."""
    movement = torch.stack([each.std(dim=0, correction=0) for name, each in readings.items() if name != "state"])
    units = movement.sum(dim=0).argsort(descending=True)[:_MOST_UNITS]
    figure.set_size_inches(max(7, 2 + 0.5 * len(steps)), 0.9 + 1.6 * len(readings))
    for axes, (name, values) in zip(figure.subplots(len(readings), sharex=True), readings.items(), strict=True):
        reach = values.abs().max().item()
        colours, low, high = ("RdBu", -reach, reach) if name == "state" else ("viridis", 0, 1)
        figure.colorbar(axes.imshow(values[:, units].T, colours, vmin=low, vmax=high, aspect="auto"), pad=0.01)
        axes.set(ylabel=name, yticks=[])
        axes.set_xticks(range(len(steps)), steps, rotation=45 * (max(map(len, steps)) > 4), parse_math=False)
