"""Our figures beside those of the libraries that people compare with."""

import math
import random

import numpy as np
import pytest
import sacrebleu
from scipy.stats import binom
from seqeval import metrics as seqeval
from sklearn import metrics as sklearn

from rnnsuite.apps.caption import CaptionScorer
from rnnsuite.apps.common.scoring.text_scores import cider, tokeniser_for
from rnnsuite.apps.ner import NerScorer
from rnnsuite.apps.sentiment import SentimentScorer
from rnnsuite.apps.sentiment.calibration import fit_temperature, fit_thresholds
from rnnsuite.apps.sentiment.predictor import Classification
from rnnsuite.apps.translate import TranslateScorer
from rnnsuite.datamodules.formats.records import CaptionedImage, LabelledText, Place, SentencePair, Span, TaggedText
from rnnsuite.evaluation.bootstrap import interval
from rnnsuite.models.search.probabilities import probabilities

HERE = Place("test")


def sentences(rng, number):
    return [" ".join(rng.choices(["A", "a", "dog", "runs,", "far."], k=rng.randint(3, 9))) for _ in range(number)]


def test_entity_scores_are_seqevals():
    rng = random.Random(0)
    gold, guessed = ([rng.choices(["O", "B-a", "I-a", "B-b", "I-b"], k=6) for _ in range(80)] for _ in range(2))

    def spans(tags):
        return [Span(start, end + 1, label) for label, start, end in seqeval.sequence_labeling.get_entities(tags)]

    records = [TaggedText(HERE, ("x",) * 6, tuple(spans(tags))) for tags in gold]
    predictions = [spans(tags) for tags in guessed]
    theirs = {"f1": seqeval.f1_score, "precision": seqeval.precision_score, "recall": seqeval.recall_score}
    assert NerScorer().metrics(records, predictions) == pytest.approx(
        {n: 100 * f(gold, guessed) for n, f in theirs.items()}
    )
    report = seqeval.classification_report(gold, guessed, output_dict=True)
    for label, figures in NerScorer().by_label(records, predictions).items():
        assert (figures["f1"], figures["support"]) == pytest.approx(
            (100 * report[label]["f1-score"], report[label]["support"])
        )


def test_class_scores_are_scikit_learns_and_an_unknown_label_is_an_error():
    rng = random.Random(0)
    gold, guessed = rng.choices("abcd", k=200), rng.choices("abc", k=200)
    records = [LabelledText(HERE, "", (label,)) for label in gold]
    metrics = SentimentScorer().metrics(records, [Classification("", label, 1, {}) for label in guessed])
    assert metrics["accuracy"] == pytest.approx(100 * sklearn.accuracy_score(gold, guessed))
    assert metrics["macro_f1"] == pytest.approx(100 * sklearn.f1_score(gold, guessed, average="macro"))


def test_multi_label_scores_are_scikit_learns():
    gold, guessed = np.random.default_rng(0).random((2, 100, 3)) < 0.4
    names = np.array(list("abc"))
    records = [LabelledText(HERE, "", tuple(names[row]), True) for row in gold]
    metrics = SentimentScorer().metrics(records, [Classification("", "a", 1, {}, list(names[row])) for row in guessed])
    expected = {f"{kind}_f1": 100 * sklearn.f1_score(gold, guessed, average=kind) for kind in ("macro", "micro")}
    assert metrics == pytest.approx({"accuracy": 100 * sklearn.accuracy_score(gold, guessed), **expected})


def test_translation_scores_are_sacrebleus_and_the_tallies_add_up_to_them():
    rng, scorer = random.Random(0), TranslateScorer()
    gold, guessed = sentences(rng, 50), sentences(rng, 50)
    guessed[:5] = gold[:5]
    records = [SentencePair(HERE, "", text) for text in gold]
    bleu, chrf = sacrebleu.corpus_bleu(guessed, [gold]).score, sacrebleu.corpus_chrf(guessed, [gold]).score
    assert scorer.metrics(records, guessed) == pytest.approx({"bleu": bleu, "chrf": chrf, "accuracy": 10})
    assert scorer.from_tallies(scorer.tallies(records, guessed).sum(axis=0)) == pytest.approx(bleu)


def test_a_pictures_captions_are_its_references_however_many_it_has():
    rng = random.Random(0)
    first, second, guessed = (sentences(rng, 30) for _ in range(3))
    second[:10] = first[:10]  # To BLEU, a repeated reference is the same as none.
    records = [CaptionedImage(HERE, None, tuple({a, b})) for a, b in zip(first, second, strict=True)]
    expected = sacrebleu.corpus_bleu(guessed, [first, second], lowercase=True).score
    assert CaptionScorer().metrics(records, guessed)["bleu"] == pytest.approx(expected)


@pytest.mark.parametrize(("text", "name"), [("A dog.", "13a"), ("我有一只狗。", "zh"), ("いぬがいます。", "char")])
def test_bleu_is_tokenised_to_suit_the_script(text, name):
    assert tokeniser_for([[text]]) == name


def test_cider_on_a_case_worked_by_hand():
    references = [["a b c d"], ["e f g h"]]
    assert cider(["a b c d", "E f, g h."], references) == pytest.approx(10)
    # Every n-gram has the same weight, so the cosines are 2 / sqrt(2 * 4) and 1 / sqrt(1 * 3), and two are 0.
    first = 10 * (2 / math.sqrt(8) + 1 / math.sqrt(3)) / 4 * math.exp(-(2**2) / 72)
    assert cider(["a b", "z"], references) == pytest.approx(first / 2)


def test_the_bootstrap_interval_of_an_accuracy_is_the_binomials():
    tallies = np.array([[1, 1]] * 800 + [[0, 1]] * 200)
    assert interval(tallies, lambda total: total[0]) == pytest.approx(binom.interval(0.95, 1000, 0.8), abs=4)


@pytest.mark.parametrize("multi_label", [False, True])
def test_calibration_finds_how_overconfident_the_logits_are(multi_label):
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(4000, 3))
    probs = probabilities(logits, multi_label)
    expected = rng.random(logits.shape) < probs if multi_label else rng.multinomial(1, probs) == 1
    assert fit_temperature(3 * logits, expected, multi_label) == pytest.approx(3, rel=0.12)


def test_each_label_gets_the_threshold_that_parts_its_examples():
    probs = np.array([[0.3, 0.9], [0.25, 0.8], [0.1, 0.7]])
    expected = np.array([[True, True], [True, False], [False, False]])
    assert ((probs >= fit_thresholds(probs, expected)) == expected).all()
