import random

import pytest

import rnnsuite
from tests import tiny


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
