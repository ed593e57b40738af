"""What the predictors of several apps do alike."""

import unicodedata

import numpy as np
import pandas
import pytest
from PIL import Image

import rnnsuite
from tests import tiny


def test_the_tiny_models_learn_their_examples(trained):
    assert trained("sentiment").metrics["accuracy"] > 80
    assert trained("ner").metrics["f1"] > 80
    assert trained("translate").metrics["bleu"] > 30


@pytest.mark.parametrize("text", ["", "  \t"])
def test_an_empty_text_gives_an_empty_result(model, text):
    assert model("sentiment").predict(text).to_dict() == {"text": text, "label": None, "score": None, "scores": {}}
    assert model("ner").predict(text).entities == []
    assert model("translate").predict(text).translation == ""


@pytest.mark.parametrize("app", ["sentiment", "ner", "translate"])
def test_unseen_characters_never_crash_and_other_types_are_named(model, app):
    texts = ["👩‍👩‍👧 ☃ 漢字 \x00\x1b[31m", "\ud800", "x" * 5000]
    assert [result.text for result in model(app).predict(texts)] == texts
    with pytest.raises(rnnsuite.Error, match="reads text, and was given int"):
        model(app).predict([3])


def test_composed_and_decomposed_accents_give_the_same_result(model):
    composed = "Das müde Mädchen hört den Vogel."
    one, other = model("translate").predict([composed, unicodedata.normalize("NFD", composed)])
    assert (one.translation, one.score) == (other.translation, pytest.approx(other.score))


def test_a_table_is_not_taken_for_a_list_of_its_column_names(model):
    with pytest.raises(rnnsuite.Error, match="one of its columns"):
        model("ner").predict(pandas.DataFrame({"text": ["Oslo"]}))


@pytest.mark.parametrize("app", ["translate", "caption"])
def test_alternatives_come_best_first_and_sampling_follows_its_seed(model, app):
    writer, item = model(app), tiny.inputs(app)[1]
    result = writer.predict(item, nbest=3)
    scores = [alternative.score for alternative in result.alternatives]
    assert len(scores) == 3 and scores == sorted(scores, reverse=True) and 0 < scores[0] == result.score <= 1
    drawn = [writer.predict(item, temperature=2, seed=seed).score for seed in (1, 1, 2)]
    assert drawn[0] == drawn[1] != drawn[2]


@pytest.mark.parametrize("app", ["translate", "caption"])
def test_the_attention_is_drawn_for_each_input(model, tmp_path, app):
    model(app).predict(tiny.inputs(app)[:2], plot=tmp_path / "look.png")
    for name in ("look.png", "look-2.png"):
        assert np.asarray(Image.open(tmp_path / name).convert("L")).std() > 10
