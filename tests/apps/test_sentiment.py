import csv
import json
import random
import re

import numpy as np
import pandas
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_union

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.sentiment.regression import fit_regression
from rnnsuite.datamodules.codecs.text.ngrams import Ngrams
from rnnsuite.models.layers.linear_paths import Regression
from rnnsuite.models.search.probabilities import probabilities
from tests import tiny
from tests.tiny import topics


def test_the_end_of_a_long_text_counts(model):
    start = "The story is good. " * 450
    one, other = model("sentiment").predict([start + "I loved it. " * 2000, start + "I hated it. " * 2000])
    assert (one.label, other.label) == ("positive", "negative")


def test_a_rare_class_is_learned(tmp_path):
    rng = random.Random(0)
    words = [f"w{number}" for number in range(40)]
    rows = [{"text": " ".join(rng.sample(words, 6)), "label": "usual"} for _ in range(570)]
    rows += [{"text": " ".join([*rng.sample(words, 5), "fire"]), "label": "rare"} for _ in range(18)]
    run = rnnsuite.train("sentiment", rows, out=tmp_path, epochs=6, learning_rate=0.01, model=tiny.MODELS["sentiment"])
    assert [r.label for r in rnnsuite.load(run).predict(["w1 w2 w3 fire", "w1 w2 w3 w4"])] == ["rare", "usual"]


def test_several_labels_a_row(tmp_path):
    rng, topics = random.Random(0), {"price": "cheap", "speed": "quick", "looks": "pretty"}
    chosen = [rng.sample(list(topics), rng.randint(1, 3)) for _ in range(300)]
    rows = [
        (f"item {n} is {' and '.join(map(topics.get, labels))}", ";".join(labels)) for n, labels in enumerate(chosen)
    ]
    data = tiny.write_csv(tmp_path / "topics.csv", [("text", "label"), *rows])
    with pytest.raises(rnnsuite.Error, match=r"topics.csv:\d+: .* add --label_separator ';'"):
        rnnsuite.train("sentiment", data, out=tmp_path / "run")
    settings = {"epochs": 10, "learning_rate": 0.02, "model": tiny.MODELS["sentiment"]}
    run = rnnsuite.train("sentiment", data, out=tmp_path / "run", label_separator=";", **settings)
    assert run.metrics["micro_f1"] > 95
    assert rnnsuite.load(run).predict("item 7 is pretty and cheap").to_dict()["labels"] == ["looks", "price"]
    assert rnnsuite.evaluate(run, data).metrics["micro_f1"] > 95  # The separator is remembered.


@pytest.fixture(scope="module")
def topic_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("topics")
    return rnnsuite.train("sentiment", topics(120, 1), out=folder, epochs=2, model=tiny.MODELS["sentiment"])


def test_the_ngrams_are_scikit_learn_s_tf_idf():
    texts = [row["text"] for row in topics(30, 0)] + ["aa aa bb aa bb"]
    codec = Ngrams.fit((text.split() for text in texts), None, 10**6)
    unions = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    )
    expected = unions.fit(texts).transform(asked := [*texts[-3:], "unseen " + texts[0], "?"]).toarray()
    found, batch = np.zeros((len(asked), len(codec))), codec.encode([text.split() for text in asked])
    np.add.at(found, (np.arange(len(asked))[:, None], batch["ngrams"]), batch["tfidf"])
    np.testing.assert_allclose(np.sort(found), np.sort(expected), atol=1e-6)


@pytest.mark.parametrize("multi_label", [False, True])
def test_the_solver_finds_scikit_learn_s_optimum(multi_label):
    rng = np.random.default_rng(0)
    features, labels = rng.random((60, 8), np.float32) * (rng.random((60, 8)) < 0.5), rng.integers(3, size=60)
    oracle = LogisticRegression(C=10, tol=1e-8, max_iter=1000)
    expected = (
        OneVsRestClassifier(oracle).fit(features, np.eye(3)[labels]) if multi_label else oracle.fit(features, labels)
    )
    for matrix in features, sparse.csr_array(features):
        fit_regression(
            layer := Regression(8, 3), matrix, sparse.csr_array(np.eye(3, dtype="f")[labels]), multi_label, 10
        )
        found = probabilities(features @ layer.table.numpy() + layer.bias.numpy(), multi_label)
        np.testing.assert_allclose(found, expected.predict_proba(features), atol=0.01)


def test_with_few_rows_it_matches_the_linear_baseline_and_without_its_linear_path_it_says_that_it_loses(
    topic_run, tmp_path
):
    found = rnnsuite.evaluate(topic_run, topics(300, 2))
    assert found.baseline["method"] == "TF-IDF with logistic regression, trained on 108 rows"
    assert found.metrics["accuracy"] >= found.baseline["score"] - 1 > 70
    model = tiny.MODELS["sentiment"] | {"linear": False}
    alone = rnnsuite.train("sentiment", topics(120, 1), out=tmp_path, epochs=2, model=model)
    assert alone.remarks[1] == topic_run.remarks[1] and alone.remarks[1].startswith("Baseline: accuracy")
    assert re.match(r"The model loses to a baseline \(TF-IDF.*Try .*--model.encoder english", alone.remarks[-1])
    assert "loses" in rnnsuite.evaluate(alone, topics(300, 2)).advice[0]


