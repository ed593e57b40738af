"""Adding as on paper: a column at a time from the right, with the carry held in the state."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor

from rnnsuite.experiments import Tables
from rnnsuite.experiments.learner import StepClassifier
from rnnsuite.experiments.settings import Addition

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_TESTED, _SHOWN_DIGITS = 2000, 12


def run(settings: Addition, figure: "Figure") -> Tables:
    learner, digits = StepClassifier(settings.cell, 20, settings.hidden_size, 10), settings.digits
    unseen, every = columns(numbers(digits, _TESTED, unseen=True), digits), max(1, settings.steps // 60)
    optimizer = torch.optim.Adam(learner.parameters(), 0.02)
    training = learner.learn(lambda: columns(numbers(digits, 128, unseen=False), digits), settings.steps, optimizer)
    curve = [(step, learner.right(*unseen)) for step, _ in enumerate(training, 1) if step % every == 0]

    figure.set_size_inches(12, 3.6)
    learning, carrying = figure.subplots(1, 2, width_ratios=(2, 3))
    learning.plot(*zip(*curve, strict=True))
    learning.set(
        title=f"Unseen {digits}-digit sums that {settings.cell} gets right, %", xlabel="training step", ylim=(0, 102)
    )
    learning.grid(alpha=0.3)
    _draw_carry(carrying, learner)

    rows = [{"digits": digits, "right, %": learner.right(*unseen)}]
    for longer in sorted({digits + 2, 10, 18} - set(range(digits + 1))):
        rows.append({"digits": longer, "right, %": learner.right(*columns(numbers(longer, _TESTED, True), longer))})
    pairs = numbers(digits, 3, unseen=True)
    answers = (learner(columns(pairs, digits)[0]).argmax(dim=2) * 10 ** torch.arange(digits + 1)).sum(dim=1).tolist()
    examples = [
        {"sum": f"{a} + {b}", "answer": str(found), "true": str(a + b)}
        for (a, b), found in zip(pairs.tolist(), answers, strict=True)
    ]
    return {f"Unseen sums, after learning from numbers of {digits} digits": rows, "Examples": examples}


def numbers(digits: int, count: int, unseen: bool) -> Tensor:
    """(count, 2). About one pair in seven is kept from training, whichever way round it is."""
    pairs = torch.randint(10**digits, (20 * count + 200, 2))
    mixed = (pairs % 10_007 + 1).prod(dim=1) % 10_009
    return pairs[(mixed % 7 == 0) == unseen][:count]


def columns(pairs: Tensor, digits: int) -> tuple[Tensor, Tensor]:
    """Inputs (count, digits + 1, 20), a column's two digits, and targets (count, digits + 1), from the right."""
    places = 10 ** torch.arange(digits + 1)
    return torch.eye(10)[pairs[:, None] // places[:, None] % 10].flatten(2), pairs.sum(dim=1)[:, None] // places % 10


@torch.no_grad()
def _draw_carry(axes: "Axes", learner: StepClassifier) -> None:
    """Nobody told the network of a carry. The line is the mix of its units that follows the true one best."""
    pairs, places = numbers(_SHOWN_DIGITS, 200, unseen=True), 10 ** torch.arange(1, _SHOWN_DIGITS + 2)
    carries = ((pairs[:, None] % places[:, None]).sum(dim=2) >= places).double()
    states = torch.nn.functional.pad(learner.states(columns(pairs, _SHOWN_DIGITS)[0]).double(), (0, 1), value=1)
    mix = torch.linalg.lstsq(states[1:].flatten(0, 1), carries[1:].view(-1, 1), driver="gelsd").solution
    axes.bar(range(_SHOWN_DIGITS + 1), carries[0], color="0.85", label="the true carry")
    axes.plot(states[0] @ mix, "o-", label="read from the state")
    top, bottom, total = (
        f"{number:0{_SHOWN_DIGITS + 1}}"[::-1] for number in (*pairs[0].tolist(), int(pairs[0].sum()))
    )
    axes.set_xticks(range(_SHOWN_DIGITS + 1), map("{}\n+{}\n={}".format, top, bottom, total))
    axes.set(title="The carry out of each column, read from right to left", ylim=(-0.2, 1.5))
    axes.invert_xaxis()
    axes.legend(ncols=2, loc="upper center")
