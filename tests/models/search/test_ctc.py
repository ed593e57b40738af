import math
import re
from collections import defaultdict
from itertools import groupby, product

import numpy as np
import pytest
import torch

from rnnsuite.models.search.ctc import BLANK, Lexicon, align, beam_search, greedy_search, log_likelihood

SPACE = 3
seeds = pytest.mark.parametrize("seed", range(8))


def outputs(seed, steps=5, symbols=4):
    return np.log(np.random.default_rng(seed).dirichlet(np.ones(symbols), steps))


def paths(log_probs):
    """Every path, with what it spells and its probability."""
    for path in product(range(log_probs.shape[1]), repeat=len(log_probs)):
        spelled = tuple(symbol for symbol, _ in groupby(path) if symbol != BLANK)
        yield path, spelled, math.exp(sum(log_probs[step, symbol] for step, symbol in enumerate(path)))


def masses(log_probs):
    mass = defaultdict(float)
    for _, spelled, probability in paths(log_probs):
        mass[spelled] += probability
    return dict(mass)


def as_masses(found):
    return {symbols: math.exp(log_prob) for symbols, log_prob in found}


@seeds
def test_greedy_search_reads_the_likeliest_path(seed):
    _, spelled, probability = max(paths(outputs(seed)), key=lambda each: each[2])
    assert as_masses([greedy_search(outputs(seed))]) == pytest.approx({spelled: probability})


@seeds
def test_an_unpruned_beam_gives_every_transcript_its_probability_best_first(seed):
    found = beam_search(outputs(seed), 4**5)
    assert as_masses(found) == pytest.approx(masses(outputs(seed)))
    assert found == sorted(found, key=lambda each: -each.log_prob)


def test_the_beam_sums_paths_where_greedy_search_does_not():
    log_probs = np.log([[0.6, 0.4], [0.6, 0.4]])
    assert greedy_search(log_probs).symbols == ()
    assert beam_search(log_probs, 2)[0].symbols == (1,)


@seeds
@pytest.mark.parametrize(("abut", "allowed"), [(False, "(1|112|21)?(3(1|112|21)?)*"), (True, "(1|112|21|3)*")])
def test_a_lexicon_leaves_exactly_the_transcripts_made_of_its_words(seed, abut, allowed):
    lexicon = Lexicon([[1], [1, 1, 2], [2, 1]], SPACE, abut)
    mass = masses(outputs(seed))
    expected = {each: mass[each] for each in mass if re.fullmatch(allowed, "".join(map(str, each)))}
    assert as_masses(beam_search(outputs(seed), 4**5, lexicon)) == pytest.approx(expected)


def test_a_narrow_beam_that_ends_within_a_word_still_gives_whole_words():
    log_probs = np.log(np.eye(4)[[1, SPACE, 2, 1]] * 0.96 + 0.01)
    assert beam_search(log_probs, 1, Lexicon([[1], [2, 1, 2]], SPACE))[0].symbols == (1, SPACE, 1)


@seeds
@pytest.mark.parametrize("symbols", [(2,), (1, 1), (1, 2, 2), (3, 1, 2, 1, 3)])
def test_alignment_follows_the_likeliest_path_that_spells_the_symbols(seed, symbols):
    best = max((each for each in paths(outputs(seed)) if each[1] == symbols), key=lambda each: each[2])[0]
    runs = [list(steps) for symbol, steps in groupby(range(5), best.__getitem__) if symbol != BLANK]
    assert align(outputs(seed), symbols).tolist() == [[run[0], run[-1] + 1] for run in runs]


@pytest.mark.parametrize("symbols", [[1], [2, 2], [1, 2, 1, 3], [1, 1, 1, 1]])
def test_the_likelihood_of_a_text_is_torchs(symbols):
    log_probs = torch.randn(6, 4, generator=torch.Generator().manual_seed(0)).log_softmax(dim=1)
    expected = torch.nn.functional.ctc_loss(log_probs, torch.tensor(symbols), [6], [len(symbols)], reduction="sum")
    assert log_likelihood(log_probs.numpy(), np.array(symbols)) == pytest.approx(-expected.item(), abs=1e-4)
