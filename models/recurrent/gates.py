"""Each cell's elementwise arithmetic and its derivative, as the compiled loop runs them.

These functions run once, while the loop is compiled: arithmetic on a `Vector` writes instructions.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from rnnsuite.models.recurrent.cells import DELAYS
from rnnsuite.models.recurrent.simd import Blocks, Operand, Vector, sigmoid, tanh


class Step(NamedTuple):
    """One item's memory at one time step."""

    gates: Blocks  # forward: W x + b, left as the activations; backward: those, left as the gradient of W x
    saved: Blocks  # for the backward pass: the previous h, and one more block where the cell needs it
    product: Blocks  # forward: U h; backward: left as its gradient
    state: Blocks  # forward: the state, advanced in place; backward: its gradient, less what U carries back
    vector: Blocks
    d_vector: Blocks

    def sums(self) -> list[Vector]:
        return [wx + uh for wx, uh in zip(self.gates, self.product, strict=True)]

    def set_d_sums(self, *gradients: Vector) -> None:
        self.gates.write(*gradients)
        self.product.write(*gradients)


def sigmoid_slope(y: Vector) -> Vector:
    return y * (1 - y)


def tanh_slope(y: Vector) -> Vector:
    return 1 - y * y


def srn(step: Step, activation: Callable[[Vector], Vector]) -> None:
    step.gates[0] = step.state[0] = activation(*step.sums())


def srn_back(step: Step, slope: Callable[[Vector], Vector]) -> None:
    step.set_d_sums(step.state[0] * slope(step.gates[0]))
    step.state[0] = 0


def accumulator(step: Step) -> None:
    step.gates[0] = g = tanh(step.gates[0])
    step.state[0] += g


def accumulator_back(step: Step) -> None:
    step.gates[0] = step.state[0] * tanh_slope(step.gates[0])


def residual(step: Step) -> None:
    step.gates[0] = g = tanh(*step.sums())
    step.state[0] += g


def residual_back(step: Step) -> None:
    step.set_d_sums(step.state[0] * tanh_slope(step.gates[0]))


def _kept_share(i: Vector, forget: list[Vector], coupled: bool) -> Operand:
    return forget[0] if forget else 1 - i if coupled else 1


def lstm(step: Step, coupled: bool = False) -> None:
    """All four LSTMs: `forget` is empty without a forget gate, and `step.vector` without peepholes."""
    i, *forget, g, o = step.sums()
    c, v = step.state[1], list(step.vector)
    step.saved[1] = c
    if v:
        i, forget = i + v[0] * c, [forget[0] + v[1] * c]
    i, forget, g = sigmoid(i), [sigmoid(f) for f in forget], tanh(g)
    c = c * _kept_share(i, forget, coupled) + i * g
    o = sigmoid(o + v[2] * c if v else o)
    step.gates.write(i, *forget, g, o)
    step.state.write(o * tanh(c), c)


def lstm_back(step: Step, coupled: bool = False) -> None:
    i, *forget, g, o = step.gates
    (d_h, d_c), old_c, v = step.state, step.saved[1], list(step.vector)
    kept = _kept_share(i, forget, coupled)
    c = old_c * kept + i * g
    squashed = tanh(c)
    d_o = d_h * squashed * sigmoid_slope(o)
    d_c += d_h * o * tanh_slope(squashed)
    if v:
        d_c += d_o * v[2]
    d_i = d_c * (g - old_c if coupled else g) * sigmoid_slope(i)
    d_forget = [d_c * old_c * sigmoid_slope(f) for f in forget]
    step.set_d_sums(d_i, *d_forget, d_c * i * tanh_slope(g), d_o)
    d_c *= kept
    if v:
        d_c += d_i * v[0] + d_forget[0] * v[1]
        step.d_vector.add([d_i * old_c, d_forget[0] * old_c, d_o * c])
    step.state.write(0, d_c)


def gru(step: Step) -> None:
    r, z = map(sigmoid, step.sums()[:2])
    step.saved[1] = inner = step.product[2] + step.vector[0]
    g = tanh(step.gates[2] + r * inner)
    step.gates.write(r, z, g)
    step.state[0] = g + z * (step.state[0] - g)


def gru_back(step: Step) -> None:
    (r, z, g), (h, inner), d_h = step.gates, step.saved, step.state[0]
    d_g = d_h * (1 - z) * tanh_slope(g)
    step.set_d_sums(d_g * inner * sigmoid_slope(r), d_h * (h - g) * sigmoid_slope(z))
    step.gates[2] = d_g
    step.product[2] = step.saved[1] = d_inner = d_g * r
    step.d_vector.add([d_inner])
    step.state[0] = d_h * z


def classic_reset(step: Step) -> None:
    r, z = map(sigmoid, step.sums()[:2])
    step.gates.write(r, z)
    step.state[1] = step.saved[1] = r * step.state[0]


def classic_reset_back(step: Step) -> None:
    r, d_reset = step.gates[0], step.state[1]
    step.set_d_sums(d_reset * step.saved[0] * sigmoid_slope(r))
    step.state[0] += d_reset * r


def classic_update(step: Step) -> None:
    step.gates[2] = g = tanh(step.sums()[2])
    step.state[0] = g + step.gates[1] * (step.state[0] - g)


def classic_update_back(step: Step) -> None:
    (_, z, g), d_h = step.gates, step.state[0]
    step.gates[1] = step.product[1] = d_h * (step.saved[0] - g) * sigmoid_slope(z)
    step.gates[2] = step.product[2] = d_h * (1 - z) * tanh_slope(g)
    step.state.write(d_h * z, 0)


def tdnn(step: Step) -> None:
    sums = [step.gates[k] + step.state[k + 1] for k in range(DELAYS)]
    step.gates[0] = h = tanh(sums[0])
    step.state.write(h, *sums[1:], step.gates[DELAYS])


def tdnn_back(step: Step) -> None:
    d_h, *d_later = step.state
    d_sums = [d_h * tanh_slope(step.gates[0]), *d_later]
    step.gates.write(*d_sums)
    step.state.write(0, *d_sums[:-1])


@dataclass(frozen=True)
class Stage:
    """A product with some of U's gates (None for all), then elementwise work. Stage k multiplies state[k]."""

    forward: Callable[[Step], None]
    backward: Callable[[Step], None]
    gates: range | None = None


STAGES = {
    "srn": [Stage(partial(srn, activation=tanh), partial(srn_back, slope=tanh_slope))],
    "srn-logistic": [Stage(partial(srn, activation=sigmoid), partial(srn_back, slope=sigmoid_slope))],
    "linear": [Stage(accumulator, accumulator_back)],
    "residual": [Stage(residual, residual_back)],
    "lstm": [Stage(lstm, lstm_back)],
    "lstm-no-forget": [Stage(lstm, lstm_back)],
    "lstm-coupled": [Stage(partial(lstm, coupled=True), partial(lstm_back, coupled=True))],
    "lstm-peephole": [Stage(lstm, lstm_back)],
    "gru-classic": [
        Stage(classic_reset, classic_reset_back, gates=range(2)),
        Stage(classic_update, classic_update_back, gates=range(2, 3)),
    ],
    "gru": [Stage(gru, gru_back)],
    "tdnn": [Stage(tdnn, tdnn_back)],
}
