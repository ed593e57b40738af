import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.caption import CaptionConfig, CaptionPredictor
from rnnsuite.apps.common.config import Decoding
from rnnsuite.datamodules.codecs.text.pieces import END, Pieces
from tests import tiny


def test_a_plot_is_never_written_over_an_input(model, tmp_path):
    first, second = (shutil.copy(path, tmp_path) for path in tiny.inputs("caption")[:2])
    with pytest.raises(rnnsuite.Error, match="would overwrite the input"):
        model("caption").predict([first, f"{tmp_path}/../{tmp_path.name}/{Path(second).name}"], plot=second)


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