def test_a_typo_in_every_word_changes_few_answers(topic_run):
    model, texts = rnnsuite.load(topic_run), [row["text"] for row in topics(100, 3)]
    typed = [" ".join(word[:-2] + word[-1] + word[-2] + "x" for word in text.split()) for text in texts]
    assert sum(a.label == b.label for a, b in zip(model.predict(texts), model.predict(typed), strict=True)) > 80


def test_a_label_s_name_is_an_example_of_it(tmp_path):
    rows = [
        {"text": f"{word} {n}", "label": label}
        for n in range(9)
        for word, label in [("x", "lostCard"), ("y", "top_up")]
    ]
    run = rnnsuite.train("sentiment", rows, out=tmp_path, epochs=1, model=tiny.MODELS["sentiment"])
    assert [each.label for each in rnnsuite.load(run).predict(["I lost my card", "can I top up"])] == [
        "lostCard",
        "top_up",
    ]


def test_fine_tuning_keeps_what_the_linear_path_knew(topic_run, tmp_path):
    others = [{"text": f"{word}{n}", "label": str(label)} for n in range(10) for label, word in enumerate("wxyz")]
    tuned = rnnsuite.finetune(topic_run, others, out=tmp_path, epochs=1)
    before, after = (rnnsuite.evaluate(each, topics(200, 4)).metrics["accuracy"] for each in (topic_run, tuned))
    assert after > before - 5 and rnnsuite.load(tuned).predict("y3").label == "2"


def test_removing_the_top_words_moves_the_score_more_than_removing_random_ones():
    model, rng, top, others = rnnsuite.load("sentiment"), random.Random(0), [], []
    with (apps.get("sentiment").example / "test.csv").open(encoding="utf-8") as file:
        texts = [row["text"] for row in csv.DictReader(file)][:30]
    for result in model.predict(texts, explain=True):
        assert all(result.text[each.start : each.end] == each.text for each in result.evidence)
        words = [match.span() for match in re.finditer(r"\w+", result.text)]
        for falls, spans in (top, [(e.start, e.end) for e in result.evidence[:2]]), (others, rng.sample(words, 2)):
            left = "".join(c for at, c in enumerate(result.text) if not any(a <= at < b for a, b in spans))
            falls.append(result.score - model.predict(left).scores[result.label])
    assert np.mean(top) > 2 * np.mean(others) and np.mean(top) > 0.2


def test_evidence_is_found_deep_in_a_long_text_and_is_shown_as_text(topic_run, cli):
    model = rnnsuite.load(topic_run)
    assert model.predict("", explain=True).evidence == [] and model.predict("fine")._repr_html_() is None
    short = max(model.predict([row["text"] for row in topics(50, 1)], explain=True), key=lambda each: each.score)
    result = model.predict("? " * 900 + f"<b>{short.text}</b>" + " ?" * 50, explain=True)
    assert result.evidence[0].text in [each.text for each in short.evidence[:2]]
    assert "<mark" in result._repr_html_() and "&lt;b&gt;" in result._repr_html_()
    assert re.search(
        r"\[A\]\(\+\d+\.\d\) \[wonderful\]\(\+\d+\.\d\) day",
        cli("predict", "sentiment", "--explain", "A wonderful day").out,
    )


def test_below_min_score_the_label_is_null_as_often_as_evaluate_says(topic_run):
    rows = topics(200, 5, noise=0.3)
    results = rnnsuite.load(topic_run).predict([row["text"] for row in rows], min_score=0.8)
    assert all((each.label is None) == (each.score < 0.8) and len(each.scores) == 4 for each in results)
    right = [each.label == row["label"] for each, row in zip(results, rows, strict=True) if each.label]
    (line,) = [each for each in rnnsuite.evaluate(topic_run, rows).coverage if each["min_score"] == 0.8]
    assert 0 < len(right) < 200 and (line["answered"], line["precision"]) == (
        len(right),
        pytest.approx(100 * np.mean(right)),
    )


def test_a_table_keeps_the_top_scores_and_a_missing_cell_is_an_empty_text(topic_run, tmp_path):
    model = rnnsuite.load(topic_run)
    assert model.labels == ["0", "1", "2", "3"]
    for column in pandas.Series(["abc", None, "def"]), pandas.Series(["abc", None, "def"], dtype="string"):
        assert [each.label is None for each in model.predict(column)] == [False, True, False]
    rnnsuite.predict_file(model, tiny.write_csv(tmp_path / "in.csv", [["text"], ["abc"]]), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        scores = json.loads(next(csv.DictReader(file))["predicted_scores"])
    assert (
        scores == pytest.approx(model.predict("abc").scores, abs=1e-4)
        and [*scores.values()] == sorted(scores.values())[::-1]
    )
