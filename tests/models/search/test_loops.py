import numpy as np
import pytest

from rnnsuite.models.search.autoregressive import Sampling, beam_search, sample
from rnnsuite.models.search.loops import LONGEST_PHRASE, WithoutLoops, repeats_in

FIRST, END = 0, 1


class Circling:
    """It would go round its tokens for ever, and likes to end second best."""

    def __init__(self, length):
        self.length = length

    def start(self):
        return None

    def step(self, tokens, state):
        scores = np.full((*tokens.shape, 2 + self.length), -30, np.float32)
        scores[:, :, END] = -20
        np.put_along_axis(scores, 2 + (np.maximum(tokens, 1)[:, :, None] - 1) % self.length, 0, axis=2)
        return scores, None

    def reorder(self, state, items, beams):
        return None


def test_repeats_are_those_found_by_trying_every_place():
    rng = np.random.default_rng(0)
    for _ in range(100):
        text = "".join(rng.choice(list("ab"), rng.integers(20)))
        expected = [
            max([1, *(n for n in range(2, 20) for at in range(len(text) - size) if text[at : at + size] * n in text)])
            for size in range(1, LONGEST_PHRASE + 1)
        ]
        assert repeats_in(np.array(list(text))).tolist() == expected


@pytest.mark.parametrize("length", [1, 2, 7])
def test_each_item_repeats_as_often_as_it_may_and_no_more(length):
    decoder = WithoutLoops(Circling(length), [np.full(LONGEST_PHRASE, most) for most in (2, 3, 1)])
    limits, rngs = np.full(3, 99), [np.random.default_rng(0)] * 3
    searched = [each[0] for each in beam_search(decoder, limits, FIRST, END, 3)]
    for found in (searched, sample(decoder, limits, FIRST, END, rngs, Sampling(0.1))):
        assert [repeats_in(np.array(each.tokens))[length - 1] for each in found] == [2, 3, 1]
        assert all(each.ended for each in found)
