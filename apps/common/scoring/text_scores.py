"""BLEU and chrF by sacrebleu, and CIDEr. `references` holds one or more texts for each prediction."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
import regex
from sacrebleu import BLEU, CHRF

from rnnsuite.datamodules.codecs.text.words import is_unspaced, split_words

References = Sequence[Sequence[str]]
_ORDERS = range(1, 5)
_CIDER_SIGMA = 6


def tokeniser_for(references: References) -> str:
    """sacrebleu's `zh` for Chinese, `char` for other scripts without spaces, and otherwise its usual `13a`."""
    letters = [c for texts in references[:1000] for c in texts[0][:200] if c.isalpha()]
    unspaced = [letter for letter in letters if is_unspaced(letter)]
    if 4 * len(unspaced) <= len(letters):
        return "13a"
    return "zh" if len(regex.findall(r"\p{Han}", "".join(unspaced))) > 0.9 * len(unspaced) else "char"


def tokeniser_notes(references: References) -> list[str]:
    tokeniser = tokeniser_for(references)
    return [] if tokeniser == "13a" else [f"BLEU counts characters here, by sacrebleu's `{tokeniser}` tokeniser."]


def bleu(predictions: Sequence[str], references: References, lowercase: bool = False) -> float:
    metric = BLEU(lowercase=lowercase, tokenize=tokeniser_for(references), force=True)
    return metric.corpus_score(predictions, list(zip_longest(*references))).score


def bleu_tallies(predictions: Sequence[str], references: References, lowercase: bool = False) -> np.ndarray:
    """(predictions, 10): matches and totals of each order, and the two lengths."""
    metric = BLEU(lowercase=lowercase, tokenize=tokeniser_for(references), effective_order=True)
    scores = map(metric.sentence_score, predictions, references)
    return np.array([[*score.counts, *score.totals, score.sys_len, score.ref_len] for score in scores])


def bleu_from_tallies(total: np.ndarray) -> float:
    counts = total.tolist()
    return BLEU.compute_bleu(counts[:4], counts[4:8], counts[8], counts[9], smooth_method="exp").score


def chrf(predictions: Sequence[str], references: References) -> float:
    return CHRF().corpus_score(predictions, list(zip_longest(*references))).score


def cider(predictions: Sequence[str], references: References) -> float:
    """CIDEr-D (Vedantam et al. 2015, section 8), from 0 to 10, on lower-cased words without punctuation."""
    expected = [[_ngrams(text) for text in texts] for texts in references]
    images_with = Counter(gram for texts in expected for gram in {g for text in texts for order in text for g in order})

    def weighted(counts: Counter[tuple[str, ...]]) -> tuple[dict[tuple[str, ...], float], float]:
        vector = {gram: n * math.log(len(references) / max(1, images_with[gram])) for gram, n in counts.items()}
        return vector, math.hypot(*vector.values())

    total = 0.0
    for ours, texts in zip(map(_ngrams, predictions), expected, strict=True):
        vectors = [weighted(order) for order in ours]
        for theirs in texts:
            penalty = math.exp(-((ours[0].total() - theirs[0].total()) ** 2) / (2 * _CIDER_SIGMA**2))
            for (a, a_norm), (b, b_norm) in zip(vectors, map(weighted, theirs), strict=True):
                shared = sum(min(a[gram], b[gram]) * b[gram] for gram in a.keys() & b.keys())
                total += penalty * shared / (a_norm * b_norm or 1) / len(texts)
    return 10 * total / len(_ORDERS) / len(predictions)


def _ngrams(text: str) -> list[Counter[tuple[str, ...]]]:
    words = [word for word in split_words(text.lower()) if any(map(str.isalnum, word))]
    return [Counter(zip(*(words[start:] for start in range(order)), strict=False)) for order in _ORDERS]
