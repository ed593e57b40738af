"""Three ways to learn from one endless stream. Each guess is scored before the network learns from it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from rnnsuite.experiments import Tables
from rnnsuite.experiments.learner import StepClassifier
from rnnsuite.experiments.settings import Online
from rnnsuite.models.recurrent.gradients import RealTimeRecurrentLearning, backpropagate
from rnnsuite.terminal import track

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# For an update at every step. A rarer one is less noisy, and its rate grows with the root of its steps.
_RATE = 0.002
# Full backpropagation reads the whole past again for each update, so it can afford only a few.
_FULL_UPDATES = 30

# For each step: whether the guess was right, and the bytes that the method holds of the past.
Steps = Iterator[tuple[bool, int]]


def run(settings: Online, figure: "Figure") -> Tables:
    bits = torch.randint(2, (settings.length + settings.delay,))
    x, targets = 2.0 * bits[settings.delay :, None] - 1, bits[: settings.length]
    methods = {
        "real-time": lambda learner: _real_time(learner, x, targets),
        f"truncated at {settings.truncate}": lambda learner: _unrolled(learner, x, targets, settings.truncate, False),
        "full": lambda learner: _unrolled(learner, x, targets, settings.length // _FULL_UPDATES, True),
    }
    figure.set_size_inches(12, 3.6)
    learning, holding = figure.subplots(1, 2)
    rows, window = [], settings.length // 15
    for name, method in methods.items():
        torch.manual_seed(settings.seed)
        began, learner = time.perf_counter(), StepClassifier(settings.cell, 1, settings.hidden_size, 2)
        right, held = np.array(list(track(method(learner), name, settings.length))).T
        seconds, recent = time.perf_counter() - began, 100 * np.convolve(right, np.full(window, 1 / window), "valid")
        learning.plot(range(window, len(right) + 1), recent, label=name)
        holding.semilogy(held / 1024, label=name)
        rows.append(
            {"method": name, "right at the end, %": recent[-1], "seconds": seconds, "memory, KiB": held.max() / 1024}
        )
    learning.set(title=f"Right among the last {window} steps, %", xlabel="step of the stream")
    holding.set(title="Memory held for the gradient, KiB", xlabel="step of the stream")
    learning.legend()
    return {
        f"{settings.cell} repeats the bit that came {settings.delay} steps before (chance: 50%)": rows,
        "The largest difference from autograd's gradient, over 50 steps": _differences(settings, x[:50].double()),
    }


def _real_time(learner: StepClassifier, x: Tensor, targets: Tensor) -> Steps:
    optimizer, carried = torch.optim.Adam(learner.parameters(), _RATE), RealTimeRecurrentLearning(learner.weights)
    for x_t, target in zip(x, targets, strict=True):
        h = carried.step(x_t).clone().requires_grad_()
        logits = learner.output(h)
        optimizer.zero_grad()
        F.cross_entropy(logits, target).backward()
        assert h.grad is not None
        for weight, gradient in zip(learner.weights.parameters(), carried.gradients(h.grad), strict=True):
            weight.grad = gradient
        _update(learner, optimizer)
        yield bool(logits.argmax() == target), sum(each.nbytes for each in carried.sensitivities)


def _unrolled(learner: StepClassifier, x: Tensor, targets: Tensor, every: int, from_the_start: bool) -> Steps:
    """An update after `every` steps, whose gradient goes back to the last update, or to the stream's start."""
    optimizer, state = torch.optim.Adam(learner.parameters(), _RATE * every**0.5), None
    learner.recurrent.fast = False  # Like real-time learning, it steps in Python.
    for first in range(0, len(x), every):
        start = 0 if from_the_start else first
        part, expected = x[start : first + every].clone(), targets[start : first + every].clone()
        with _counting_saved() as saved:
            states, last = learner.recurrent(part[None], torch.tensor([len(part)]), state)
            loss = F.cross_entropy(logits := learner.output(states[0]), expected)
        optimizer.zero_grad()
        loss.backward()
        _update(learner, optimizer)
        state = None if from_the_start else last.detach()
        weights = {weight.untyped_storage().data_ptr() for weight in learner.parameters()}
        held = sum(size for address, size in saved.items() if address not in weights)
        yield from ((right, held) for right in (logits.argmax(dim=1) == expected)[first - start :].tolist())


def _update(learner: StepClassifier, optimizer: torch.optim.Optimizer) -> None:
    torch.nn.utils.clip_grad_norm_(learner.parameters(), 1.0)
    optimizer.step()


@contextmanager
def _counting_saved() -> Iterator[dict[int, int]]:
    """The bytes that autograd keeps for the backward pass, by their addresses."""
    sizes: dict[int, int] = {}

    def note(tensor: Tensor) -> Tensor:
        sizes[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor.detach()

    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        yield sizes


def _differences(settings: Online, x: Tensor) -> list[dict[str, str]]:
    def difference(cell: str, by_hand: bool) -> str:
        learner = StepClassifier(cell, 1, settings.hidden_size, 2).double()
        weights, d_outputs = list(learner.weights.parameters()), torch.randn(len(x), settings.hidden_size).double()
        expected = torch.autograd.grad(learner.states(x[None])[0], weights, d_outputs)
        if by_hand:
            found = list(backpropagate(*(weight.detach()[0] for weight in weights), x, d_outputs))  # type: ignore[call-arg]
        else:
            carried = RealTimeRecurrentLearning(learner.weights)
            steps = [(carried.step(x_t), carried.gradients(d_h))[1] for x_t, d_h in zip(x, d_outputs, strict=True)]
            found = [torch.stack(each).sum(dim=0) for each in zip(*steps, strict=True)]
        return f"{max((ours - theirs).abs().max().item() for ours, theirs in zip(found, expected, strict=True)):.0e}"

    return [
        {"method": f"real-time, {settings.cell}", "difference": difference(settings.cell, False)},
        {"method": "backpropagation by hand, srn", "difference": difference("srn", True)},
    ]
