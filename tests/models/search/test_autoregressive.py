from collections import Counter
from itertools import product

import numpy as np
import pytest

from rnnsuite.models.search.autoregressive import Sampling, beam_search, sample

FIRST, END, SYMBOLS = 9, 0, 3


def next_scores(item, prefix):
    """Log-probabilities that depend on the whole prefix, so a beam that is mixed up gets other ones."""
    return np.log(np.random.default_rng([item, *prefix]).dirichlet(np.ones(SYMBOLS))).astype(np.float32)


class Toy:
    def __init__(self, items):
        self.items = items

    def start(self):
        return [[(item, ())] for item in self.items]

    def step(self, tokens, state):
        state = [
            [(item, (*prefix, int(token))) for (item, prefix), token in zip(beams, row, strict=True)]
            for beams, row in zip(state, tokens, strict=True)
        ]
        return np.array([[next_scores(*beam) for beam in beams] for beams in state]), state

    def reorder(self, state, items, beams):
        return [[state[item][beam] for beam in row] for item, row in zip(items, beams, strict=True)]


@pytest.fixture(params=[False, True], ids=["numpy", "compiled"])
def either_way(request, monkeypatch):
    monkeypatch.setattr("rnnsuite.models.search.autoregressive.worth_loading", lambda _: request.param)


def log_probability(item, tokens):
    return sum(next_scores(item, (FIRST, *tokens[:step]))[token] for step, token in enumerate(tokens))


def endings(limit):
    return [(*body, END) for length in range(limit) for body in product(range(1, SYMBOLS), repeat=length)]


@pytest.mark.parametrize("penalty", [0, 0.6, 1, 2])
def test_an_unpruned_beam_ranks_as_enumeration_does(penalty, either_way):
    limits = np.array([4, 2, 5, 1])
    found = beam_search(Toy(range(4)), limits, FIRST, END, beam=SYMBOLS**5, length_penalty=penalty)
    for item, hypotheses in enumerate(found):
        best = sorted(endings(limits[item]), key=lambda t: -log_probability(item, t) / len(t) ** penalty)
        ended = [each for each in hypotheses if each.ended]
        assert [(*each.tokens, END) for each in ended] == best
        assert [each.log_probability for each in ended] == pytest.approx([log_probability(item, t) for t in best], 1e-5)


def test_a_beam_of_one_is_greedy(either_way):
    for item, (found,) in enumerate(beam_search(Toy(range(30)), np.full(30, 6), FIRST, END)):
        tokens = []
        while len(tokens) < 6 and (token := next_scores(item, (FIRST, *tokens)).argmax()) != END:
            tokens.append(token)
        assert found.tokens == tokens


def test_an_item_is_searched_the_same_alone_and_in_a_batch(either_way):
    limits = np.arange(3, 11)
    together = beam_search(Toy(range(8)), limits, FIRST, END, beam=3)
    assert together == [beam_search(Toy([item]), limits[item : item + 1], FIRST, END, beam=3)[0] for item in range(8)]


def test_a_beam_that_never_ends_gives_its_best_guess_at_the_limit(either_way):
    class Endless(Toy):
        def step(self, tokens, state):
            scores, state = super().step(tokens, state)
            scores[:, :, END] = -np.inf
            return scores, state

    best = beam_search(Endless([0]), np.array([3]), FIRST, END, beam=8)[0][0]
    assert not best.ended
    assert tuple(best.tokens) == max(product([1, 2], repeat=3), key=lambda tokens: log_probability(0, tokens))


def test_samples_come_as_often_as_they_are_likely():
    draws = 2000
    rngs = [np.random.default_rng(seed) for seed in range(draws)]
    counts = Counter(
        tuple(h.tokens) for h in sample(Toy([1] * draws), np.full(draws, 3), FIRST, END, rngs, Sampling(1.0))
    )
    for ending in endings(3):
        assert counts[ending[:-1]] / draws == pytest.approx(np.exp(log_probability(1, ending)), abs=0.03)
