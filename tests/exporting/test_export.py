import io
import json
import os
import subprocess
import sys
import venv
from functools import cache

import numpy as np
import onnx
import pytest
import torch

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.common.loading.torch_runner import TorchRunner
from rnnsuite.exporting import graphs
from rnnsuite.exporting.calls import Call, difference
from rnnsuite.models import Recurrent
from rnnsuite.models.cell_names import CELLS
from tests import tiny
from tests.alike import assert_alike


@pytest.fixture(scope="module")
def exported(trained, tmp_path_factory):
    return cache(lambda app: rnnsuite.export(trained(app), tmp_path_factory.mktemp(app)))


@pytest.mark.parametrize("app", tiny.EXPORTABLE)
def test_an_export_predicts_and_scores_as_its_checkpoint_does(trained, exported, app):
    inputs = tiny.inputs(app)
    # A sample magnifies the last bit, so handwriting is judged by its score.
    if app != "handwriting":
        assert_alike(*(rnnsuite.load(each).predict(inputs) for each in (exported(app), trained(app))))
    scored = rnnsuite.evaluate(exported(app), apps.get(app).example, split="dev")
    assert scored.metrics == pytest.approx(trained(app).metrics, abs=1e-2)
    assert rnnsuite.info(exported(app))["parts"] == rnnsuite.info(trained(app))["parts"]


def by_torchscript(layer, calls):
    """As a user's own program may do it."""
    file, arrays = io.BytesIO(), calls[-1].arrays
    free = {"x": [0, 1], "lengths": [0], "state": [0]}
    given = tuple(map(torch.from_numpy, arrays.values()))
    settings = {"input_names": list(arrays), "dynamic_axes": free, "dynamo": False, "autograd_inlining": False}
    torch.onnx.export(layer, given, file, opset_version=18, **settings)
    return onnx.load_from_string(file.getvalue())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("exporter", [graphs.trace, by_torchscript])
@pytest.mark.parametrize("cell", CELLS)
def test_every_cell_s_graph_takes_any_batch_and_length(cell, exporter):
    import onnxruntime

    torch.manual_seed(0)
    layer = Recurrent(3, 4, cell, layers=2, bidirectional=True).eval()
    for weight in layer.parameters():
        weight.data.normal_(0, 0.5)

    def call(*lengths):
        x, state = torch.randn(len(lengths), max(lengths), 3), torch.randn(len(lengths), 4, layer.state_size)
        arrays = {"x": x.numpy(), "lengths": torch.tensor(lengths).numpy(), "state": state.numpy()}
        return Call("forward", arrays, TorchRunner(layer)("forward", **arrays))

    session = onnxruntime.InferenceSession(exporter(layer, [call(2, 1), call(3, 3, 2)]).SerializeToString())
    for other in call(1), call(17, 0, 5, 9):
        assert difference(lambda _, **arrays: tuple(session.run(None, arrays)), other) < 1e-5


@pytest.mark.parametrize("cell", ["gru", "narx"])
def test_a_forecaster_s_outside_inputs_may_be_shared_or_each_series_own(tmp_path, cell):
    def table(shops_differ):
        rng = np.random.default_rng(0)
        return [
            {
                "day": day,
                "shop": shop,
                "sold": rng.normal() if day < 80 else None,
                "price": day % (5 + shops_differ * at),
            }
            for day in range(84)
            for at, shop in enumerate("abc")
        ]

    settings = {"series": "shop", "target": "sold", "source": "price", "epochs": 1}
    run = rnnsuite.train("forecast", table(True), out=tmp_path / "run", model={"cell": cell, "horizon": 4}, **settings)
    models = rnnsuite.load(rnnsuite.export(run, tmp_path / "export")), rnnsuite.load(run)
    assert_alike(*(model.predict([table(True), table(False)]) for model in models))


def test_a_graph_tells_nothing_of_the_machine_that_made_it(exported, pytestconfig):
    assert os.fsencode(pytestconfig.rootpath) not in (exported("ner").folder / "forward.onnx").read_bytes()


