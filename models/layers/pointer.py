"""Copying from the source: a pointer with a sentinel (Merity et al. 2017; See et al. 2017)."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_LONGEST_MATCH = 6


class Pointer(nn.Module):
    """Shares each next token's probability between the vocabulary and the places of the source.

    A place's match is how many of the tokens just written stand right before it. Each counts for a learned amount,
    here and in the attention, so a copy keeps its place even among tokens that repeat or that training hardly saw.
    """

    def __init__(self, size: int, heads: int) -> None:
        super().__init__()
        self.query = nn.Linear(size, size)
        self.gates = nn.Linear(size, 2)
        # Half of the attention's heads begin by following a copy, and the others are free to look elsewhere.
        self.following = nn.Parameter((torch.arange(heads) < heads / 2).float())
        # A pointer that starts out sure of itself takes the gradient from the vocabulary.
        with torch.no_grad():
            self.query.weight.zero_()
            self.gates.weight.zero_()
            self.gates.bias.copy_(torch.tensor([4.0, 1.5]))

    def attention_bias(self, matches: Tensor) -> Tensor:
        """matches: (batch, queries, source). Returns (batch, heads, queries, source)."""
        return 2 * self.following[:, None, None] * matches[:, None]

    def forward(self, features: Tensor, matches: Tensor, memory: Tensor, padding: Tensor) -> Tensor:
        """features: (batch, queries, size). matches: (batch, queries, source).

        The keys are the values in `memory`, which is `Attention`'s. Returns (batch, queries, 1 + source)
        log-probabilities, of which the first is the vocabulary's.
        """
        keys = memory[:, 1]
        queries = self.query(features).unflatten(2, (int(keys.shape[1]), -1)).transpose(1, 2)
        scores = (queries @ keys.transpose(2, 3)).sum(dim=1) / math.sqrt(self.query.in_features)
        vocabulary, going_on = self.gates(features).chunk(2, dim=2)
        scores = (scores + going_on * matches).masked_fill(padding[:, None], -torch.inf)
        return torch.cat([vocabulary, scores], dim=2).float().log_softmax(dim=2)


def next_matches(matches: Tensor, written: Tensor, source: Tensor) -> Tensor:
    """(batch, queries, source) after one more token: `written` (batch, queries). source: (batch, source) ids."""
    longer = (matches + 1).clamp(max=_LONGEST_MATCH) * (written[:, :, None] == source[:, None])
    return F.pad(longer[:, :, :-1], (1, 0))


def all_matches(written: Tensor, source: Tensor) -> Tensor:
    """(batch, time, source): those after each token of whole targets, (batch, time)."""
    matches = torch.zeros_like(written[:, :, None] == source[:, None], dtype=torch.float32)
    for _ in range(_LONGEST_MATCH):
        matches = next_matches(F.pad(matches[:, :-1], (0, 0, 1, 0)), written, source)
    return matches


def mixed(log_shares: Tensor, log_probs: Tensor, source: Tensor) -> Tensor:
    """(batch, queries, vocabulary) log-probabilities, from the pointer's shares and the vocabulary's own."""
    places = source[:, None].expand(-1, log_probs.shape[1], -1).long()
    probs = (log_probs + log_shares[:, :, :1]).exp().scatter_add(2, places, log_shares[:, :, 1:].exp())
    return probs.clamp(min=1e-30).log()


def mixed_nats(log_shares: Tensor, nats: Tensor, is_expected: Tensor) -> Tensor:
    """(tokens,) nats of the same mixture, from the vocabulary's `nats` (tokens,) of each expected token.

    log_shares: (tokens, 1 + source). is_expected: (tokens, source), true at the places that hold that token.
    """
    copied = log_shares[:, 1:].masked_fill(~is_expected, -torch.inf)
    return -torch.cat([log_shares[:, :1] - nats[:, None], copied], dim=1).logsumexp(dim=1)
