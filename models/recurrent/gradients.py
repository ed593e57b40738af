"""Two ways to the same gradient, written out: back through time, and forward with it."""

import torch
from torch import Tensor
from torch.func import jacrev
from torch.nn.functional import linear

from rnnsuite.models.recurrent.weights import Weights


def backpropagate(w: Tensor, u: Tensor, b: Tensor, x: Tensor, d_outputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Backpropagation through time for h_t = tanh(W x_t + U h_{t-1} + b), without autograd.

    x: (time, input). d_outputs: (time, hidden), dL_t/dh_t. Returns the whole loss's gradients for W, U and b.
    """
    states = [b.new_zeros(len(b))]
    for x_t in x:
        states.append(torch.tanh(w @ x_t + u @ states[-1] + b))
    d_w, d_u, d_b, error = map(torch.zeros_like, (w, u, b, b))
    for k in reversed(range(len(x))):
        # e_{t,k} = diag(f'(z_k)) U^T e_{t,k+1} is linear in e, so one vector carries its sum over all t >= k.
        error = (1 - states[k + 1] ** 2) * (d_outputs[k] + u.T @ error)
        d_w, d_u, d_b = d_w + torch.outer(error, x[k]), d_u + torch.outer(error, states[k]), d_b + error
    return d_w, d_u, d_b


class RealTimeRecurrentLearning:
    """Real-time recurrent learning (Williams and Zipser 1989), for one direction of any cell on one stream.

    `sensitivities` hold d(state)/d(weight) for each weight, and are all that is kept of the past.
    """

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.state = weights.zero_state(1).detach().flatten()
        self.sensitivities = [self.state.new_zeros(len(self.state), each.numel()) for each in weights.parameters()]

    @torch.no_grad()
    def step(self, x: Tensor) -> Tensor:
        """x: (input,). Returns h: (hidden,)."""
        cell = self.weights.cell
        w, u, b, v = (tensor.squeeze(0) for tensor in self.weights.tensors())

        def update(wx: Tensor, state: Tensor, u: Tensor, v: Tensor) -> tuple[Tensor, Tensor]:
            return (cell.update(wx[None], state[None], u, v)[0],) * 2

        # What this one step owes to its four arguments.
        (by_wx, by_state, by_u, by_v), self.state = jacrev(update, (0, 1, 2, 3), has_aux=True)(
            linear(x, w, b), self.state, u, v
        )
        direct = {
            "input": by_wx[:, :, None] * x,
            "hidden": by_u,
            "bias": by_wx[:, : self.weights.bias.shape[1]],
            "vector": by_v,
        }
        self.sensitivities = [
            direct[name].flatten(1) + by_state @ before
            for (name, _), before in zip(self.weights.named_parameters(), self.sensitivities, strict=True)
        ]
        return self.state[: self.weights.hidden_size]

    def gradients(self, d_h: Tensor) -> list[Tensor]:
        """d_h: (hidden,), dL_t/dh_t. Returns dL_t/d(weight) for each weight, through all the steps so far."""
        pairs = zip(self.sensitivities, self.weights.parameters(), strict=True)
        return [(d_h @ sensitivity[: len(d_h)]).view_as(weight) for sensitivity, weight in pairs]
