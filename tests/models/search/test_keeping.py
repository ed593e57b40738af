from itertools import pairwise

import numpy as np
import pytest

from rnnsuite.apps.translate.names import wanted_pieces
from rnnsuite.models.search.autoregressive import beam_search
from rnnsuite.models.search.keeping import Keeping, Wanted

FIRST, END = 0, 1


class Bigrams:
    def __init__(self):
        self.table = np.log(np.random.default_rng(0).dirichlet(np.full(6, 5), 6)).astype(np.float32)
        self.table[:, FIRST] = -np.inf

    def start(self):
        return None

    def step(self, tokens, state):
        return self.table[tokens], None

    def reorder(self, state, items, beams):
        return None


def test_a_hypothesis_pays_for_each_token_too_few_or_too_many():
    decoder, wanted = Bigrams(), [{2: Wanted(1, 4.0), 5: Wanted(2, 3.0)}, {}, {3: Wanted(1, 0.2)}]
    found = beam_search(Keeping(decoder, wanted), np.full(3, 8), FIRST, END, beam=20, length_penalty=0)
    assert (found[0][0].tokens.count(2), found[0][0].tokens.count(5)) == (1, 2)
    assert found[1] == beam_search(decoder, np.full(1, 8), FIRST, END, beam=20, length_penalty=0)[0]
    for hypotheses, own in zip(found, wanted, strict=True):
        for each in (each for each in hypotheses if each.ended):
            plain = sum(decoder.table[pair] for pair in pairwise([FIRST, *each.tokens, END]))
            paid = sum(cost * abs(each.tokens.count(token) - times) for token, (times, cost) in own.items())
            assert each.log_probability == pytest.approx(plain - paid, abs=1e-4)


def test_names_and_numbers_are_wanted_and_ordinary_words_and_compounds_are_not():
    shown = [" Der", " Haupt", "bahn", "hof", " in", " O", "ax", "aca", " hat", " 1", "2", "2", "."]
    source = [shown.index(piece) for piece in shown]
    times = {shown[token]: each.times for token, each in wanted_pieces(source, shown).items()}
    assert times == {" O": 1, "ax": 1, "aca": 1, " 1": 1, "2": 2}
