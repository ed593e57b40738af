"""Tokens to vectors. Each layer reads the arrays of one feature in `datamodules/codecs/text/features.py`."""

from collections.abc import Mapping
from operator import attrgetter
from typing import Protocol, Self, cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rnnsuite.models.checks import is_exporting
from rnnsuite.models.layers.borrowed import borrow
from rnnsuite.models.layers.linear import use_own_products
from rnnsuite.models.recurrent import Recurrent

Inputs = Mapping[str, Tensor]
# About the size that a learned embedding's entries grow to.
_VECTOR_SCALE = 0.4
# To set up a bag takes longer than to copy so many vectors.
_FEW_PIECES = 128


class FeatureLayer(Protocol):
    """An `nn.Module` that gives one or more views of each token, which are `size` wide together."""

    size: int

    def views(self, inputs: Inputs) -> list[Tensor]:
        """Each is (..., width), with the leading axes of `inputs["words"]`."""


# By the names that their weights are saved under. A model lacks those that are None.
FeatureLayers = Mapping[str, FeatureLayer | None]


def width_of(layers: FeatureLayers) -> int:
    return sum(layer.size for layer in layers.values() if layer)


class TextNetwork(nn.Module):
    """A network that starts by embedding its tokens. A layer called `a.b` becomes the child `b` of a child `a`."""

    def __init__(self, layers: FeatureLayers) -> None:
        super().__init__()
        self._feature_names = [name for name, layer in layers.items() if layer]
        for name in self._feature_names:
            group, _, own = name.rpartition(".")
            if group and group not in self._modules:
                self.add_module(group, nn.ModuleDict())
            self.get_submodule(group).add_module(own, cast(nn.Module, layers[name]))

    def embed(self, **inputs: Tensor | None) -> list[Tensor]:
        given = {name: tensor for name, tensor in inputs.items() if tensor is not None}
        return [view for name in self._feature_names for view in attrgetter(name)(self).views(given)]

    def read(self, ids: Tensor, mask: Tensor) -> Tensor:
        """Run the frozen text encoder, in a network that has one."""
        return self.get_submodule("pretrained")(ids, mask)


class TokenEmbedding(nn.Embedding):
    """A learned table, whose rows `inputs[field]` names.

    It starts small, so that a word seen twice holds more of what it learned than of noise.
    """

    def __init__(self, rows: int, size: int, field: str = "words") -> None:
        super().__init__(rows, size)
        self.size, self.field = size, field

    def reset_parameters(self) -> None:
        nn.init.uniform_(self.weight, -0.1, 0.1)

    def views(self, inputs: Inputs) -> list[Tensor]:
        return [self(inputs[self.field])]


class NeighbourEmbedding(TokenEmbedding):
    """A token's pair with the one before it, and with the one after. pairs: (batch, time + 1)."""

    def __init__(self, rows: int, size: int) -> None:
        super().__init__(rows, size, "pairs")
        self.size = 2 * size

    def views(self, inputs: Inputs) -> list[Tensor]:
        (pairs,) = super().views(inputs)
        return [pairs[:, :-1], pairs[:, 1:]]


class CharEncoder(nn.Module):
    """Reads a word's characters into one vector."""

    def __init__(self, characters: int, encoder: Recurrent) -> None:
        super().__init__()
        self.size = encoder.output_size
        self.embedding = nn.Embedding(characters, encoder.input_size)
        self.encoder = encoder

    def forward(self, spellings: Tensor) -> Tensor:
        """spellings: (words, characters) ids, padded with zeros. Returns (words, size)."""
        _, state = self.encoder(self.embedding(spellings), (spellings > 0).sum(dim=1))
        return self.encoder.summary_of_state(state)

    def views(self, inputs: Inputs) -> list[Tensor]:
        return [F.embedding(inputs["spelled"], self(inputs["spellings"]))]


class WordVectors(nn.Module):
    """A fixed table, whose row 0 is zeros. A word's vector is the mean of its pieces'."""

    table: Tensor

    def __init__(self, rows: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.register_buffer("table", torch.zeros(rows, size))

    def forward(self, pieces: Tensor) -> Tensor:
        """pieces: (..., pieces) rows, padded with zeros. Returns (..., size)."""
        if is_exporting() or pieces.numel() <= _FEW_PIECES:
            sums = F.embedding(pieces, self.table).sum(dim=-2)
        else:
            bags = pieces.reshape(-1, pieces.shape[-1])
            sums = F.embedding_bag(bags, self.table, mode="sum").view(*pieces.shape[:-1], self.size)
        return sums.mul_(_VECTOR_SCALE / (pieces > 0).sum(dim=-1, keepdim=True).clamp(min=1))

    def views(self, inputs: Inputs) -> list[Tensor]:
        return [self(inputs["pieces"])]


class PretrainedText(nn.Module):
    """A frozen BERT-like `transformer`. Its outputs are worked out beforehand, and come back as `inputs["encoded"]`."""

    def __init__(self, transformer: nn.Module, size: int, layers: int) -> None:
        super().__init__()
        self.transformer, self.size, self.layers = transformer, size, layers
        use_own_products(transformer)
        borrow(self, "transformer")

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """ids, mask: (batch, pieces). Returns (batch, pieces, size), the mean of the last layers."""
        states = self.transformer(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
        return torch.stack(states[1:][-self.layers :]).mean(dim=0)

    def train(self, mode: bool = True) -> Self:
        return super().train(False)

    def views(self, inputs: Inputs) -> list[Tensor]:
        return [F.layer_norm(inputs["encoded"].float(), (self.size,)) * _VECTOR_SCALE]
