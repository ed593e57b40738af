"""What is particular to the sentiment, ner and translate apps."""

import random
import shutil
import unicodedata
from itertools import product
from pathlib import Path

import numpy as np
import pandas
import pytest
import torch
from PIL import Image

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.caption import CaptionConfig, CaptionPredictor
from rnnsuite.apps.common.config import Decoding
from rnnsuite.datamodules.codecs.text.features import WORD_TAGGER
from rnnsuite.datamodules.codecs.text.pieces import END, Pieces
from tests import tiny


@pytest.fixture
def model(trained):
    return lambda app: rnnsuite.load(trained(app))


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


def test_offsets_index_the_text_as_given(model):
    text = "🎉  Grace Novak\r\nlived in Ze\u0301ro\u00a0, and in  London."
    entities = model("ner").predict(text).entities
    assert {"Grace Novak", "London"} <= {entity.text for entity in entities}
    assert all(text[entity.start : entity.end] == entity.text for entity in entities)


@pytest.mark.parametrize("ending", [". ", " and "])
def test_a_long_text_is_tagged_to_its_end_with_no_entity_doubled(model, ending):
    text = f"Grace Novak lived in London{ending}" * 700
    starts = [entity.start for entity in model("ner").predict(text).entities if entity.text == "Grace Novak"]
    assert starts == list(range(0, len(text), len(text) // 700))


def test_no_entity_runs_across_the_lines_of_a_list(model):
    entities = model("ner").predict("Grace Novak\nOmar Patel\r\n\r\nKeiko Ito").entities
    assert entities and not any("\n" in entity.text for entity in entities)


def test_a_table_is_not_taken_for_a_list_of_its_column_names(model):
    with pytest.raises(rnnsuite.Error, match="one of its columns"):
        model("ner").predict(pandas.DataFrame({"text": ["Oslo"]}))


def test_a_plot_is_never_written_over_an_input(model, tmp_path):
    first, second = (shutil.copy(path, tmp_path) for path in tiny.inputs("caption")[:2])
    with pytest.raises(rnnsuite.Error, match="would overwrite the input"):
        model("caption").predict([first, f"{tmp_path}/../{tmp_path.name}/{Path(second).name}"], plot=second)


def test_an_entitys_score_is_its_share_of_all_legal_taggings(model):
    tagger, tokens = model("ner"), ["Zuba", "Lantern", "Oslo"]
    batch = WORD_TAGGER.collate([WORD_TAGGER.encode(tokens, tagger.codecs)])
    emissions = tagger.run("forward", lengths=batch.pop("words_lengths"), **batch)[0]
    start, moves, end = tagger.run("potentials")
    weights = {
        (a, b, c): np.exp(
            np.float64(start[a] + moves[a, b] + moves[b, c] + end[c] + emissions[range(3), (a, b, c)].sum())
        )
        for a, b, c in product(range(len(start)), repeat=3)
    }
    (found,) = tagger.tag([tokens])
    assert found
    for span, score in found:
        mass = sum(weight for path, weight in weights.items() if weight and span in tagger.codecs["tags"].decode(path))
        assert score == pytest.approx(mass / sum(weights.values()), rel=1e-3)


def test_a_notebook_shows_entities_with_the_text_escaped(model):
    page = model("ner").predict("<script>x</script> Grace Novak lived in London.")._repr_html_()
    assert "<script>" not in page and "&lt;" in page and "<mark" in page


def test_a_paragraph_is_translated_sentence_by_sentence_and_keeps_its_lines(model):
    first, second, third = tiny.inputs("translate")
    a, b, c = (result.translation for result in model("translate").predict([first, second, third]))
    assert model("translate").predict(f"{first} {second}\n\n{third}").translation == f"{a} {b}\n\n{c}"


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


def test_the_plain_encoder_decoder_trains_and_has_no_attention_to_plot(tmp_path):
    settings = tiny.MODELS["translate"] | {"attention": "none", "bidirectional": False}
    run = rnnsuite.train("translate", out=tmp_path / "run", trainer={"max_steps": 3}, model=settings)
    with pytest.raises(rnnsuite.Error, match="trained with none"):
        rnnsuite.load(run).predict("Die Maus singt.", plot=tmp_path / "look.png")


def test_with_no_repeats_a_caption_never_says_the_same_three_words_twice():
    pieces = Pieces.fit(["a cat on a mat and the dog"] * 20)
    loop = pieces.encode("a cat on a mat and")[:-1].tolist()

    def run(method, tokens=None, state=None, **arrays):
        """A network that would say its six words for ever."""
        if method == "start":
            return np.zeros((1, 1)), np.zeros((1, 1)), np.zeros((1, 1), int)
        scores = np.full((*tokens.shape, len(pieces)), -20.0)
        scores[..., END] = -9
        np.put_along_axis(scores, np.array(loop)[state % len(loop)], 0, axis=2)
        return scores, state + 1

    model = CaptionPredictor(run, CaptionConfig(no_repeats=True), {"pieces": pieces})
    ((best, *_),) = model.describe([{"features": np.zeros(1)}], Decoding(beam=1))
    assert model.text_of(best) == "a cat on a mat and a cat"


def test_a_caption_model_takes_a_pil_image(model):
    path = tiny.inputs("caption")[0]
    from_file, from_memory = model("caption").predict([path, Image.open(path).copy()])
    assert (from_memory.image, from_memory.caption) == (None, from_file.caption)


@pytest.mark.slow
def test_a_frozen_resnet_stays_outside_the_checkpoint_until_it_is_unfrozen(tmp_path, monkeypatch):
    example = apps.get("caption").example
    settings = {"data": example / "dev.csv", "trainer": {"max_steps": 2}}
    frozen = rnnsuite.train("caption", out=tmp_path / "a", model={"hidden_size": 32, "image_size": 64}, **settings)
    assert not any(".encoder." in name for name in torch.load(frozen.checkpoint, weights_only=True)["state_dict"])
    assert rnnsuite.evaluate(frozen).metrics == pytest.approx(frozen.metrics)
    thawed = rnnsuite.finetune(frozen, out=tmp_path / "b", model={"unfreeze": True}, **settings)

    pixels = np.zeros((1, 64, 64, 3), np.uint8)
    before = rnnsuite.load(frozen).run("look", pixels=pixels)
    monkeypatch.setenv("RNNSUITE_ENCODER", str(tmp_path))
    np.testing.assert_allclose(rnnsuite.load(thawed).run("look", pixels=pixels), before, atol=0.05)
    with pytest.raises(rnnsuite.Error, match="RNNSUITE_ENCODER"):
        rnnsuite.load(frozen)
