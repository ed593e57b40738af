import os
import signal

import pytest
import torch

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.sentiment.module import SentimentModule
from tests import tiny

SETTINGS = {"epochs": 2, "model": tiny.MODELS["sentiment"], "refit": True}


def weights(path):
    return torch.load(path, weights_only=True)["state_dict"]


def test_the_model_learns_from_dev_too_and_is_never_scored_on_it(tmp_path, cli):
    dev = [*tiny.topics(20, 2), *[{"text": f"quagga {n}", "label": "3"} for n in range(5)]]
    run = rnnsuite.train("sentiment", tiny.topics(60, 1), dev=dev, out=tmp_path / "run", **SETTINGS)
    first = run.folder / "before-refit.ckpt"
    assert [rnnsuite.info(each)["origin"][-1]["examples"] for each in (first, run)] == [60, 85]
    assert rnnsuite.load(run).predict("quagga").scores["3"] > 0.8 > rnnsuite.load(first).predict("quagga").scores["3"]
    assert weights(first)["network.temperature"] == weights(run.checkpoint)["network.temperature"]
    assert rnnsuite.evaluate(run).metrics == pytest.approx(run.metrics) and run.metrics["accuracy"] < 100
    assert "trained on 85 rows" in rnnsuite.evaluate(run, tiny.topics(20, 3)).baseline["method"]
    assert "may flatter" in rnnsuite.evaluate(run, dev).notes[0] and "refitted" in cli("info", run.folder).out
    assert not list(run.folder.glob("refit*"))


def test_a_refit_that_was_interrupted_ends_as_one_that_was_not(tmp_path, monkeypatch):
    whole = rnnsuite.train("sentiment", tiny.topics(60, 1), out=tmp_path / "whole", **SETTINGS)
    loss = SentimentModule.loss

    def interrupting(self, batch):
        if self.origin[-1]["examples"] == 60 and self.global_step == 3:
            os.kill(os.getpid(), signal.SIGINT)
        return loss(self, batch)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(SentimentModule, "loss", interrupting)
        rnnsuite.train("sentiment", tiny.topics(60, 1), out=tmp_path / "cut", **SETTINGS)
    assert "refit" not in rnnsuite.info(tmp_path / "cut")["origin"][-1]
    torch.testing.assert_close(weights(rnnsuite.resume(tmp_path / "cut").checkpoint), weights(whole.checkpoint))
    assert rnnsuite.info(rnnsuite.resume(tmp_path / "cut", epochs=3))["origin"][-1]["refit"]


@pytest.mark.parametrize(
    "app",
    [app if app in ("lm", "forecast", "graph") else pytest.param(app, marks=pytest.mark.slow) for app in apps.NAMES],
)
def test_every_app_can_be_refitted(tmp_path, app):
    run = rnnsuite.train(app, out=tmp_path, model=tiny.MODELS[app], refit=True, trainer={"max_steps": 2})
    before, after = (rnnsuite.info(each)["origin"][-1]["examples"] for each in (tmp_path / "before-refit.ckpt", run))
    assert after > before and len(rnnsuite.load(run).predict(tiny.inputs(app))) == 3
