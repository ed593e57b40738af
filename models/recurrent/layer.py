"""A stack of recurrent layers over sequences of unequal length."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.errors import UsageError
from rnnsuite.models.checks import check_cell, check_shape, check_sizes, checked_lengths, is_exporting
from rnnsuite.models.compiled import worth_loading
from rnnsuite.models.layers.dropout import dropped
from rnnsuite.models.recurrent import cudnn, plain, traced
from rnnsuite.models.recurrent.cells import CELL_BY_NAME
from rnnsuite.models.recurrent.weights import Weights

# Roughly what the plain form takes longer than the fused one.
_SECONDS_A_STEP, _SECONDS_A_UNIT = 60e-6, 20e-9
# For so few, as a stream brings, torch's own kernel is as quick as the fused one, and never stalls it to load numba.
_FEW_STEPS = 12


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
        start = self._start(x, state)
        if x.numel() == 0:
            return start.new_zeros(*x.shape[:2], self.output_size), start
        run, finals = self._kernel(x, lengths), []
        for depth, weights in enumerate(self._weights()):
            own = start.narrow(1, depth * self.directions, self.directions)
            x, final = run(weights, self._dropped(x, depth), lengths, None if state is None else own)
            finals.append(final)
        return x, torch.cat(finals, dim=1)

    def step(self, x: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Advance one time step. x: (batch, input). Returns the output (batch, hidden) and the next state."""
        if self.directions == 2:
            raise UsageError("A bidirectional layer needs the whole sequence. Call it instead of its step.")
        check_shape("x", x, batch=None, input_size=self.input_size)
        state = self._start(x, state)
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

    def extra_repr(self) -> str:
        return f"{self.input_size}, {self.hidden_size}, cell={self.cell!r}, directions={self.directions}"

    def _kernel(self, x: Tensor, lengths: Tensor) -> Callable[..., tuple[Tensor, Tensor]]:
        if torch.jit.is_tracing() and torch.onnx.is_in_onnx_export():
            return traced.run
        if not self.fast or is_exporting():
            return plain.run
        if x.is_cuda and self.cell in cudnn.CELLS and lengths.all():
            return cudnn.run
        if x.is_cpu and self._weights()[0].input.dtype == torch.float32:
            is_a_chunk = len(x) == 1 and lengths.item() == x.shape[1] <= _FEW_STEPS and self.cell in cudnn.CELLS
            if is_a_chunk and not torch.is_grad_enabled() and not torch.is_autocast_enabled("cpu"):
                return cudnn.run_unpadded
            steps = len(self.layers) * self.directions * x.shape[1]
            seconds_saved = steps * (_SECONDS_A_STEP + _SECONDS_A_UNIT * len(x) * self.state_size)
            if torch.is_grad_enabled() or worth_loading(seconds_saved):
                from rnnsuite.models.recurrent import fused

                return fused.run
        return plain.run

    def _weights(self) -> list[Weights]:
        return list(self.layers)  # type: ignore[arg-type]

    def _dropped(self, x: Tensor, depth: int) -> Tensor:
        return dropped(x, self.dropout) if depth and self.dropout and self.training else x

    def _start(self, x: Tensor, state: Tensor | None) -> Tensor:
        # In the weights' precision also under autocast: a state adds up many small changes.
        dtype, count = self._weights()[0].input.dtype, len(self.layers) * self.directions
        if x.dtype != dtype and not (x.is_floating_point() and torch.is_autocast_enabled(x.device.type)):
            raise UsageError(f"x is {x.dtype}, but the layer's weights are {dtype}. Convert one of them.")
        if state is None:
            return x.new_zeros(x.shape[0], count, self.state_size, dtype=dtype)
        check_shape("state", state, batch=len(x), layers_and_directions=count, state_size=self.state_size)
        return state.to(dtype)
