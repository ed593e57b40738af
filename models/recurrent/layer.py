"""A stack of recurrent layers over sequences of unequal length."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.errors import UsageError
from rnnsuite.models.checks import check_cell, check_shape, check_sizes, checked_lengths, is_exporting
from rnnsuite.models.layers.dropout import dropped
from rnnsuite.models.recurrent.cells import CELL_BY_NAME
from rnnsuite.models.recurrent.kernels import kernel_for
from rnnsuite.models.recurrent.weights import Weights


class Recurrent(nn.Module):
    """Any cell, stacked, in one or both directions. Padding never changes a result or a gradient.

    A state is one tensor, (batch, layers * directions, state_size), so `state[indices]` reorders it.
    Its first `hidden_size` entries are h, and an LSTM's next ones are c. Dropout acts between layers.

    Set `fast` to False, on a layer or on the class, to run the plain torch form and no other kernel.
    """

    fast = True

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        cell: str = "lstm",
        layers: int = 1,
        bidirectional: bool = False,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        check_cell(cell)
        check_sizes(input_size=input_size, hidden_size=hidden_size, layers=layers)
        if not 0 <= dropout < 1:
            raise UsageError(f"dropout must be at least 0 and below 1, not {dropout!r}.")
        self.input_size, self.hidden_size, self.cell, self.dropout = input_size, hidden_size, cell, dropout
        self.directions = 2 if bidirectional else 1
        self.output_size = self.directions * hidden_size
        self.state_size = CELL_BY_NAME[cell].carried * hidden_size
        self.layers = nn.ModuleList(
            Weights(CELL_BY_NAME[cell], size, hidden_size, self.directions)
            for size in [input_size] + [self.output_size] * (layers - 1)
        )

    def forward(self, x: Tensor, lengths: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """x: (batch, time, input). lengths: (batch,) integers from 0 to time, in any order, on any device.

        Returns the outputs, (batch, time, output_size) and zero past each length, and the final state.
        """
        check_shape("x", x, batch=None, time=None, input_size=self.input_size)
        lengths = checked_lengths(lengths, *x.shape[:2])
        return self._run(x, lengths, state)

    def step(self, x: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Advance one time step. x: (batch, input). Returns the output (batch, hidden) and the next state."""
        if self.directions == 2:
            raise UsageError("A bidirectional layer needs the whole sequence. Call it instead of its step.")
        check_shape("x", x, batch=None, input_size=self.input_size)
        # A compiled kernel pays for one step too, unless it has to keep its tapes for a gradient.
        if self.fast and x.is_cpu and not torch.is_grad_enabled() and not is_exporting():
            outputs, state = self._run(x.unsqueeze(1), torch.ones(x.shape[0], dtype=torch.long), state)
            return outputs.squeeze(1), state
        state = self._checked(x, state)
        state = self._zero_state(x) if state is None else state
        states = []
        for depth, (weights, own) in enumerate(zip(self._weights(), state.unbind(1), strict=True)):
            w, u, b, v = (tensor.squeeze(0) for tensor in weights.tensors())
            wx = F.linear(self._dropped(x, depth), w, b)
            states.append(weights.cell.update(wx, own, u, v).to(state.dtype))
            x = states[-1][:, : self.hidden_size]
        return x, torch.stack(states, dim=1)

    def state_from(self, hidden: Tensor) -> Tensor:
        """A start state in which every layer's h is `hidden` (batch, hidden), and all else is zero."""
        check_shape("hidden", hidden, batch=None, hidden_size=self.hidden_size)
        state = F.pad(hidden, (0, self.state_size - self.hidden_size))
        return state[:, None].repeat(1, len(self.layers) * self.directions, 1)

    def summary(self, outputs: Tensor, lengths: Tensor) -> Tensor:
        """Each item's last forward output beside its first backward one: (batch, output_size)."""
        last = (torch.as_tensor(lengths, device=outputs.device).long() - 1).clamp(min=0)
        forward = outputs[torch.arange(outputs.shape[0], device=outputs.device), last, : self.hidden_size]
        return torch.cat([forward, outputs[:, 0, self.hidden_size :]], dim=1)

    def summary_of_state(self, state: Tensor) -> Tensor:
        """The same as `summary`, from the final state of a run that began without one."""
        return state[:, -self.directions :, : self.hidden_size].flatten(1)

    def extra_repr(self) -> str:
        return f"{self.input_size}, {self.hidden_size}, cell={self.cell!r}, directions={self.directions}"

    def _run(self, x: Tensor, lengths: Tensor, state: Tensor | None) -> tuple[Tensor, Tensor]:
        layers, state, finals = self._weights(), self._checked(x, state), []
        if x.numel() == 0:
            state = self._zero_state(x) if state is None else state
            return state.new_zeros(*x.shape[:2], self.output_size), state
        for depth, weights in enumerate(layers):
            first = depth * self.directions
            own = state if state is None or len(layers) == 1 else state[:, first : first + self.directions]
            x, final = kernel_for(weights, x, lengths, self.fast)(weights, self._dropped(x, depth), lengths, own)
            finals.append(final)
        return x, torch.cat(finals, dim=1) if len(finals) > 1 else final

    def _weights(self) -> list[Weights]:
        return list(self.layers)  # type: ignore[arg-type]

    def _dropped(self, x: Tensor, depth: int) -> Tensor:
        return dropped(x, self.dropout) if depth and self.dropout and self.training else x

    def _zero_state(self, x: Tensor) -> Tensor:
        return self._weights()[0].input.new_zeros(x.shape[0], len(self.layers) * self.directions, self.state_size)

    def _checked(self, x: Tensor, state: Tensor | None) -> Tensor | None:
        """The state in the weights' precision, also under autocast: it adds up many small changes."""
        layers = self._weights()
        dtype, count = layers[0].input.dtype, len(layers) * self.directions
        if x.dtype != dtype and not (x.is_floating_point() and torch.is_autocast_enabled(x.device.type)):
            raise UsageError(f"x is {x.dtype}, but the layer's weights are {dtype}. Convert one of them.")
        if state is None:
            return None
        check_shape("state", state, batch=x.shape[0], layers_and_directions=count, state_size=self.state_size)
        return state if state.dtype == dtype else state.to(dtype)
