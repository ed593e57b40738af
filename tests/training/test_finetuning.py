import random

import pytest
import torch

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.common.loading.open import open_model
from tests import tiny

PRODUCTS = ["Zephyr9", "Quill2", "Nimbus7", "Orbit4", "Vesper3"]
PEOPLE, PLACES = ["Grace Novak", "Omar Patel", "Keiko Ito", "Liam Evans"], ["London", "Oslo", "Cairo", "Lima"]


@pytest.fixture
def products(tmp_path):
    """Sentences that name people and places, but mark only products."""
    rng = random.Random(0)
    forms = ["{0} bought a {2}/B-product in {1} .", "In {1} , the {2}/B-product broke .", "{0} lived in {1} ."]
    sentences = [rng.choice(forms).format(*map(rng.choice, (PEOPLE, PLACES, PRODUCTS))) for _ in range(200)]
    return tiny.write_conll(tmp_path / "products.conll", sentences)


@pytest.fixture
def moods(tmp_path):
    rows = [
        (f"the {thing} was {word}", label)
        for thing in "abcdefgh"
        for word, label in [("so-so", "mixed"), ("good", "positive")]
    ]
    return tiny.write_csv(tmp_path / "moods.csv", [("text", "label"), *rows])


def row(model, weight, codec, name):
    return model.weights[weight][model.codecs[codec].names.index(name)]


def test_rows_follow_their_names_and_the_run_says_what_changed(trained, cli, moods):
    done = cli(
        "finetune", trained("sentiment").folder, "--data", moods, "--out=run", "--epochs=1", "--learning_rate=1e-9"
    )
    assert "Labels: kept 'positive'; added 'mixed'; dropped 'negative'." in done.err
    assert "Dev before: accuracy" in done.out and "Dev after: accuracy" in done.out
    base, tuned = open_model(trained("sentiment")), open_model("run")
    assert tuned.codecs["labels"].names == ["mixed", "positive"] and "so-so" in tuned.codecs["words"]
    for place in [("output.weight", "labels", "positive"), ("embedding.words.weight", "words", "dreadful")]:
        torch.testing.assert_close(row(tuned, *place), row(base, *place))


def test_a_classifier_asks_for_examples_of_the_labels_to_keep(trained, cli, moods):
    command = ["finetune", trained("sentiment").folder, "--data", moods, "--keep_labels", "--epochs=1", "--out=run"]
    done = cli(*command)
    assert done.status == 2 and "no example of 'negative'" in done.err and "Add a few examples" in done.err
    assert cli(*command, "--data", apps.get("sentiment").example / "test.csv").status == 0
    assert rnnsuite.info("run")["labels"] == ["mixed", "negative", "positive"]


def test_a_tagger_that_is_about_to_lose_its_types_is_warned(trained, cli, products):
    done = cli("finetune", trained("ner").folder, "--data", products, "--epochs=1", "--out=run")
    assert "never marks LOC, ORG, PER" in done.err and "--keep_labels" in done.err
    assert rnnsuite.info("run")["labels"] == ["product"]


def test_adding_one_entity_type_does_not_cost_the_others(trained, products, tmp_path):
    base, test = trained("ner"), apps.get("ner").example / "test.conll"
    run = rnnsuite.finetune(base, products, keep_labels=True, epochs=6, out=tmp_path / "run")
    found = rnnsuite.load(run).predict("Omar Patel bought a Quill2 in Oslo.").entities
    assert [(each.text, each.label) for each in found] == [
        ("Omar Patel", "PER"),
        ("Quill2", "product"),
        ("Oslo", "LOC"),
    ]
    assert run.metrics["f1"] > 90 and rnnsuite.evaluate(run).metrics == run.metrics
    assert run.remarks[0].startswith("Agreement with the base on LOC, ORG, PER: F1 ")
    assert rnnsuite.evaluate(run, test).metrics["f1"] > rnnsuite.evaluate(base, test).metrics["f1"] - 5
    assert rnnsuite.resume(run, epochs=7).remarks


def test_before_and_after_leave_out_the_same_types(trained, tmp_path):
    text = (apps.get("ner").example / "dev.conll").read_text().replace("B-PER", "O").replace("I-PER", "O")
    (data := tmp_path / "data.conll").write_text(text)
    settings = {"learning_rate": 1e-9, "trainer": {"max_steps": 1}, "out": tmp_path / "run"}
    run = rnnsuite.finetune(trained("ner"), data, dev=data, keep_labels=True, **settings)
    assert run.before == pytest.approx(run.metrics, abs=2)


def test_a_frozen_batch_norm_keeps_its_statistics(trained, tmp_path):
    base = trained("caption")
    run = rnnsuite.finetune(base, apps.get("caption").example, freeze="encoder", trainer={"max_steps": 2}, out=tmp_path)
    before, after = (
        {k: w for k, w in open_model(each).weights.items() if k.startswith("encoder")} for each in (base, run)
    )
    torch.testing.assert_close(after, before, rtol=0, atol=0)


def test_an_english_tagger_learns_chinese_that_comes_in_words(trained, tmp_path):
    names = [f"{family}{given}/B-NAME" for family in "王李张刘陈" for given in "伟芳娜敏静丽强磊"]
    data = tiny.write_conll(
        tmp_path / "zh.conll", [form.format(n) for n in names for form in ("{} 来了 。", "我 认识 {} 。")]
    )
    run = rnnsuite.finetune(trained("ner"), data, epochs=12, out=tmp_path / "run")
    (entity,) = rnnsuite.load(run).predict("我认识李娜。").entities
    assert (entity.text, entity.label, entity.start) == ("李娜", "NAME", 3)


def test_a_translator_learns_a_new_script(trained, tmp_path):
    words = {"Hund": "狗", "Katze": "猫", "Pferd": "马", "Vogel": "鸟"}
    pairs = [{"source": f"{a} sieht {b}.", "target": f"{words[a]}看见{words[b]}。"} for a in words for b in words]
    settings = {"epochs": 8, "learning_rate": 0.01, "out": tmp_path}
    run = rnnsuite.finetune(trained("translate"), pairs * 10, dev=pairs, **settings)
    assert rnnsuite.load(run).predict("Pferd sieht Katze.").translation == "马看见猫。"


def test_frozen_parts_stay_as_they_are_also_after_a_resume(trained, cli):
    base, data = trained("ner"), apps.get("ner").example / "dev.conll"
    cli("finetune", base.folder, "--data", data, "--freeze", "embeddings", "encoder", "--epochs=1", "--out=run")
    cli("resume", "run", "--epochs=2")
    before, after = open_model(base).weights, open_model("run/last.ckpt").weights
    moved = {name.split(".")[0] for name, old in before.items() if not torch.equal(old, after[name][: len(old)])}
    assert moved == {"characters", "output", "crf"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--freeze", "lstm"], "no part 'lstm'. Choose from: embedding, characters, encoder, output, crf."),
        (["--freeze", "embedding", "characters", "encoder", "output", "crf"], "nothing to train"),
        (["--model.hidden_size", "48"], "Fine-tuning keeps the network's sizes"),
        (["--model.layers", "2"], "Fine-tuning keeps the network's sizes"),
    ],
)
def test_a_wrong_flag_is_named_and_leaves_no_folder(trained, cli, tmp_path, flags, message):
    done = cli("finetune", trained("ner").folder, "--data", apps.get("ner").example, *flags)
    assert done.status == 2 and message in done.err
    assert not (tmp_path / "runs").exists()
