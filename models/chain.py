"""Inference in a linear-chain CRF on numpy arrays, so that an exported tagger needs no torch.

emissions: (batch, time, tags). lengths: (batch,). start, end: (tags,). transitions: (from, to).
A score of minus infinity forbids a tag or a move. Padding is never read.
"""

import numpy as np
from numpy import ndarray


def viterbi(
    emissions: ndarray, lengths: ndarray, start: ndarray, transitions: ndarray, end: ndarray
) -> ndarray:
    """The likeliest tags, (batch, time), with zeros past each length."""
    order, active = _longest_first(lengths)
    tags = np.zeros(emissions.shape[:2], np.int64)
    if not active:
        return tags
    emissions, arriving = emissions[order], transitions.T
    best = start + emissions[:, 0].astype(np.float64)
    came_from = {}
    for t, count in enumerate(active[1:], 1):
        scores = best[:count, None, :] + arriving  # (items, to, from)
        came_from[t] = scores.argmax(axis=2)
        best[:count] = np.take_along_axis(scores, came_from[t][..., None], 2)[..., 0] + emissions[:count, t]
    current = (best + end).argmax(axis=1)
    for t, count in reversed(list(enumerate(active))):
        tags[order[:count], t] = current[:count]
        if t:
            current[:count] = came_from[t][np.arange(count), current[:count]]
    return tags


def span_probabilities(
    emissions: ndarray,
    lengths: ndarray,
    start: ndarray,
    transitions: ndarray,
    end: ndarray,
    tags: ndarray,
    spans: ndarray,
) -> ndarray:
    """For each (item, first, past-last) row of `spans`, the probability of `tags[item, first:past_last]`."""
    if not len(spans):
        return np.zeros(0)
    before, after = _forward_backward(emissions, lengths, start, transitions, end)
    scores = []
    for item, first, stop in spans:
        path = tags[item, first:stop]
        inside = (
            transitions[path[:-1], path[1:]].sum() + emissions[item, range(first + 1, stop), path[1:]].sum()
        )
        total = np.logaddexp.reduce(before[item, first] + after[item, first])
        scores.append(before[item, first, path[0]] + inside + after[item, stop - 1, path[-1]] - total)
    return np.exp(np.minimum(scores, 0))


def _longest_first(lengths: ndarray) -> tuple[ndarray, list[int]]:
    """The items from longest to shortest, and how many of them reach each step."""
    lengths = np.asarray(lengths, np.int64)
    active = (lengths > np.arange(lengths.max(initial=0))[:, None]).sum(axis=1)
    return np.argsort(-lengths, kind="stable"), active.tolist()


def _forward_backward(emissions, lengths, start, transitions, end):  # type: ignore[no-untyped-def]
    order, active = _longest_first(lengths)
    before, after = np.zeros(emissions.shape), np.zeros(emissions.shape) + end
    before[:, 0] = start + emissions[:, 0]
    for t, count in enumerate(active[1:], 1):
        rows = order[:count]
        before[rows, t] = (
            np.logaddexp.reduce(before[rows, t - 1, :, None] + transitions, 1) + emissions[rows, t]
        )
    for t in range(len(active) - 1, 0, -1):
        rows = order[: active[t]]
        after[rows, t - 1] = np.logaddexp.reduce(
            (after[rows, t] + emissions[rows, t])[:, None] + transitions, 2
        )
    return before, after
