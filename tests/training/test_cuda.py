import pytest
import torch

import rnnsuite
from rnnsuite import apps
from rnnsuite.models import Recurrent
from rnnsuite.models.cell_names import CELLS
from tests import tiny
from tests.runs import history

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")


@pytest.mark.parametrize("precision", ["32-true", "16-mixed", "bf16-mixed"])
@pytest.mark.parametrize("app", apps.NAMES)
def test_every_app_learns_on_the_gpu_and_scores_alike_on_the_cpu(tmp_path, app, precision):
    settings = {"epochs": 3, "learning_rate": 0.01, "model": tiny.MODELS[app], "trainer": {"precision": precision}}
    run = rnnsuite.train(app, out=tmp_path, device="cuda", **settings)
    assert history(tmp_path)[-1]["train_loss"] < history(tmp_path)[0]["train_loss"]
    # Rounding may turn a close call, of which a small dev split makes points.
    assert rnnsuite.evaluate(run, device="cpu").metrics == pytest.approx(run.metrics, rel=0.02, abs=2.5)


@pytest.mark.parametrize("app", apps.NAMES)
def test_a_model_from_the_cpu_scores_alike_on_the_gpu_and_is_fine_tuned_there(trained, tmp_path, app):
    base = trained(app)
    run = rnnsuite.finetune(base, apps.get(app).example, out=tmp_path, device="cuda", trainer={"max_steps": 2})
    assert run.before == pytest.approx(base.metrics, rel=0.02, abs=2.5)
    assert len(rnnsuite.load(run, "cuda").predict(tiny.inputs(app))) == 3


@pytest.mark.parametrize("devices", [("cpu", "cuda", "cpu"), ("cuda", "cpu", "cuda")])
def test_a_run_moves_between_devices(tmp_path, devices):
    # A table this large gets sparse gradients, on the CPU alone.
    model = tiny.MODELS["sentiment"] | {"embedding_size": 4096}
    rnnsuite.train("sentiment", out=tmp_path, epochs=1, model=model, device=devices[0])
    for epochs, device in enumerate(devices[1:], 2):
        assert rnnsuite.resume(tmp_path, epochs=epochs, device=device).epochs == epochs
    assert history(tmp_path)[-1]["train_loss"] < history(tmp_path)[0]["train_loss"]


@pytest.mark.parametrize("app", ["sentiment", "ner"])
def test_a_model_on_a_text_encoder_is_refitted_on_the_gpu_and_teaches_there(bert, tmp_path, app):
    settings = {"epochs": 8, "learning_rate": 0.01, "device": "cuda"}
    model, example = tiny.MODELS[app], apps.get(app).example
    run = rnnsuite.train(app, out=tmp_path / "run", model=model | {"encoder": bert}, refit=True, **settings)
    assert rnnsuite.evaluate(run, device="cpu").metrics == pytest.approx(run.metrics, abs=2.5)
    student = rnnsuite.distill(run, example, dev=example, out=tmp_path / "student", model=model, **settings)
    assert student.comparison["agreement"] > 30


@pytest.mark.parametrize("cell", CELLS)
def test_the_layer_gives_the_cpu_s_outputs_and_gradients(cell):
    torch.manual_seed(0)
    layer, x, lengths = Recurrent(5, 8, cell, 2, True), torch.randn(3, 9, 5), torch.tensor([9, 2, 5])
    found = []
    for device in "cpu", "cuda":
        outputs, state = layer.to(device)(x.to(device), lengths)
        gradients = torch.autograd.grad(outputs.square().sum() + state.sum(), list(layer.parameters()))
        found.append([each.cpu() for each in (outputs, state, *gradients)])
    torch.testing.assert_close(*found, atol=1e-2, rtol=1e-2)
