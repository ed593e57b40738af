import pytest

import rnnsuite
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
