"""The parameters of one layer, in the same layout whichever kernel runs."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from rnnsuite.models.recurrent.cells import Cell


class Weights(nn.Module):
    """W, U, b and v of `cells`, each with a leading axis for the direction. Those a cell lacks are None."""

    def __init__(self, cell: Cell, input_size: int, hidden_size: int, directions: int) -> None:
        super().__init__()
        self.cell, self.hidden_size = cell, hidden_size

        def parameter(blocks: int, *columns: int) -> nn.Parameter:
            return nn.Parameter(torch.empty(directions, blocks * hidden_size, *columns))

        self.input = parameter(cell.gates, input_size)
        self.hidden = parameter(cell.recurrent, hidden_size) if cell.recurrent else None
        self.bias = parameter(cell.biases)
        self.vector = parameter(cell.vectors) if cell.vectors else None
        self.reset_parameters()

    @torch.no_grad()
    def reset_parameters(self) -> None:
        bound = self.hidden_size**-0.5
        for parameter in self.parameters():
            if parameter.dim() == 3:
                parameter.uniform_(-bound, bound)
            else:
                parameter.zero_()
        if self.cell.forget_gate is not None:
            self.bias.split(self.hidden_size, dim=1)[self.cell.forget_gate].fill_(1)

    def zero_state(self, batch: int) -> Tensor:
        return self.input.new_zeros(batch, len(self.input), self.cell.carried * self.hidden_size)

    def tensors(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """W, U, b and v in the one form that serves every cell: none is None, and b is as tall as W."""
        w, u, b, v = self.input, self.hidden, self.bias, self.vector
        return (
            w,
            w.new_empty(len(w), 0, self.hidden_size) if u is None else u,
            b if b.shape[1] == w.shape[1] else pad(b, (0, w.shape[1] - b.shape[1])),
            w.new_empty(len(w), 0) if v is None else v,
        )
