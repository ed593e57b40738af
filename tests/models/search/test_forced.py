import numpy as np
import pytest

from rnnsuite.models.search import forced
from rnnsuite.models.search.ctc import align
from rnnsuite.models.search.forced import WILD, Outputs, place_words

SPACE, SYMBOLS = 1, 22


def some_words(rng, count):
    return [rng.integers(2, SYMBOLS, rng.integers(2, 8)).tolist() for _ in range(count)]


def spoken(words, rng, misheard=0.0):
    """Outputs that spell the words, and each one's steps."""
    path, spans = [0], []
    for word in words:
        start = len(path)
        for symbol in word:
            path += [rng.integers(2, SYMBOLS) if rng.random() < misheard else symbol, 0]
        spans.append((start, len(path) - 1))
        path += [SPACE] + [0] * rng.integers(1, 6)
    logits = rng.normal(0, 0.5, (len(path), SYMBOLS)) + 12 * np.eye(SYMBOLS)[path]
    return Outputs.of(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True), SPACE), spans


def spans_of(outputs, words, lines=()):
    breaks = [at in (0, *lines, len(words)) for at in range(len(words) + 1)]
    return [each and each[:2] for each in place_words(outputs, words, breaks)]


@pytest.mark.parametrize("seed", range(10))
def test_where_nothing_is_far_off_it_finds_viterbi_s_path(seed):
    rng = np.random.default_rng(seed)
    log_probs, words = rng.uniform(-0.9, 0, (30, 7)), [[2, 2, 3], [3, 4], [6]]
    log_probs[:, SPACE] = -np.inf
    letters = align(log_probs, [2, 2, 3, 3, 4, 6])
    expected = [(letters[a, 0], letters[b, 1]) for a, b in ((0, 2), (3, 4), (5, 5))]
    assert spans_of(Outputs.of(log_probs, SPACE), words) == expected


@pytest.mark.parametrize("seed", range(5))
def test_speech_that_is_not_written_and_text_that_is_not_said_leave_the_rest_in_place(seed):
    words = some_words(rng := np.random.default_rng(seed), 70)
    outputs, spans = spoken(words, rng)
    text = words[10:30] + some_words(rng, 8) + words[30:40] + words[48:60]
    expected = spans[10:30] + [None] * 8 + spans[30:40] + spans[48:60]
    assert spans_of(outputs, text, lines=(20, 28, 38)) == expected


def test_a_wild_word_takes_what_is_said_in_its_place():
    words = some_words(rng := np.random.default_rng(0), 9)
    outputs, spans = spoken(words, rng)
    assert spans_of(outputs, [*words[:3], [WILD], *words[6:]]) == [*spans[:3], (spans[3][0], spans[5][1]), *spans[6:]]


def test_a_long_text_is_searched_in_small_pieces_with_the_same_result(monkeypatch):
    words = some_words(rng := np.random.default_rng(0), 200) * 2
    outputs, _ = spoken(some_words(rng, 30) + words, rng, misheard=0.03)
    monkeypatch.setattr(forced, "_CELLS", 10**9)
    whole, sizes, search = spans_of(outputs, words), [], forced._best_path
    monkeypatch.setattr(forced, "_CELLS", 100_000)
    monkeypatch.setattr(forced, "_best_path", lambda *given: sizes.append(len(given[1])) or search(*given))
    assert spans_of(outputs, words) == whole and max(sizes) < 400


def test_any_text_and_any_outputs_give_an_answer_in_order(monkeypatch):
    monkeypatch.setattr(forced, "_CELLS", 500)
    monkeypatch.setattr(forced, "_MOST_CELLS", 2000)
    for seed in range(30):
        rng = np.random.default_rng(seed)
        outputs, _ = spoken(some_words(rng, rng.integers(0, 20)), rng)
        found = spans_of(outputs, words := some_words(rng, rng.integers(0, 20)))
        edges = [0, *(edge for span in found if span for edge in span), len(outputs.symbols)]
        assert len(found) == len(words) and edges == sorted(edges)