def test_a_graph_that_differs_from_the_checkpoint_is_not_written(trained, tmp_path, monkeypatch):
    monkeypatch.setattr("rnnsuite.models.recurrent.traced._GATE_ORDER", {"gru": [0, 1, 2]})
    with pytest.raises(rnnsuite.Error, match=r"`forward` differs from .* nothing was written"):
        rnnsuite.export(trained("sentiment"), tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_eight_bits_make_it_a_quarter_the_size_and_leave_the_stream_its_words(cli, tmp_path):
    whole = rnnsuite.export("speech-stream", tmp_path / "whole")
    done = cli("export", "speech-stream", "--out", "small", "--int8")
    assert done.status == 0 and "MiB" in done.out and "Checked against the checkpoint" in done.out
    assert rnnsuite.info("small")["bytes"] < 0.33 * whole.bytes["export"]
    clip = apps.get("speech").example / "numbers.ogg"
    heard = [cli("predict", model, clip, "--stream").out for model in ("speech-stream", "whole", "small")]
    assert heard[0] == heard[1] and len(heard[2].split()) > 1


def test_an_export_draws_attention_and_copies_a_style(exported, cli, tmp_path):
    assert cli("predict", exported("translate").folder, "Ein Kind wartet.", "--plot", "a.png").status == 0
    style = apps.get("handwriting").example / "test.jsonl"
    assert cli("predict", exported("handwriting").folder, "pen", "--style", style, "--output", "a.svg").status == 0
    assert (tmp_path / "a.png").exists() and "<path" in (tmp_path / "a.svg").read_text(encoding="utf-8")


def test_mistakes_get_their_remedies(trained, exported, cli, tmp_path, monkeypatch):
    folder = exported("ner").folder
    assert "never overwritten" in cli("export", "ner", "--out", folder).err
    assert "can only predict" in cli("finetune", folder, "--data", apps.get("ner").example).err
    assert "cannot be exported" in cli("export", trained("tree").folder, "--out", "tree").err
    (broken := tmp_path / "broken").mkdir()
    for path in folder.iterdir():
        (broken / path.name).write_bytes(path.read_bytes()[: 100 if path.name == "forward.onnx" else None])
    assert "forward.onnx is cut off" in cli("predict", broken, "Ada").err
    monkeypatch.setattr("rnnsuite.errors.find_spec", lambda name: None)
    assert "pip install 'rnnsuite[export]'" in cli("export", "ner", "--out", "new").err


@pytest.mark.slow
def test_exports_run_where_there_is_no_torch(wheel, exported, tmp_path):
    venv.create(tmp_path / "env", with_pip=False)
    python, inputs = tmp_path / "env/bin/python", {"sentiment": "A fine film.", "ner": "Ada met Oslo's mayor. " * 3000}
    inputs["speech"] = str(apps.get("speech").example / "numbers.ogg")
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-compile"]
    subprocess.run([*install, "--no-deps", wheel], check=True)
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*arguments):
        return subprocess.run([python, *arguments], cwd=tmp_path, env=clean, capture_output=True, text=True)

    for name, given in inputs.items():
        folder = rnnsuite.export(name, tmp_path / f"{name}-onnx").folder
        subprocess.run([*install, "--requirement", folder / "requirements.txt"], check=True)
        done = run("-m", "rnnsuite", "predict", folder, given, "--json")
        assert (done.returncode, done.stderr) == (0, "")
        assert_alike([json.loads(done.stdout)], [rnnsuite.load(name).predict(given)])
    picture = [apps.get("vqa").example / "images/test-000.png", "--question", "What colour is it?"]
    for app, given in {"forecast": [apps.get("forecast").example / "test.csv"], "vqa": picture}.items():
        subprocess.run([*install, "--requirement", exported(app).folder / "requirements.txt"], check=True)
        done = run("-m", "rnnsuite", "predict", exported(app).folder, *given)
        assert (done.returncode, done.stderr) == (0, "") and done.stdout
    assert "No module named 'torch'" in run("-c", "import torch").stderr
    assert "needs torch" in run("-m", "rnnsuite", "predict", "ner", "Ada").stderr
