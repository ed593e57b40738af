import math
from collections import Counter, defaultdict
from itertools import groupby, product

import numpy as np
import pytest

from rnnsuite.models.search.ctc import BLANK, Fusion, PrefixSearch, beam_search
from rnnsuite.models.search.ngram import START, KneserNey, ngrams_of

SIZE = 7


def texts(seed=0):
    rng = np.random.default_rng(seed)
    return [rng.geometric(0.4, rng.integers(1, 30)).clip(max=SIZE - 2) for _ in range(20)]


def textbook(counts, gram):
    """Chen and Goodman's recursion, with dictionaries."""
    if not gram:
        return 1 / SIZE
    n = [max(1, sum(count == k for count in counts.values())) for k in range(1, 5)]
    y = n[0] / (n[0] + 2 * n[1])
    discount = [0] + [min(max(k - (k + 1) * y * n[k] / n[k - 1], 0.1), k - 0.05) for k in (1, 2, 3)]
    shorter = Counter()
    for each, count in counts.items():
        shorter[each[1:]] += count if each[1:2] == (START,) else 1
    lower = textbook(shorter, gram[1:])
    after = [count for each, count in counts.items() if each[:-1] == gram[:-1]]
    if not after:
        return lower
    own = counts[gram] - discount[min(counts[gram], 3)]
    return (own + lower * sum(discount[min(count, 3)] for count in after)) / sum(after)


@pytest.mark.parametrize("order", [1, 2, 4])
def test_it_equals_the_textbook_s_recursion_and_sums_to_one(order):
    grams, asked = ngrams_of(texts(), order), ngrams_of([*texts(1)[:3], np.array([6, 0])], order)
    model, counts = KneserNey(grams, SIZE), Counter(map(tuple, grams.tolist()))
    assert np.exp(model.log_probs(asked)) == pytest.approx([textbook(counts, tuple(each)) for each in asked.tolist()])
    for context in [(), (1,), (1, 1, 2), (6, 6, 6)]:
        assert np.exp(model.after(context)).sum() == pytest.approx(1)


def test_a_fused_search_finds_the_best_sum_of_sound_and_language():
    rng = np.random.default_rng(4)
    probs, bigrams = rng.dirichlet([2] * 3, 5), np.log(rng.dirichlet([1] * 3, 3))
    mass = defaultdict(float)
    for path in product(range(3), repeat=5):
        mass[tuple(s for s, _ in groupby(path) if s != BLANK)] += math.prod(probs[t, s] for t, s in enumerate(path))
    merits = {
        text: math.log(p) + 0.8 * bigrams[(BLANK, *text), (*text, BLANK)].sum() + 0.3 * len(text)
        for text, p in mass.items()
    }
    fusion = Fusion(lambda prefix, symbol: bigrams[prefix[-1] if prefix else BLANK, symbol], 0.8, 0.3)
    found = beam_search(np.log(probs), 3**5, fusion=fusion)
    assert [each.symbols for each in found[:5]] == sorted(merits, key=merits.get, reverse=True)[:5]
    assert found[0].log_prob == pytest.approx(max(merits.values()))
    assert found[0].symbols != max(mass, key=mass.get)

    in_parts = PrefixSearch(3**5, fusion=fusion)
    for part in np.array_split(np.log(probs), 3):
        in_parts.advance(part)
    assert in_parts.hypotheses() == found
