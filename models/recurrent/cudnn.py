"""One `lstm` or `gru` layer through torch's own kernel, which on a GPU is cuDNN's."""

import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from rnnsuite.models.recurrent.weights import Weights
from rnnsuite.terminal import hidden_warnings

CELLS = ("lstm", "gru")


def run(weights: Weights, x: Tensor, lengths: Tensor, start: Tensor | None) -> tuple[Tensor, Tensor]:
    """The same as `plain.run`, for lengths of at least 1."""
    w, u, *_ = weights.tensors()
    packed = pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False)
    start = weights.zero_state(len(x)) if start is None else start
    parts = [part.contiguous() for part in start[packed.sorted_indices].transpose(0, 1).split(u.shape[2], 2)]
    kernel, state = getattr(torch, weights.cell.name), parts if len(parts) > 1 else parts[0]
    # cuDNN warns that it copies the weights into its own layout at each call, which is the price of keeping ours.
    with hidden_warnings():
        # After the parameters: biases, layers, dropout, whether a backward pass may follow, both directions.
        data, *parts = kernel(
            packed.data,
            packed.batch_sizes,
            state,
            _parameters(weights),
            True,
            1,
            0.0,
            torch.is_grad_enabled(),
            len(w) == 2,
        )
    outputs, _ = pad_packed_sequence(packed._replace(data=data), batch_first=True, total_length=x.shape[1])
    final = torch.cat(parts, dim=2).transpose(0, 1)[packed.unsorted_indices]
    return outputs.to(w.dtype), final.to(w.dtype)


def _parameters(weights: Weights) -> list[Tensor]:
    w, u, b, v = weights.tensors()
    second_bias = pad(v, (b.shape[1] - v.shape[1], 0))  # zero, but for the GRU's inner bias
    return [tensor for direction in zip(w, u, b, second_bias, strict=True) for tensor in direction]
