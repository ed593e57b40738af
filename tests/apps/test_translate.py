import random

import numpy as np
import pytest

import rnnsuite
from rnnsuite.apps.translate.limits import fit_limits, most_repeats, most_tokens
from rnnsuite.models.search.loops import repeats_in
from tests import tiny


def test_a_paragraph_is_translated_sentence_by_sentence_and_keeps_its_lines(model):
    first, second, third = tiny.inputs("translate")
    a, b, c = (result.translation for result in model("translate").predict([first, second, third]))
    assert model("translate").predict(f"{first} {second}\n\n{third}").translation == f"{a} {b}\n\n{c}"


def test_the_plain_encoder_decoder_trains_and_has_no_attention_to_plot(tmp_path):
    settings = tiny.MODELS["translate"] | {"attention": "none", "bidirectional": False}
    run = rnnsuite.train("translate", out=tmp_path / "run", trainer={"max_steps": 3}, model=settings)
    with pytest.raises(rnnsuite.Error, match="trained with none"):
        rnnsuite.load(run).predict("Die Maus singt.", plot=tmp_path / "look.png")


def made_up(rng, letters="abdeiklmnoprstu"):
    return "".join(rng.choices(letters, k=rng.randint(4, 8)))


@pytest.fixture(scope="module")
def inflector(tmp_path_factory):
    """Its table is as such tables come: tabs, no header, and semicolons between features."""
    rng, folder = random.Random(0), tmp_path_factory.mktemp("forms")
    forms = {"N;NOM;PL": "{}en", "N;GEN;SG": "{}s", "V.PTCP;PST": "ge{}t"}
    rows = [(word := made_up(rng), form.format(word), tags) for tags, form in [*forms.items()] * 120]
    (folder / "forms.tsv").write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    settings = {"source": [1, 3], "target": 2, "model": {"hidden_size": 32}, "epochs": 5, "learning_rate": 0.01}
    return rnnsuite.train("translate", folder / "forms.tsv", out=folder / "run", **settings)


def test_a_list_of_words_is_learned_as_characters_and_judged_by_exact_matches(inflector):
    assert rnnsuite.load(inflector).config.unit == "characters"
    evaluation = rnnsuite.evaluate(inflector)
    assert evaluation.metric == "accuracy" and evaluation.interval[0] <= evaluation.metrics["accuracy"] > 85


def test_several_columns_are_one_input_however_they_are_given(inflector, tmp_path):
    model = rnnsuite.load(inflector)
    typed = model.predict([f"marot{gap}V.PTCP;PST" for gap in (" ", "\t", "\n")])
    (tmp_path / "new.tsv").write_text("marot\t?\tV.PTCP;PST\nsilbo\t?\tN;GEN;SG\n", encoding="utf-8")
    read = rnnsuite.predict_file(model, tmp_path / "new.tsv")
    assert [each.translation for each in typed + read] == ["gemarott"] * 4 + ["silbos"]


def test_letters_that_training_never_saw_are_copied_also_by_an_export(inflector, tmp_path):
    exported = rnnsuite.load(rnnsuite.export(inflector, tmp_path / "export"))
    for model in (rnnsuite.load(inflector), exported):
        assert model.predict("mazota N;NOM;PL", plot=tmp_path / "look.png").translation == "mazotaen"


def test_fine_tuning_keeps_the_unit(inflector, tmp_path):
    rows = [{"source": f"Das ist Satz {n}.", "target": f"This is sentence {n}."} for n in range(12)]
    tuned = rnnsuite.finetune(inflector, rows, out=tmp_path / "run", trainer={"max_steps": 1})
    assert rnnsuite.load(tuned).config.unit == "characters"
    with pytest.raises(rnnsuite.UsageError, match=r"Leave out --model\.unit"):
        rnnsuite.finetune(inflector, rows, out=tmp_path / "other", model={"unit": "subwords"})


def test_an_output_may_repeat_and_grow_as_far_as_the_targets_or_its_source_do():
    prose, morse = ({"source": np.arange(3), "target": target} for target in (np.arange(5), np.zeros(45)))
    usual, wide = fit_limits([prose], False, None), fit_limits([prose, morse], True, None)
    assert most_repeats(np.arange(9), usual)[:5].tolist() == [2, 2, 2, 1, 1]
    assert most_repeats(np.array([1, 0, 0, 0, 0]), usual)[0] == 4
    assert most_repeats(np.arange(3), wide)[0] == 45 and most_tokens(np.arange(3), wide) > 45


def test_a_model_that_has_learned_nothing_does_not_loop(tmp_path):
    run = rnnsuite.train("translate", out=tmp_path / "run", trainer={"max_steps": 1}, model=tiny.MODELS["translate"])
    for result in rnnsuite.load(run).predict(tiny.inputs("translate")):
        assert repeats_in(np.array(result.sentences[0][1])).max() <= 2
